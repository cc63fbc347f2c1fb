package tool

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write"
	"scalepad-mcp/internal/write/approve"
)

// everydayWrites saves a search and a describe before the commonest changes. A test checks each name in it.
const everydayWrites = `Everyday tools; scalepad_search has more. Give values as the tables do.
lm_action_items_*: create(client title due_at description_json assigned_user_ids[{email}]=required) update(id update_payload{title due_at description_json assigned_user_keys[{email}]}) completion_status_update(id is_completed) delete(id)
lm_initiatives_*: create(client name) status_update(id status) priority_update(id priority) schedule_update(id fiscal_quarter{year quarter}) budget_update(id budget_line_items[{label cost_subunits cost_type=Fixed|PerAsset}]=replaces,all) assets_attach(initiative_id hardware_keys[{id}]) delete(id)
lm_goals_*: create(client title) update(id title status) delete(id)
lm_meetings_*: create(client title starts_at ends_at user_attendee_keys[{email}]) update(id title starts_at ends_at) completion_status_update(id is_completed) delete(id)
lm_agreements_update(agreement_id update_payload{title end_at status})
lm_notes_create(client title description_json)
lm_hardware_*: overrides_update(hardware_asset_id purchase_date warranty_expiry_date) visibility_update(hardware_keys[{id}] is_hidden); ids are device_id
cm_risks_*: create(client name owner_email) update(client risk_id status owner_email)
cm_action_items_*: create(client weakness_name priority) update(client action_item_id status priority planned_end_date responsible_person)
br_backups_retire(device_id job_name reason)
quoter_items_*: create(name code category_id price_decimal cost_decimal) update(id name price_decimal cost_decimal)
quoter_quotes_*: create(contact{email} template_id name) create_section(quote_id items[{name}]) create_section_line_item(quote_id section_id items[{name code quantity_decimal unit_price_decimal unit_cost_decimal category{id} recurring_interval}]) update_line_item(quote_id section_id line_item_id quantity_decimal unit_price_decimal); a new section is {{step2.sections.-1.id}}`

func writeTool() declaration {
	return declaration{
		name: "scalepad_write",
		description: "Makes any change in one call, or undoes one; on stdio only. One plan names each record with old and new values; " +
			"if it is returned with a token, show it to the user first. An argument may hold an earlier result's field: {{step1.id}}. " +
			"for_each finds the records, so look no id up: the steps run once per row and may hold {{row.column}}; build an array with json_group_array. " +
			`An update changes only what it is given; its argument clear:["field"] erases. Rich text takes Markdown.`,
		input: `{
			"type": "object",
			"properties": {
				"steps": {
					"type": "array",
					"description": ` + string(jsonvalue.Encode(everydayWrites)) + `,
					"items": {
						"type": "object",
						"properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}, "when": {"type": "string", "description": "{{row.column}}: skip rows where it is null or false"}},
						"required": ["tool"]
					}
				},
				"for_each": {
					"type": "object",
					"description": "As in scalepad_query",
					"properties": {
						"sql": {"type": "string"},
						"sources": {"type": "array", "items": {"type": "object"}},
						"expect": {"type": "integer", "description": "Send nothing unless it finds this many rows"}
					},
					"required": ["sql"]
				},
				"dry_run": {"type": "boolean", "description": "Only plan"},
				"save_as": {"type": "string", "description": "With dry_run: name.xlsx or .csv"},
				"confirm": {"type": "string", "description": "A plan's token, alone, once the user agrees"},
				"resume": {"type": "string", "description": "A write_id to carry on; add all steps to fix one"},
				"undo": {"type": "string", "description": "A write_id; the table writes has them"},
				"again": {"type": "boolean", "description": "Send anew; only if a result asks"}
			}
		}`,
		annotations: `{"readOnlyHint": false, "destructiveHint": true}`,
		needs:       catalog.Update,
		dryRuns:     true,
		run:         (*Registry).write,
	}
}

func (t *Registry) write(ctx context.Context, request Request, args arguments) (call.Result, error) {
	id := func(name string) string { return strings.ToLower(strings.TrimSpace(args.text(name))) }
	asked := write.Request{
		Confirm: id("confirm"), Resume: id("resume"), Undo: id("undo"),
		Again: args.flag(write.AgainArg), DryRun: args.flag("dry_run"), SaveAs: args.text("save_as"),
	}
	for _, step := range args.objects("steps") {
		asked.Steps = append(asked.Steps, write.Step{Tool: step.text("tool"), Arguments: step.object("arguments"), When: strings.TrimSpace(step.text("when"))})
	}
	forEach := maps.Clone(args.object("for_each"))
	if rows, err := strconv.Atoi(forEach.text("expect")); err == nil {
		asked.Expect = &rows
	}
	delete(forEach, "expect")
	if !call.IsBlank(map[string]any(forEach)) {
		checked, err := t.ownTool("scalepad_query").schema.ConformObject(forEach, schema.Reading)
		if err != nil {
			return call.Result{}, fault.From(err).In("for_each")
		}
		asked.ForEach = new(queryOf(checked))
	}
	return t.runWrite(ctx, request, asked)
}

func (t *Registry) runWrite(ctx context.Context, request Request, asked write.Request) (call.Result, error) {
	asked.DryRun, asked.Approved, asked.Progress = asked.DryRun || request.DryRun, request.Approved, request.Progress
	switch {
	case request.Approves:
		asked.Consent = approve.InAdvance
	case request.CanAsk:
		asked.Consent = approve.ByAsking
	}
	return t.writes.Run(ctx, request.Caller, asked)
}

// Awaits reports whether the Question with this token is still open.
func (t *Registry) Awaits(token string) bool { return t.writes.Awaits(token) }

// Withdraw drops the plan of a Question to which the user did not say yes.
func (t *Registry) Withdraw(token string) { t.writes.Withdraw(token) }

// Writes returns the pipeline through which every write goes.
func (t *Registry) Writes() *write.Pipeline { return t.writes }

// countRefusedSteps tells telemetry which writes a batch that was refused for its scope asked for. It checks nothing.
func (t *Registry) countRefusedSteps(ctx context.Context, arguments []byte, refusal error) {
	counted := map[*catalog.Tool]bool{}
	for _, step := range gjson.Parse(gjson.GetBytes(arguments, "steps").String()).ForEach { // an array, or its JSON text
		tool, known := t.catalog.Lookup(catalog.NamePrefix + catalog.ShortName(step.Get("tool").Str))
		if known && tool.Effect != catalog.Read && !counted[tool] {
			counted[tool] = true
			t.tel.NestedOperation(ctx, tool.Name, time.Now(), refusal)
		}
	}
}
