package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
)

// completeClient lets a step name its client in part, and says at the head of the plan whom that was taken to mean.
// A name from a row of for_each must still be whole, as the plan may not show that row.
func (p *Planner) completeClient(ctx context.Context, w *journal.Write, step Step) {
	asked, isText := step.Template[catalog.ClientArg].(string)
	if !isText || references().MatchString(asked) {
		return
	}
	client, isFound := p.exec.CompleteClient(ctx, p.caller, step.Tool, asked)
	if _, err := clients.Choose([]clients.Client{client}, asked, clients.Whole); !isFound || err == nil {
		return
	}
	step.Template = maps.Clone(step.Template)
	step.Template[catalog.ClientArg] = client.ID
	if note := fmt.Sprintf("%s was read as the client %s.", jsonvalue.Quote(asked), jsonvalue.Quote(client.Name)); !slices.Contains(w.Notes, note) {
		w.Notes = append(w.Notes, note)
	}
}
