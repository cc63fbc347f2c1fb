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
		description: "One client across all five products, to read before a call: devices by age and warranty, tickets, renewals, roadmap, action items, compliance and risks, backups and quotes, with trends and ids.",
		input: `{
			"type": "object",
			"properties": {
				"client": {"type": "string", "description": "A name or id", "minLength": 1},
				"from": {"type": "string", "format": "date", "description": "The period; by default the last full quarter"},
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
	text, err := t.briefs.Make(ctx, request.Caller, asked, request.Progress)
	return call.Result{Text: text}, err
}
