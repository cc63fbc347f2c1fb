package tool

import (
	"context"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

func readTool() declaration {
	return declaration{
		name:        "scalepad_read",
		description: "Runs any read operation by name. A list returns one page: pass its next_cursor as cursor. To count, join or search every page, use scalepad_query.",
		input: `{
			"type": "object",
			"properties": {
				"tool": {"type": "string"},
				"arguments": {"type": "object", "description": "Such as {\"filter\":{\"name\":\"cont:acme\"},\"select\":[\"id\",\"client.name\"]}"}
			},
			"required": ["tool"]
		}`,
		annotations: `{"readOnlyHint": true}`,
		needs:       catalog.Read,
		dryRuns:     true,
		run:         (*Registry).read,
	}
}

func (t *Registry) read(ctx context.Context, request Request, args arguments) (call.Result, error) {
	if own := t.ownTool(args.text("tool")); own != nil {
		return call.Result{}, fault.Invalid("%s is a tool of its own; call it directly.", own.name)
	}
	tool, err := t.exec.Admit(ctx, request.Caller, args.text("tool"))
	if err != nil {
		return call.Result{}, err
	}
	if tool.Effect != catalog.Read {
		return call.Result{}, fault.Invalid("%s is not a read; its effect is %s.", tool.Name, tool.Effect).Then("Run it with scalepad_write.")
	}
	return t.exec.Run(ctx, request.Caller, tool.Name, args.object("arguments"), request.DryRun)
}
