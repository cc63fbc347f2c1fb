package tables

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/richtext"
)

func liveStatuses() []string {
	return []string{"draft", "new", "proposed", "approved", "in_progress", "on_hold"}
}

func endedStatuses() []string { return []string{"declined", "completed"} }

// isLive reports whether an initiative may still be carried out.
func isLive(status string) any { return decide(status, liveStatuses(), endedStatuses()) }

// isKeptBack reports whether an initiative is internal or a draft. It is nil if that is not known.
func isKeptBack(initiative *row) any {
	if initiative.word("status") == draft {
		return true
	}
	return initiative.flag("is_internal")
}

func initiativeList() list { return lifecycleList("scalepad_lm_initiatives_list_v2") }

func archivedInitiativeList() list { return initiativeList().flagged("is_archived") }

// initiativeRows tells of initiatives that are scheduled, and may still have no calendar quarter.
func initiativeRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	initiatives, err := initiativeList().rows(ctx, l)
	if err != nil || !l.uses("quarter") {
		return initiatives, err
	}
	for r := range initiatives {
		if fiscalQuarter(r) != nil && r.date("target_start_date") == "" {
			l.note("Some initiatives have a fiscal_quarter but no dates. Their quarter is null unless the client's fiscal year starts in January.")
			break
		}
	}
	return initiatives, nil
}

func initiativesTable() *Table {
	return &Table{
		Name: "initiatives", Row: "project on a client's roadmap", Key: "initiative_id", Label: "name", rows: initiativeRows, archivedRows: archivedInitiativeList().rows,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "Archived initiatives are left out.",
		Columns: ofClients(
			id("initiative_id", "id", "Lifecycle Manager's id"),
			text("name", "name", "Its name").main(),
			label("status", "status", "Where it stands", append(liveStatuses(), endedStatuses()...)...).main(),
			computed("is_live", Boolean, "Neither declined nor completed", func(r *row) any { return isLive(r.word("status")) }).main(),
			label("priority", "priority", "How much it matters", "high", "medium", "low", "none").ranked().main(),
			user("owner", "assigned_user_id", "Who at the MSP has it").main(),
			computed("quarter", Text, "The calendar quarter in which it starts, such as 2027-Q1; null if unscheduled or not known", fiscalYearIsCalendar).
				via(lifecycleClientLink(false)).then(calendarQuarter).periods().main(),
			computed("fiscal_quarter", Text, "Its quarter in the client's own fiscal year, as the roadmap shows it", fiscalQuarter).fiscal().main(),
			date("starts_on", "target_start_date", "The first day of its planned period").nullIs(NotApplicable).main(),
			date("ends_on", "target_end_date", "The last day of that period").nullIs(NotApplicable),
			computed("one_time_budget", Money, "What the client would pay once", func(r *row) any { return budget(r, oneTimeLines) }).main(),
			computed("monthly_budget", Money, "What it would pay each month, with yearly lines spread", func(r *row) any { return budget(r, recurringLines) }).main(),
			currency(budgetCurrencyPaths()...),
			integer("device_count", "asset_count", "Devices on it, hidden ones included").internal(),
			flag("has_quote", "has_quote", "Whether a quote is linked to it").main(),
			flag(PrivateColumn, "is_internal", "Not shown to the client"),
			moment("created_at", "created_at", "When it was made"),
			moment("updated_at", "updated_at", "Its last change").drifts(),
		),
	}
}

func fiscalQuarter(initiative *row) any {
	if year, quarter := initiative.record.Get("fiscal_quarter.year").Int(), initiative.record.Get("fiscal_quarter.quarter").Int(); year > 0 && quarter > 0 {
		return fmt.Sprintf("%d-Q%d", year, quarter)
	}
	return nil
}

func fiscalYearIsCalendar(client *row) any { return client.text("fiscal_year_start_month") == "1" }

// calendarQuarter goes by the initiative's first day. Without one, the fiscal quarter serves only if the client's year starts
// in January, as ScalePad does not say whether any other fiscal year is named for its start or its end.
func calendarQuarter(initiative *row, isCalendarYear any) any {
	if starts := initiative.moment("target_start_date"); !starts.IsZero() {
		return fmt.Sprintf("%d-Q%d", starts.Year(), (starts.Month()+2)/3)
	}
	if isCalendarYear == true {
		return fiscalQuarter(initiative)
	}
	return nil
}

// budget is null if a line has no cost, or is of a kind that we cannot count.
func budget(r *row, lines string) any {
	var subunits float64
	for _, record := range r.record.Get("budget." + lines).Array() {
		line := &row{record: record}
		cost, hasCost := line.number("cost_subunits")
		count, hasCount := lineCount(r, line)
		if !hasCost || !hasCount {
			return nil
		}
		if frequency := line.word("frequency"); frequency == "yearly" {
			cost /= 12
		} else if frequency != "" && frequency != "monthly" {
			return nil
		}
		subunits += cost * count
	}
	return rounded(subunits/budgetRatio(r), 2)
}

func budgetCurrencyPaths() []string {
	return []string{"budget.currency.code_alpha", "calculated_value.currency_code"}
}

// budgetRatio returns how many subunits make one unit of an initiative's currency.
func budgetRatio(initiative *row) float64 {
	if ratio, _ := initiative.number("budget.currency.subunit_ratio"); ratio > 0 {
		return ratio
	}
	return subunitsIn(initiative.currency(budgetCurrencyPaths()...))
}

func lineCount(initiative, line *row) (float64, bool) {
	switch line.word("cost_type") {
	case "fixed":
		return 1, true
	case "perunit":
		return line.number("unit_count")
	case "peruser":
		return initiative.number("client_contact_count")
	case "perasset":
		if count, isKnown := line.number("assigned_asset_count"); isKnown {
			return count, true
		}
		return initiative.number("asset_count")
	default:
		return 0, false
	}
}

func goalsTable() *Table {
	return &Table{
		Name: "goals", Row: "goal of a client", Key: "goal_id", Label: "title", rows: lifecycleList("scalepad_lm_goals_list").rows,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "Archived goals are left out.",
		Columns: ofClients(
			id("goal_id", "id", "Lifecycle Manager's id"),
			text("title", "title", "What the client wants to achieve").main(),
			label("status", "status", "Where it stands", "on_track", "at_risk", "off_track", "on_hold", "complete").main(),
			computed("period", Text, "Its target, such as 2027, 2027-H1 or 2027-Q3", func(r *row) any {
				period := r.text("period.year")
				if quarter := r.text("period.quarter"); quarter != "" {
					period += "-Q" + quarter
				} else if half := r.text("period.half"); half != "" {
					period += "-H" + half
				}
				return orNull(period)
			}).periods().main(),
			moment("updated_at", "record_updated_at", "Its last change").drifts(),
		),
	}
}

// attendeeNames joins the names of a meeting's attendees. ScalePad lists at most 20, so the others are counted.
func attendeeNames(meeting *row) any {
	var listed []string
	for _, attendee := range meeting.record.Get("attendees").Array() {
		listed = append(listed, (&row{record: attendee}).text("display_name"))
	}
	all := 0
	for _, kind := range []string{"user", "contact", "external"} {
		all += int(meeting.record.Get(kind + "_attendees_count").Int())
	}
	if all > len(listed) {
		listed = append(listed, fmt.Sprintf("%d not named", all-len(listed)))
	}
	return orNull(strings.Join(listed, ", "))
}

func flagged(path string) func(*row) bool { return func(r *row) bool { return r.flag(path) == true } }

func meetingsTable() *Table {
	meetings := lifecycleList("scalepad_lm_meetings_list")
	meetings.arguments = map[string]any{"include_attendees": true}
	return &Table{
		Name: "meetings", Row: "meeting with a client", Key: "meeting_id", Label: "title", rows: meetings.rows,
		products: catalog.Domains(catalog.LifecycleManager),
		Columns: ofClients(
			id("meeting_id", "id", "Lifecycle Manager's id"),
			text("title", "title", "Its title").main(),
			label("type", "type", "Such as business_review; the MSP can add its own").main(),
			moment("starts_at", "starts_at", "Null if it has no date yet").expectedOf("completed", flagged("is_complete"), nil).main(),
			moment("ends_at", "ends_at", "When it ends").nullIs(NotApplicable),
			flag("is_done", "is_complete", "Marked complete").main(),
			user("owner", "owned_by", "Who at the MSP runs it").main(),
			computed("attendees", Text, "The names of up to 20 staff, contacts and guests, separated by commas, so search it with LIKE", attendeeNames).listed().nullIs(NotApplicable).main(),
		),
	}
}

func tasksTable() *Table {
	return &Table{
		Name: "tasks", Row: "action item", Key: "task_id", Label: "title", rows: lifecycleList("scalepad_lm_action_items_list").rows,
		products: catalog.Domains(catalog.LifecycleManager),
		Columns: ofClients(
			id("task_id", "engagement_action_id", "Lifecycle Manager's id"),
			computed("title", Text, "What is to be done", func(r *row) any {
				if title := r.text("title"); title != "" {
					return title
				}
				first, _, _ := strings.Cut(richtext.Plain(r.text("description_json")), "\n")
				return orNull(first)
			}).main(),
			dueDay("due_on", "due_at", "Null if it has no due date").nullIs(NotApplicable).main(),
			flag("is_done", "is_completed", "Marked complete").main(),
			computed("is_overdue", Boolean, "Not done, and due before today", func(r *row) any {
				return r.isOverdue(r.dueDay("due_at"), r.flag("is_completed") == true)
			}).inZone().main(),
			user("assignees", "assigned_user_ids", "Their names, separated by commas, so search it with LIKE; null if unassigned").listed().main(),
			text("initiative", "initiative_links.initiative_name", "The initiative that it belongs to").guarded(),
			id("initiative_id", "initiative_links.initiative_id", "That initiative's id").guarded(),
			computed(PrivateColumn, Boolean, "Its initiative is not shown to the client, or cannot be found", isKeptBack).
				via(taskInitiativeLink()).then(func(task *row, isInternal any) any {
				return task.text("initiative_links.initiative_id", "initiative_links.initiative_name") != "" && isInternal != false
			}),
			moment("created_at", "created_at", "When it was made"),
			moment("done_at", "completed_at", "When it was completed").expectedOf("completed", flagged("is_completed"), nil).main(),
		),
	}
}
