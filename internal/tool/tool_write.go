package tool

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write"
	"scalepad-mcp/internal/write/approve"
)

// everydayWrites saves a search and a describe before the commonest changes. A test checks each name in it.
const everydayWrites = `Everyday tools; guess others: errors guide. Give values as the tables do; staff, and quotes' contact, template and item, by name.
lm_action_items_*: create(client title due_at description_json assigned_user_ids[]) update(id title due_at assigned_user_keys[]) completion_status_update(id is_completed) delete(id)
lm_initiatives_*: create(client name) status_update(id status) priority_update(id priority) schedule_update(id fiscal_quarter{year quarter}) budget_update(id budget_line_items[{label cost_subunits cost_type=Fixed|PerAsset}]) assets_attach(initiative_id hardware_keys[]) delete(id)
lm_goals_*: create(client title) update(id title status)
lm_meetings_*: create(client title starts_at ends_at user_attendee_keys[]) update(id title starts_at ends_at) completion_status_update(id is_completed) delete(id)
lm_agreements_update(agreement_id end_at status notify_days_before_end_date)
lm_notes_create(client title description_json)
lm_contacts_hidden_status_update(contact_id is_hidden)
lm_hardware_*: overrides_update(hardware_asset_id purchase_date warranty_expiry_date) visibility_update(hardware_keys[] is_hidden); ids are device_id
cm_risks_*: create(client name owner_email) update(client risk_id status owner_email)
cm_action_items_*: create(client weakness_name priority) update(client action_item_id status priority planned_end_date responsible_person)
br_backups_retire(device_id job_name reason)
quoter_items_*: create(name code category_id price_decimal cost_decimal) update(id price_decimal cost_decimal)
quoter_quotes_*: create(client contact template_id name) create_section(quote_id items[{name}]) create_section_line_item(quote_id section_id items[{item quantity_decimal unit_price_decimal}]) update_line_item(quote_id section_id line_item_id quantity_decimal unit_price_decimal); item brings its catalogue price, or give name and category; a new section is {{step2.sections.-1.id}}`

func writeTool() declaration {
	return declaration{
		name: "scalepad_write",
		description: "Makes any change in one call, or undoes one; on stdio only. " +
			"If a plan is returned with a token, show it to the user first. {{step1.id}} is an earlier result's field. " +
			"for_each finds the records, so look no id up: the steps run once per row and may hold {{row.column}}; json_group_array makes a list. " +
			`An update changes only what it is given; clear:["field"] erases. A list is replaced, unless given as {"add":[…]}, change or remove. Rich text takes Markdown.`,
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
						"expect": {"type": "integer", "description": "Send only if it finds this many rows"}
					},
					"required": ["sql"]
				},
				"dry_run": {"type": "boolean", "description": "Only plan"},
				"save_as": {"type": "string", "description": "With dry_run: name.xlsx or .csv"},
				"confirm": {"type": "string", "description": "A plan's token, alone, once the user agrees"},
				"resume": {"type": "string", "description": "A write_id to carry on; add all steps to fix one"},
				"undo": {"type": "string", "description": "A write_id; see the table writes"},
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
	result, err := t.runWrite(ctx, request, asked)
	if fault.KindOf(err) == fault.UnknownTool {
		err = t.offerWrites(request.Caller, asked.Steps, err)
	}
	return result, err
}

// offerWrites answers a step's unknown tool with the writes that best fit its words, and their arguments. That saves a search.
func (t *Registry) offerWrites(caller access.Caller, steps []write.Step, refusal error) error {
	const searched, offered = 12, 3
	for n, step := range steps {
		if _, err := t.exec.Find(caller, step.Tool); fault.KindOf(err) != fault.UnknownTool {
			continue
		}
		name := catalog.NamePrefix + catalog.ShortName(step.Tool)
		words := strings.Join(append([]string{catalog.ShortName(name)}, slices.Sorted(maps.Keys(step.Arguments))...), " ")
		isOfAProduct := slices.ContainsFunc(slices.Collect(catalog.AllDomains.All()), func(domain catalog.Domain) bool { return strings.HasPrefix(name, domain.Prefix()) })
		var offers []string
		for _, tool := range t.Search(strings.ReplaceAll(words, "_", " "), caller.Domains(), searched) {
			if tool.Effect != catalog.Read && len(offers) < offered && (!isOfAProduct || strings.HasPrefix(name, tool.Domain.Prefix())) {
				offers = append(offers, catalog.ShortName(tool.Name)+"("+outlineOf(tool).Arguments+"): "+tool.Summary)
			}
		}
		if offers != nil {
			return fault.From(refusal).Then("For step %d, these may fit; scalepad_search finds others. %s", n+1, strings.Join(offers, " "))
		}
		break
	}
	return refusal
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
