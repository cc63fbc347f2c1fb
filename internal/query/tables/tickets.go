package tables

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

func openStatuses() []string {
	return []string{
		"new", "unassigned", "triage", "assigned", "scheduled", "in_progress", "escalated",
		"waiting_client", "waiting_vendor", "client_responded", "reopened",
	}
}

func closedStatuses() []string { return []string{"completed", "closed", "cancelled"} }

const (
	ticketStatus  = "status.current"
	openedField   = "timeline.created_at"
	closedField   = "timeline.closed_at"
	resolvedField = "timeline.resolved_at"
)

func ticketsTable() *Table {
	open, closed := openStatuses(), closedStatuses()
	isOpen, finished := ticketOpenness(), []string{"completed", "closed"} // a cancelled ticket needs no end or resolution
	isFinished := func(r *row) bool { return slices.Contains(finished, r.word(ticketStatus)) }
	wasAnswered := func(r *row) bool { return !r.moment("timeline.responded_at").IsZero() }
	minutes := func(name, path, meaning string) Column {
		return computed(name, Number, meaning, func(r *row) any { return roundedOrNull(r.divided("duration."+path, 60), 4) })
	}
	return &Table{
		Name: "tickets", Row: "ticket", Key: "ticket_id", Label: "summary", isLong: true, rows: ticketRows,
		products: catalog.Domains(catalog.Core),
		Note:     "A ticket names no device. The SLA columns are null until there is a result, so avg(resolution_in_sla) is the share that was met.",
		Columns: ofClients(
			id("ticket_id", "id", "Core's id"),
			text("number", "record_lineage.0.source_record_id", "Its number in the PSA").numbered().main(),
			text("summary", "summary", "Its subject").main(),
			label("status", ticketStatus, "As Core maps the PSA's", slices.Concat(open, closed)...).withSynonyms("completed", "closed").
				passedAs(ticketStatus).main(),
			computed("is_open", Boolean, "Not completed, closed or cancelled; null if neither its status nor its dates tell", isOpen).
				passedWhenTrue(ticketStatus, open, closed).orFrom(closedField).main(),
			integer("priority", "priority.current", "1 is the most urgent and 5 the least; null if unassigned").nullIs(NotApplicable).main(),
			ownLabel("category", "category", "Such as backup_failure, malware or user_creation; may be the MSP's own").main(),
			text("board", "board.name", "Its queue in the PSA").nullIs(Untold).main(),
			text("source", "source", "The channel that it came in by").nullIs(Untold),
			computed("technician", Text, "Its owner, or else who resolved it; null if unassigned", staffName).
				via(byID(members(), "id", "owner_member.id", "responsible_member.id")).then(formerStaff("owner_member.id", "responsible_member.id")).main(),
			computed("contact", Text, "Who at the client it is for", personName).via(byID(contactList(), "id", "contact.id")).
				unlessWithheld(contactsTable, "contact.id").main(),
			id("contract_id", "contract.id", "The contract that it falls under").unlessWithheld(contractsTable, "contract.id"),
			moment("opened_at", openedField, "When it was opened").passedAs(openedField).main(),
			moment("updated_at", "timeline.updated_at", "Its last change").passedAs("timeline.updated_at").drifts(),
			computed("closed_at", Moment, "When it was closed, or else resolved; null while it is open", func(r *row) any {
				if isOpen(r) == true {
					return nil
				}
				return momentText(closedAt(r))
			}).expectedOf("closed", isFinished, map[string]any{ticketStatus: anyOf(finished)}).passedAs(closedField).orFrom(resolvedField).main(),
			computed("age_days", Integer, "Days since it was opened", func(r *row) any {
				if opened := r.localDay(openedField); opened != "" {
					return int64(r.daysSince(opened))
				}
				return nil
			}).inZone().drifts().main(),
			minutes("hours_worked", "minutes_worked", "Time logged on it").main(),
			minutes("hours_to_respond", "minutes_to_respond", "Working time until the first response").expectedOf("answered", wasAnswered, nil).main(),
			minutes("hours_to_resolve", "minutes_to_resolve", "Working time until it was resolved").expectedOf("closed", isFinished, nil).main(),
			flag("response_in_sla", "sla.is_response_in_sla", "Whether the first response met the SLA").nullIs(NotApplicable).passedAs("sla.is_response_in_sla").main(),
			flag("resolution_in_sla", "sla.is_resolution_in_sla", "Whether the resolution met the SLA").nullIs(NotApplicable).passedAs("sla.is_resolution_in_sla").main(),
		),
	}
}

// ticketOpenness returns the value of is_open.
func ticketOpenness() func(*row) any {
	open, closed := openStatuses(), closedStatuses()
	return func(r *row) any {
		verdict := decide(r.word(ticketStatus), open, closed)
		if verdict == nil && !closedAt(r).IsZero() {
			return false
		}
		return verdict
	}
}

func closedAt(r *row) time.Time { return r.moment(closedField, resolvedField) }

func ticketList() list { return coreList("scalepad_core_tickets_list") }

func ticketRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	filter := l.passed()
	switch {
	case slices.Equal(l.wanted("is_open"), []string{"true"}):
		open, _, err := l.openTickets(ctx, filter)
		return open, err
	case filter[closedField] != nil:
		return l.closedTickets(ctx, filter)
	default:
		return ticketList().rows(ctx, l)
	}
}

// pressingTicketRows yields the open tickets, and the recent urgent ones that may be open. ScalePad cannot filter
// on a missing status, so the closed urgent tickets are read with those, which is why the time is bounded.
func pressingTicketRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	const recent = 90 * 24 * time.Hour
	open, unclear, err := l.openTickets(ctx, l.passed())
	if err != nil || unclear == 0 {
		return open, err
	}
	var priorities []string
	for rank := range urgentTicketRank {
		priorities = append(priorities, strconv.Itoa(rank+1))
	}
	since, isOpen := l.now.Add(-recent).Truncate(time.Hour), ticketOpenness()
	l.dependsOn(fmt.Sprint(since.Unix()))
	urgent, err := l.list(ctx, ticketList(), map[string]any{"priority.current": anyOf(priorities), openedField: bounds(Filter{From: since})})
	return unionRows(
		rowsWhere(open, func(r *row) bool { return isOpen(r) == true }),
		rowsWhere(urgent, func(r *row) bool { return isOpen(r) == nil && !r.moment(openedField).Before(since) }),
	), err
}

// closedTickets takes two reads, as closed_at is the time of the resolution where a PSA gives none for the closing.
func (l *loading) closedTickets(ctx context.Context, filter map[string]any) (iter.Seq[*row], error) {
	byResolution := maps.Clone(filter)
	byResolution[resolvedField] = filter[closedField]
	delete(byResolution, closedField)
	var closed, resolved iter.Seq[*row]
	err := l.together(ctx, l.listInto(&resolved, ticketList(), byResolution), func(ctx context.Context) error {
		found, err := l.fetch(ctx, ticketList(), filter)
		if closed = l.records(found); err == nil {
			_, err = l.noteDropped(ctx, found, filter)
		}
		return err
	})
	l.dependsOn("tickets that have ended")
	return unionRows(rowsWhere(closed, func(r *row) bool { return !r.moment(closedField).IsZero() }), resolved), err
}

// openTickets reads the open tickets, and counts those that may be open too.
func (l *loading) openTickets(ctx context.Context, filter map[string]any) (iter.Seq[*row], int, error) {
	delete(filter, closedField)
	found, err := l.fetch(ctx, ticketList(), filter)
	if err != nil {
		return nil, 0, err
	}
	unclear, err := l.noteDropped(ctx, found, filter)
	return l.records(found), unclear, err
}
