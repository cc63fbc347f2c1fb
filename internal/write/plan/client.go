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
func (p *Planner) completeClient(ctx context.Context, w *journal.Write, step Step) {
	asked, isText := step.Template[catalog.ClientArg].(string)
	if isText && references().MatchString(asked) {
		asked, isText = p.clientFromFile(ctx, w, step)
	}
	if !isText {
		return
	}
	client, isFound := p.exec.CompleteClient(ctx, p.caller, step.Tool, asked)
	if _, err := clients.Choose([]clients.Client{client}, asked, clients.Whole); !isFound || err == nil {
		return
	}
	step.Template = maps.Clone(step.Template)
	step.Template[catalog.ClientArg] = client.ID
	note(w, fmt.Sprintf("%s was read as the client %s.", jsonvalue.Quote(asked), jsonvalue.Quote(client.Name)))
}

// clientFromFile returns a row's name for its client, if that may be completed: it may be from a user's file, and the plan shows its row.
// It must fit one client of Core's, and only in part, or a client that the tool's product lacks could be taken for another.
func (p *Planner) clientFromFile(ctx context.Context, w *journal.Write, step Step) (string, bool) {
	if w.Files == "" || !p.showsEveryRow(w) {
		return "", false
	}
	arguments, _ := step.filled(p.exec, p.caller, w) // Prepare reports an error
	asked, _ := arguments[catalog.ClientArg].(string)
	core, _ := p.exec.Clients(ctx, p.caller, catalog.Core)
	meant, err := clients.Choose(core, asked, clients.Partial)
	if _, wholeErr := clients.Choose(core, asked, clients.Whole); err != nil || wholeErr == nil {
		return "", false
	}
	own, _ := p.exec.CompleteClient(ctx, p.caller, step.Tool, asked)
	return asked, own.ID == meant.ID || clients.Key(own.Name) == clients.Key(meant.Name)
}

// showsEveryRow reports whether the user must approve the write, and it is short enough for its plan to show each row.
func (p *Planner) showsEveryRow(w *journal.Write) bool {
	return p.willBeShown && len(w.Rows) <= ShownRows
}

// note adds a line to the head of the plan, once.
func note(w *journal.Write, text string) {
	if !slices.Contains(w.Notes, text) {
		w.Notes = append(w.Notes, text)
	}
}
