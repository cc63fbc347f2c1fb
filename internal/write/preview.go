package write

import (
	"context"
	"encoding/json"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/plan"
)

const (
	maxQuestionBytes = 20_000
	// sampleRows is how many rows' requests a dry run shows.
	sampleRows = 3
)

// preview is a plan as a result.
type preview struct {
	Sent    int    `json:"sent"`
	Rows    int    `json:"rows"`
	Writes  int    `json:"writes"`
	Plan    string `json:"plan"`
	Confirm string `json:"confirm,omitempty"`
	Next    string `json:"next,omitempty"`
	Path    string `json:"path,omitempty"` // of the saved plan

	Shown    *int  `json:"requests_shown,omitempty"`
	Requests []any `json:"requests,omitzero"`
}

func newPreview(planned *plan.Plan, room int) preview {
	text := planned.Text(min(room/2, maxQuestionBytes))
	for len(jsonvalue.Encode(text)) > room { // quotes take two bytes each in JSON
		text = fault.Clip(text, len(text)*3/4)
	}
	return preview{Rows: len(planned.Write.Rows), Writes: planned.Writes(), Plan: text}
}

// offer returns the plan with its token, to a client that cannot ask the user.
func (p *Pipeline) offer(planned *plan.Plan) call.Result {
	offer := newPreview(planned, p.cfg.MaxResultBytes-500)
	offer.Confirm = planned.Token
	offer.Next = `Nothing has been changed. Show the plan to the user; on their yes, call scalepad_write with {"confirm":"` + planned.Token +
		`"}. MCP_CONFIRM sets which writes wait for this.`
	return call.Result{Text: jsonvalue.Encode(offer)}
}

// dryRun returns the plan and the first rows' requests. A single tool's request stands at the top of the result.
func (p *Pipeline) dryRun(ctx context.Context, caller access.Caller, planner *plan.Planner, planned *plan.Plan, saveAs string) (_ call.Result, err error) {
	planner.Explain(ctx, planned)
	shown := newPreview(planned, p.cfg.MaxResultBytes/2)
	if saveAs != "" {
		if shown.Path, err = p.save(caller, planned, saveAs); err != nil {
			return call.Result{}, err
		}
	}
	requests, err := planner.Requests(ctx, planned, sampleRows)
	if err != nil {
		return call.Result{}, err
	}
	shown.Shown, shown.Requests = new(len(requests)), []any{}
	room := p.cfg.MaxResultBytes - len(jsonvalue.Encode(shown))
	for _, request := range requests {
		if room < call.MinReceipt {
			break
		}
		text := page.Shrink(string(jsonvalue.Encode(request)), room-len(","), "Too large to show.")
		if planned.Write.Single {
			return call.Result{Text: call.Prepend(map[string]string{"plan": shown.Plan}, []byte(text))}, nil
		}
		shown.Requests, room = append(shown.Requests, json.RawMessage(text)), room-len(text)-len(",")
	}
	*shown.Shown = len(shown.Requests)
	return call.Result{Text: jsonvalue.Encode(shown)}, nil
}

func (p *Pipeline) save(caller access.Caller, planned *plan.Plan, saveAs string) (string, error) {
	target, err := sheet.ParseTarget(saveAs)
	if err != nil {
		return "", err
	}
	data, err := planned.Sheet(target)
	if err != nil {
		return "", err
	}
	delivery, _, err := p.exec.Deliver(caller, call.File{Name: target.Name, MediaType: target.MediaType, Data: data})
	return delivery.Path, err
}
