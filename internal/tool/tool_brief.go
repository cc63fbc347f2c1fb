package tool

import (
	"context"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/brief"
)

func briefTool() declaration {
	return declaration{
		name:        "scalepad_client_brief",
		description: "One client across all five products, before a call. Has internal records.",
		input: `{
			"type": "object",
			"properties": {
				"client": {"type": "string", "description": "A name or id", "minLength": 1},
				"from": {"type": "string", "format": "date", "description": "Default: last quarter"},
				"to": {"type": "string", "format": "date"},
				"refresh": {"type": "boolean"}
			},
			"required": ["client"]
		}`,
		annotations: `{"readOnlyHint": true}`,
		needs:       catalog.Read,
		run:         (*Registry).brief,
	}
}

func (t *Registry) brief(ctx context.Context, request Request, args arguments) (call.Result, error) {
	asked := brief.Request{Client: args.text("client"), From: args.text("from"), To: args.text("to"), Refresh: args.flag("refresh")}
	made, err := t.briefs.Make(ctx, request.Caller, asked, request.Progress)
	if err == nil && made.IsUnfinished {
		err = errUnfinished
	}
	return call.Result{Text: made.Text}, err
}
