package tables

import (
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

func riskLevels() []string { return []string{"severe", "high", "medium", "low"} }

func complianceTable() *Table {
	return &Table{
		Name: "compliance", Row: "client in ControlMap", Key: "tenant_id", Label: ClientColumn, OnePerClient: true, Strays: true, rows: complianceRows,
		products: catalog.Domains(catalog.ControlMap),
		Note:     "A client that is not listed is not in ControlMap, which says nothing of its compliance.",
		Columns: ofClients(
			computed("tenant_id", ID, "Its ControlMap subdomain, which ControlMap's tools take as client_id", func(r *row) any { return r.text("client.tenant_id", "client.id") }),
			number("score", "compliance_score.overall_score", "Percent").main(),
			text("rating", "compliance_score.score_label", "ControlMap's word for that score"),
			number("change_30_days", "compliance_score.trend.last_30_days", "Points gained in 30 days").drifts(),
			number("change_90_days", "compliance_score.trend.last_90_days", "Points gained in 90 days").drifts().main(),
			computed("frameworks", Text, "Their names, separated by commas", func(r *row) any {
				var titles []string
				for _, framework := range r.record.Get("frameworks").Array() {
					titles = append(titles, (&row{record: framework}).text("name", "title", "@this"))
				}
				return orNull(strings.Join(titles, ", "))
			}).listed().main(),
			label("risk_level", "risk_score.risk_level", "ControlMap's overall verdict; count open risks in risks", riskLevels()...).ranked(),
			number("controls_percent", "work_progress.controls.implementation_percentage", "Controls that are implemented").main(),
			number("evidence_percent", "work_progress.evidence.completion_percentage", "Evidence that is complete").main(),
		),
	}
}

func complianceRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	known, err := l.roster(ctx, catalog.ControlMap)
	return func(yield func(*row) bool) {
		for _, next := range known.members {
			if !yield(&row{record: next.record, client: next.client}) {
				return
			}
		}
	}, err
}

// register reads a list that ControlMap keeps for each client. It passes over the clients that skip rules out.
func register(tool string, arguments map[string]any, skip func(*loading, *row) bool) func(context.Context, *loading) (iter.Seq[*row], error) {
	from := list{tool: tool, product: catalog.ControlMap, arguments: arguments, byClient: onlyByClient}
	return func(ctx context.Context, l *loading) (iter.Seq[*row], error) {
		known, err := l.roster(ctx, catalog.ControlMap)
		if err != nil {
			return nil, err
		}
		wanted := slices.DeleteFunc(known.membersIn(l.scope), func(m member) bool { return skip(l, &row{record: m.record}) })
		parts, err := l.readClients(ctx, from, nil, wanted)
		return l.records(batches{from: from, parts: parts}), err
	}
}

// isSettled reports whether a status means finished. ControlMap does not document its statuses, so an unknown one counts as open.
// It is null without a status.
func isSettled(r *row) any {
	if r.word("status") == "" {
		return nil
	}
	return slices.Contains([]string{"completed", "closed", "remediated", "notapplicable"}, r.word("status"))
}

func risksTable() *Table {
	hasNoneOfThoseLevels := func(l *loading, health *row) bool {
		levels := l.wanted("level")
		return levels != nil && !slices.ContainsFunc(levels, func(level string) bool {
			return !slices.Contains(riskLevels(), level) || health.text("risk_score.risk_breakdown."+level) != "0"
		})
	}
	return &Table{
		Name: "risks", Row: "risk in a client's register", Key: "risk_id", Label: "name", rows: register("scalepad_cm_risks_search", nil, hasNoneOfThoseLevels),
		products: catalog.Domains(catalog.ControlMap),
		Note:     "It takes a request for each client in ControlMap, so filter by client or level where you can.",
		Columns: ofClients(
			id("risk_id", "id", "ControlMap's id"),
			text("code", "code", "Such as RSK-4; unique only within its client").numbered().main(),
			computed("name", Text, "What could go wrong", func(r *row) any { return orNull(r.text("name", "title")) }).main(),
			label("level", "current_risk_label", "As it stands now", riskLevels()...).ranked().main(),
			number("score", "current_risk_score", "Likelihood times impact; higher is worse").main(),
			label("status", "status", "In ControlMap's words, such as needs_remediation").withSynonyms("remediated", "closed").main(),
			computed("is_open", Boolean, "Not remediated, closed, completed or not applicable", func(r *row) any {
				if settled, isKnown := isSettled(r).(bool); isKnown {
					return !settled
				}
				return nil
			}).main(),
			label("treatment", "treatment", "How it is to be handled, such as reduce or accept"),
			text("category", "risk_category", "The kind of risk").nullIs(Untold),
			text("owner", "owner.name", "Who has it").main(),
			moment("created_at", "created_at", "When it was recorded"),
		),
	}
}

func complianceActionsTable() *Table {
	hasNone := func(_ *loading, health *row) bool { return health.text("work_progress.action_items.total") == "0" }
	return &Table{
		Name: "compliance_actions", Row: "action item in ControlMap", Key: "action_id", Label: "title", rows: register("scalepad_cm_action_items_search", nil, hasNone),
		products: catalog.Domains(catalog.ControlMap),
		Note:     "It takes a request for each client in ControlMap, so filter by client where you can.",
		Columns: ofClients(
			id("action_id", "id", "ControlMap's id"),
			text("code", "code", "Such as AI-12; unique only within its client").numbered().main(),
			text("title", "weakness_name", "What falls short").main(),
			label("status", "status", "In ControlMap's words", "not_started", "in_progress", "review", "completed", "not_applicable").main(),
			label("priority", "priority", "How urgent it is", "critical", "high", "medium", "low").ranked().main(),
			dueDay("due_on", "planned_completion_date", "Null if it has no planned date").nullIs(NotApplicable).main(),
			computed("is_done", Boolean, "Completed, closed, remediated or not applicable", isSettled).main(),
			computed("is_overdue", Boolean, "Not done, and due before today", func(r *row) any {
				return r.isOverdue(r.dueDay("planned_completion_date"), isSettled(r))
			}).inZone().main(),
			text("owner", "responsible_person.name", "Who has it").main(),
			number("hours", "effort_in_hours", "The estimated effort").main(),
			money("cost", "cost", "The estimated cost to the client").main(),
			currency("currency"),
		),
	}
}
