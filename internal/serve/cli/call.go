package cli

import (
	"context"
	"fmt"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool"
)

// Tools runs tools by name.
type Tools interface {
	Call(context.Context, tool.Request) tool.Result
}

// Call runs a tool to its end, asking before a write, and prints the result. Its error says only that printing failed.
func (c *Console) Call(ctx context.Context, tools Tools, tel *telemetry.Telemetry, request tool.Request) (fault.Kind, error) {
	ctx, operation := tel.Start(ctx, telemetry.Message{
		Method: "tools/call", Tool: request.Tool, Arguments: request.Arguments, ClientName: "scalepad-mcp", APIKey: request.Caller.Credentials.APIKey,
	})
	result := c.finish(ctx, tools, request)
	operation.End(result.Outcome(), result.Size())
	_, err := fmt.Fprintf(c.stdout, "%s\n", result.Text)
	return result.Outcome(), err
}

func (c *Console) finish(ctx context.Context, tools Tools, request tool.Request) tool.Result {
	// CanAsk is set even without a terminal, because otherwise some writes would go ahead unconfirmed.
	request.CanAsk, request.Approves = true, c.Approves
	if c.ShowsProgress {
		request.Progress = c.showProgress
	}
	for {
		result := tools.Call(ctx, request)
		c.setProgressLine("")
		switch {
		case result.Question != nil && c.confirm(ctx, result.Question.Message):
			request.Approved = result.Question.Token
		case result.Question != nil:
			return tool.Failure(ctx, fault.New(fault.NotConfirmed, "The write was not confirmed, so it was not sent.").
				Then("Run the command again with --yes, or answer y at a terminal."))
		case result.Again != nil && ctx.Err() == nil:
			request.Arguments, request.Approved = result.Again, ""
		default:
			return result
		}
	}
}
