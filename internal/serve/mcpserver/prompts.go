package mcpserver

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/tool/prompts"
)

// maxCompletions is the protocol's limit on one answer.
const maxCompletions = 100

// prompts returns the prompts whose domains are all enabled for this client.
func (l *link) prompts() []prompts.Prompt {
	on := l.caller.Domains()
	return slices.DeleteFunc(prompts.All(), func(p prompts.Prompt) bool { return on == 0 || p.Domains&on != p.Domains })
}

func (l *link) prompt(name string) (prompts.Prompt, error) {
	for _, prompt := range l.prompts() {
		if prompt.Name == name {
			return prompt, nil
		}
	}
	return prompts.Prompt{}, protocolError(jsonrpc.CodeInvalidParams, "There is no prompt %.100q for the domains that are on.", name)
}

func listPrompts(ex *exchange, request *mcp.ListPromptsRequest) (mcp.Result, error) {
	if request.Params != nil && request.Params.Cursor != "" {
		return nil, unknownCursor()
	}
	result := &mcp.ListPromptsResult{Prompts: []*mcp.Prompt{}, Cacheable: cacheHints()}
	for _, prompt := range ex.prompts() {
		listed := &mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			listed.Arguments = append(listed.Arguments, &mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: argument.Required})
		}
		result.Prompts = append(result.Prompts, listed)
	}
	return result, nil
}

func getPrompt(ex *exchange, request *mcp.GetPromptRequest) (mcp.Result, error) {
	prompt, err := ex.prompt(request.Params.Name)
	if err != nil {
		return nil, err
	}
	text, err := prompt.Render(request.Params.Arguments)
	if err != nil {
		return nil, protocolError(jsonrpc.CodeInvalidParams, "%v", err)
	}
	message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text}}
	return &mcp.GetPromptResult{Description: prompt.Description, Messages: []*mcp.PromptMessage{message}}, nil
}

// complete offers client names. No other argument has a list to choose from.
func (s *Server) complete(ctx context.Context, ex *exchange, request *mcp.CompleteRequest) (mcp.Result, error) {
	ref, typed := request.Params.Ref, request.Params.Argument
	if ref == nil || ref.Type != "ref/prompt" {
		return nil, protocolError(jsonrpc.CodeInvalidParams, "Only a prompt's arguments can be completed.")
	}
	prompt, err := ex.prompt(ref.Name)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(prompt.Arguments, func(a prompts.Argument) bool { return a.Name == typed.Name }) {
		return nil, protocolError(jsonrpc.CodeInvalidParams, "The prompt %s has no argument %.100q.", prompt.Name, typed.Name)
	}

	var names []string
	if typed.Name == prompts.ClientArgument {
		names, err = s.tools.CompleteClient(ctx, ex.caller, typed.Value)
	}
	// A caller who may not list clients, or has Core switched off, can still type a name.
	if ex.outcome = fault.KindOf(err); err != nil && ex.outcome.Blame() != fault.Caller {
		return nil, protocolError(jsonrpc.CodeInternalError, "%v", fault.From(err))
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values:  append([]string{}, names[:min(len(names), maxCompletions)]...),
		Total:   len(names),
		HasMore: len(names) > maxCompletions,
	}}, nil
}
