package plan

import (
	"net/http"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// NoteResent counts the steps that would do again what one of these steps of other writes may have done, however their calls were worded:
// the same request, or one that makes a record of the same kind, client, parent and name.
func (p *Planner) NoteResent(plan *Plan, unknown []*journal.Step) {
	if len(unknown) == 0 {
		return
	}
	request := func(step *journal.Step) string {
		return step.Tool + step.File + string(jsonvalue.Encode(step.Arguments))
	}
	sent, makers := map[string]bool{}, map[string][]Step{}
	for _, stored := range unknown {
		sent[request(stored)] = true
		if tool, err := p.exec.Find(p.caller, stored.Tool); err == nil { // a tool that is switched off is in no plan
			step := Step{Step: stored, Tool: tool, Op: tool.Operation(), Write: tool.Operation().Write}
			for _, key := range step.newRecordKeys() {
				makers[key] = append(makers[key], step)
			}
		}
	}
	for _, step := range plan.steps {
		makesAgain := slices.ContainsFunc(step.newRecordKeys(), func(key string) bool { return slices.ContainsFunc(makers[key], step.mayShareClient) })
		if makesAgain || !step.IsRepeatable() && step.Tool.Method != http.MethodGet && sent[request(step.Step)] {
			plan.Resent++
		}
	}
}

// newRecordKeys identifies each named record that the step makes, by its kind, parent and name.
func (s Step) newRecordKeys() (keys []string) {
	if !s.adds() {
		return nil
	}
	kind := s.Tool.Name
	if s.Write.Record != nil {
		kind = s.Write.Record.Identity()
	}
	called := []string{s.Create().Name()}
	for _, item := range record.Items(s.Arguments[catalog.ItemsArg]) {
		if s.Write.Several {
			called = append(called, record.Identity(item))
		}
	}
	for _, field := range s.Given() {
		if text, _ := s.After(field).(string); called[0] == "" && slices.Contains([]string{"name", "title", "label"}, field.Name()) {
			called[0] = text
		}
	}
	for _, name := range called {
		if name != "" {
			keys = append(keys, kind+"\n"+s.Parent()+"\n"+names.Fold(name))
		}
	}
	return keys
}

// mayShareClient reports whether two steps may be for one client. An id and a name cannot be told apart.
func (s Step) mayShareClient(other Step) bool {
	a, b := s.Targets[0], other.Targets[0]
	if a.ClientID != "" && b.ClientID != "" {
		return a.ClientID == b.ClientID
	}
	return a.Client == "" || b.Client == "" || names.Fold(a.Client) == names.Fold(b.Client)
}
