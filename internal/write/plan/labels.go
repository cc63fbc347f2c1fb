package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// maxLabelled is how many records a plan reads only for their names.
const maxLabelled = 20

// namedBy gives, for an argument that holds ids, a write whose catalogue entry says how to read those records,
// or their list if nothing writes them.
var namedBy = map[catalog.Domain]map[string]string{
	catalog.LifecycleManager: {
		"hardware_keys":   "lm_hardware_visibility_update",
		"initiative_id":   "lm_initiatives_update",
		"goal_id":         "lm_goals_update",
		"meeting_id":      "lm_meetings_update",
		"action_item_id":  "lm_action_items_update",
		"note_id":         "lm_notes_update",
		"agreement_id":    "lm_agreements_update",
		"deliverable_ids": "lm_deliverables_update",
	},
	catalog.Quoter: {
		"template_id":        "quoter_quote_templates_list",
		"quote_id":           "quoter_quotes_update",
		"section_id":         "quoter_quotes_sections_update",
		"category":           "quoter_categories_update",
		"category_id":        "quoter_categories_update",
		"parent_category_id": "quoter_categories_update",
		"manufacturer":       "quoter_manufacturers_update",
		"manufacturer_id":    "quoter_manufacturers_update",
		"supplier":           "quoter_suppliers_update",
		"supplier_id":        "quoter_suppliers_update",
		"item_id":            "quoter_items_update",
		"item_group_id":      "quoter_item_groups_update",
	},
}

// entityArguments gives, for each entity_type of a comment, the argument of namedBy that its entity_id stands for.
var entityArguments = map[string]string{
	"Agreement": "agreement_id", "Goal": "goal_id", "HardwareAsset": "hardware_keys", "Initiative": "initiative_id", "Meeting": "meeting_id", "Task": "action_item_id",
}

// labels reads, by id, the names of the first records that the plan's values point to. One that cannot be read keeps its id.
func (p *Planner) labels(ctx context.Context, plan *Plan) map[string]string {
	var wanted []record.Wanted
	seen := map[string]bool{}
	for _, step := range plan.steps {
		want := func(argument, id string) {
			if argument == "entity_id" {
				argument = entityArguments[record.Identity(step.Arguments["entity_type"])]
			}
			tool := namedBy[step.Tool.Domain][argument]
			if tool == "" || id == "" || seen[id] || len(wanted) == maxLabelled {
				return
			}
			if kind := p.kindOf(tool); kind != nil {
				seen[id], wanted = true, append(wanted, record.Wanted{Ref: record.Ref{Kind: kind, ID: id, Arguments: step.Arguments}, Route: record.ByItself})
			}
		}
		shown := maps.Clone(step.Arguments)
		delete(shown, step.Write.Target)
		eachText("", shown, want)
		eachText("", step.Targets[0].Before, want)
	}
	named := map[string]string{}
	for i, found := range p.reader.All(ctx, wanted) {
		if found.Err == nil {
			named[wanted[i].ID] = found.Name()
		}
	}
	return named
}

// noteLabels notes the emails or names that a record holds beside the ids of a list which the step changes, such as a meeting's contacts.
func (p *Plan) noteLabels(step Step, current record.Record) {
	note := func(list, key string) {
		for _, item := range current.Get(list).Array() {
			if id := item.Get(key).Str; id != "" && (key == "id" || strings.HasSuffix(key, "_id")) {
				p.labels[id] = cmp.Or(item.Get("email").Str, item.Get("label").Str, item.Get("name").Str, item.Get("title").Str, p.labels[id])
			}
		}
	}
	for _, field := range step.Given() {
		if list, key, holdsIDs := strings.Cut(field.From, ".#."); holdsIDs {
			note(list, key)
		}
	}
	if members := step.Write.Members; members != nil {
		note(members.At, members.Key)
	}
}

// kindOf returns the kind of record that a tool writes or lists, or nil if the caller has no such tool.
func (p *Planner) kindOf(name string) *catalog.Record {
	tool, err := p.exec.Find(p.caller, name)
	switch {
	case err != nil:
		return nil
	case tool.Effect == catalog.Read:
		return &catalog.Record{All: &catalog.Source{Tool: tool.Name, Key: "id", Name: "title"}}
	default:
		return tool.Operation().Write.Record
	}
}

// eachText visits each text in a value, with the name of the argument that holds it. An object's id counts as the object.
func eachText(name string, value any, visit func(name, text string)) {
	switch value := value.(type) {
	case string:
		visit(name, value)
	case []any:
		for _, item := range value {
			eachText(name, item, visit)
		}
	case map[string]any:
		for _, member := range slices.Sorted(maps.Keys(value)) {
			if member == "id" {
				eachText(name, value[member], visit)
			} else {
				eachText(member, value[member], visit)
			}
		}
	}
}
