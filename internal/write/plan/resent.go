package plan

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// namedWrites is how many earlier writes a note names.
const namedWrites = 3

// AddsAgain reports whether sending the step twice makes a second record, item or message.
func (s Step) AddsAgain() bool {
	return s.Tool.Method != http.MethodGet &&
		(s.adds() || s.Tool.Effect == catalog.Send || slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return field.Adds }))
}

// AddingTools returns the tools of the steps that would add again if they had been sent before.
func (p *Plan) AddingTools() (tools []string) {
	for _, step := range p.steps {
		if !slices.Contains(tools, step.Tool.Name) && step.AddsAgain() {
			tools = append(tools, step.Tool.Name)
		}
	}
	return tools
}

// RequestKey is the same for steps with the same tool, file and arguments, apart from the secrets that the journal does not keep.
func RequestKey(step *journal.Step) string {
	arguments := maps.Clone(step.Arguments)
	maps.DeleteFunc(arguments, func(name string, _ any) bool { return slices.Contains(step.Withheld, name) })
	return step.Tool + step.File + string(jsonvalue.Encode(arguments))
}

// history indexes the steps of other writes that still stand.
type history struct {
	requests map[string][]earlierStep // by RequestKey
	makers   map[string][]earlierStep // by newRecordKeys, for the records that a read of ScalePad may miss
	setters  map[string]earlierStep   // of the unsettled writes, by setKeys
}

func historyOf(standing []earlierStep) history {
	h := history{map[string][]earlierStep{}, map[string][]earlierStep{}, map[string]earlierStep{}}
	for _, step := range standing {
		request := RequestKey(step.Step.Step)
		h.requests[request] = append(h.requests[request], step)
		if step.Status == journal.Unknown || step.sent.Unsettled && !step.Create().CanBeFound() {
			for _, key := range step.newRecordKeys() {
				h.makers[key] = append(h.makers[key], step)
			}
		}
		if step.sent.Unsettled && step.sent.Undoes == "" { // what an undo has put back is no change
			for _, key := range step.sets {
				h.setters[key] = step
			}
		}
	}
	return h
}

// repeatedBy returns the steps that this one would do again, however their calls were worded:
// the same request, or one that makes a record of the same kind, client, parent and name.
func (h history) repeatedBy(step Step) (repeated []earlierStep) {
	if !step.IsRepeatable() && step.Tool.Method != http.MethodGet {
		repeated = slices.Clone(h.requests[RequestKey(step.Step)])
	}
	for _, key := range step.newRecordKeys() {
		for _, maker := range h.makers[key] {
			if step.mayShareClient(maker.Step) {
				repeated = append(repeated, maker)
			}
		}
	}
	return repeated
}

// NoteResent points out the steps that would add again what other writes have sent, or change again what an unsettled one has changed.
// It notes them in the write, so that the result says so even if nobody is shown the plan.
func (p *Planner) NoteResent(ctx context.Context, plan *Plan, sent []journal.Sent) {
	if len(sent) == 0 {
		return
	}
	h, isUndo := historyOf(p.standing(sent)), plan.Write.Undoes != "" // an undo means to put back what was there
	var added []string                                                // for each such step, the other write
	var changed []journal.Sent                                        // for each such step, the earlier step that set the value
	isGone := p.goneAmong(ctx, plan, h)
	for _, step := range plan.steps {
		repeated := slices.DeleteFunc(h.repeatedBy(step), isGone)
		switch unknown := slices.IndexFunc(repeated, func(earlier earlierStep) bool { return earlier.Status == journal.Unknown }); {
		case unknown >= 0:
			if plan.doubts[step.Step] = "may have been applied by " + repeated[unknown].sent.WriteID; !step.SentBefore { // else it is counted already
				plan.Resent++
			}
		case len(repeated) > 0 && step.AddsAgain() && !isUndo:
			id := repeated[len(repeated)-1].sent.WriteID
			added, plan.doubts[step.Step] = append(added, id), "already sent by "+id
		}
		keys := step.setKeys()
		if at := slices.IndexFunc(keys, func(key string) bool { return h.setters[key].sets != nil }); at >= 0 && !isUndo {
			setter := h.setters[keys[at]].sent
			// Only a query can work a new value out from the old one, as in a price rise.
			if changed = append(changed, setter); plan.Write.ForEach {
				plan.doubts[step.Step] = "already changed by " + setter.WriteID
			}
		}
	}
	if added != nil {
		note(plan.Write, "Sent before: "+count(len(added), "request")+" in the last 24 hours, by "+someOf(added)+". Sending again adds the same a second time.")
	}
	if changed != nil {
		note(plan.Write, changedBefore(changed))
	}
}

// changedBefore words, by the state of their writes, the earlier steps whose values a plan sets again.
func changedBefore(setters []journal.Sent) string {
	var stopped, undone, unanswered, writes []string
	advice := ""
	for _, setter := range setters {
		switch {
		case setter.Undone:
			undone = append(undone, setter.WriteID)
		case setter.AllDone:
			unanswered = append(unanswered, setter.WriteID)
		default:
			if stopped = append(stopped, setter.WriteID); !setter.Closed {
				advice = " A resume of the unfinished write sends only its other rows."
			}
		}
	}
	if stopped != nil {
		writes = append(writes, "the unfinished "+someOf(stopped))
	}
	if undone != nil {
		writes = append(writes, "the partly undone "+someOf(undone))
	}
	if unanswered != nil {
		writes = append(writes, "the finished "+someOf(unanswered)+", whose result may not have reached you")
	}
	return "Changed before: " + count(len(setters), "update") + " of values already sent by " + strings.Join(writes, ", and by ") +
		". A value worked out from the present one is changed twice." + advice
}

func someOf(writeIDs []string) string {
	ids := slices.Compact(slices.Sorted(slices.Values(writeIDs)))
	if len(ids) > namedWrites {
		ids = append(ids[:namedWrites], count(len(ids)-namedWrites, "other write"))
	}
	return list(ids)
}

// setKeys identifies each value of an existing record that the step sets.
func (s Step) setKeys() (keys []string) {
	if !s.overwrites() {
		return nil
	}
	for _, target := range s.Targets {
		if ref, readable := s.Ref(target); readable {
			for _, field := range s.Replaced() {
				keys = append(keys, ref.FieldKey(field))
			}
		}
	}
	return keys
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
