package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool"
)

// confirmKey names the input request, and the one field of its form.
const confirmKey = "confirm"

// confirmForm has a box to tick, because some clients accept an empty form without showing it.
const confirmForm = `{"type":"object","properties":{"confirm":{"type":"boolean","title":"Yes, send this to ScalePad","default":false}},"required":["confirm"]}`

func form(question *tool.Question) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: question.Message, RequestedSchema: json.RawMessage(confirmForm)}
}

// canAsk reports whether the client can show a form. A client that declares elicitation with no mode supports forms.
func canAsk(request *mcp.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// callAndAsk runs a 2025-era call, in which the server sends its question and waits.
func (s *Server) callAndAsk(ctx context.Context, questions *questions, request *mcp.CallToolRequest, call tool.Request) tool.Result {
	call.CanAsk = canAsk(request)
	result := s.tools.Call(ctx, call)
	if result.Question == nil {
		return result
	}
	s.tel.Confirmation(ctx, telemetry.Asked)
	call.Approved = result.Question.Token
	defer s.tools.Withdraw(call.Approved)
	answer, err := questions.await(ctx, request.Session, form(result.Question))
	if err != nil {
		return notConfirmed(ctx, "The client gave no usable answer to the confirmation.")
	}
	if !s.saidYes(ctx, answer) {
		return declined(ctx)
	}
	if result = s.tools.Call(ctx, call); result.Question != nil {
		s.tools.Withdraw(result.Question.Token)
		return notConfirmed(ctx, "The plan had expired when the user confirmed it.")
	}
	return result
}

// inputRequired ends a 2026-era call with its question. The client sends the call again, with the state and the answer.
func (s *Server) inputRequired(ctx context.Context, question *tool.Question) *mcp.CallToolResult {
	s.tel.Confirmation(ctx, telemetry.Asked)
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{confirmKey: form(question)}, RequestState: question.Token}
}

// callWithAnswer runs a 2026-era call, which may carry the user's answer to a confirmation. Its requestState is
// the token of a waiting plan. If that plan belongs to a different call, the registry asks again.
func (s *Server) callWithAnswer(ctx context.Context, request *mcp.CallToolRequest, call tool.Request) tool.Result {
	token := request.Params.RequestState
	if call.CanAsk = canAsk(request); token == "" {
		return s.tools.Call(ctx, call)
	}
	defer s.tools.Withdraw(token)
	if !call.CanAsk {
		return notConfirmed(ctx, "The client no longer declares that it can ask the user.")
	}
	if answer, ok := request.Params.InputResponses[confirmKey].(*mcp.ElicitResult); ok {
		if !s.saidYes(ctx, answer) {
			return declined(ctx)
		}
		call.Approved = token
	}
	return s.tools.Call(ctx, call)
}

func (s *Server) saidYes(ctx context.Context, answer *mcp.ElicitResult) bool {
	if answer.Action == "accept" && answer.Content[confirmKey] == true {
		s.tel.Confirmation(ctx, telemetry.Accepted)
		return true
	}
	s.tel.Confirmation(ctx, telemetry.Declined)
	return false
}

func declined(ctx context.Context) tool.Result {
	return notConfirmed(ctx, "The user did not confirm this change.")
}

// notConfirmed names the setting, since some clients decline without showing the question.
func notConfirmed(ctx context.Context, why string) tool.Result {
	return tool.Failure(ctx, fault.New(fault.NotConfirmed, "%s Nothing was sent.", why).
		Then("Try again only if the user asks for it. If they saw no question, this client declines by itself: MCP_CONFIRM=none in the server's settings turns the questions off."))
}
