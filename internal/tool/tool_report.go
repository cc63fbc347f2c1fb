package tool

import (
	"context"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/call/page"
	reportpage "scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/report/review"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

func reportTool() declaration {
	return declaration{
		name: "scalepad_report",
		description: "Makes a printable HTML page in the MSP's brand. With client, it is the whole business review (QBR) to hand that client: no other call is needed. " +
			"Without, blocks make a page on the whole business.",
		input: `{
			"type": "object",
			"properties": {
				"client": {"type": "string"},
				"from": {"type": "string", "format": "date", "description": "Default: last quarter"},
				"to": {"type": "string", "format": "date"},
				"title": {"type": "string", "maxLength": 200},
				"blocks": {
					"type": "array",
					"items": {
						"type": "object",
						"properties": {
							"heading": {"type": "string"},
							"text": {"type": "string"},
							"sql": {"type": "string", "description": "As in scalepad_query. For a chart: a label, then numbers"},
							"show": {"type": "string", "enum": ["number", "table", "bar", "line"]}
						},
						"required": ["heading"]
					}
				},
				"save_as": {"type": "string"}
			}
		}`,
		annotations: `{"readOnlyHint": true}`,
		needs:       catalog.Read,
		view:        reportpage.ViewURI(),
		run:         (*Registry).report,
	}
}

// Reports returns a maker of reports that reads through the same executor and engine as the tools.
func (t *Registry) Reports() *review.Maker { return review.New(t.exec, t.engine) }

func (t *Registry) report(ctx context.Context, request Request, args arguments) (call.Result, error) {
	asked := review.Request{
		Client: strings.TrimSpace(args.text("client")), From: args.text("from"), To: args.text("to"), Title: args.text("title"), SaveAs: args.text("save_as"),
	}
	for _, block := range args.objects("blocks") {
		asked.Blocks = append(asked.Blocks, review.Block{Heading: block.text("heading"), Text: block.text("text"), SQL: block.text("sql"), Show: block.text("show")})
	}
	report, err := t.Reports().Make(ctx, request.Caller, asked, request.Progress)
	if err != nil {
		return call.Result{}, err
	}
	if isReadingLink(ctx) { // the first call has saved it
		return call.Result{Files: []File{report.File}}, nil
	}
	delivery, attached, err := t.exec.Deliver(request.Caller, report.File)
	if request.TakesLinks { // the view needs the page, also where it was saved
		attached = []File{report.File}
	}
	text := jsonvalue.Encode(struct {
		call.Delivery
		review.Summary
		Next string `json:"next"`
	}{delivery, report.Summary, report.Summary.Next()})
	return call.Result{Text: []byte(page.Shrink(string(text), t.cfg.MaxResultBytes, "The page has it all.")), Files: attached}, err
}
