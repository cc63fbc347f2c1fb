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

const unclearTickets = "%d more tickets have a missing or unknown status, and are not counted as open. WHERE is_open IS NULL lists those that may be."

func ticketsTable() *Table {
	open, closed := openStatuses(), closedStatuses()
	isOpen := ticketOpenness()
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
				nullIs(Untold).passedAs(ticketStatus).main(),
			computed("is_open", Boolean, "Not completed, closed or cancelled; null if neither its status nor its dates tell", isOpen).
				passedWhenTrue(ticketStatus, anyOf(open)).main(),
			integer("priority", "priority.current", "1 is the most urgent and 5 the least; null if unassigned").nullIs(NotApplicable).main(),
			ownLabel("category", "category", "Such as backup_failure, malware or user_creation; may be the MSP's own").main(),
			text("board", "board.name", "Its queue in the PSA").main(),
			text("source", "source", "The channel that it came in by"),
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
			}).nullIs(NotApplicable).passedAs(closedField).main(),
			computed("age_days", Integer, "Days since it was opened", func(r *row) any {
				if opened := r.localDay(openedField); opened != "" {
					return int64(r.daysSince(opened))
				}
				return nil
			}).inZone().drifts().main(),
			minutes("hours_worked", "minutes_worked", "Time logged on it").nullIs(NotApplicable).main(),
			minutes("hours_to_respond", "minutes_to_respond", "Working time until the first response").nullIs(NotApplicable).main(),
			minutes("hours_to_resolve", "minutes_to_resolve", "Working time until it was resolved").nullIs(NotApplicable).main(),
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
	tickets, err := l.readTickets(ctx)
	if filter := l.passed(); err == nil && filter[openedField] != nil {
		err = l.noteUndated(ctx, tickets, filter)
	} else if err == nil && filter[closedField] != nil {
		err = l.noteClosedUndated(ctx, filter)
	}
	return tickets, err
}

// noteUndated counts the tickets that a question about a period misses. It asks ScalePad only if its filter may have dropped them.
func (l *loading) noteUndated(ctx context.Context, tickets iter.Seq[*row], filter map[string]any) error {
	from := ticketList()
	found, err := l.readList(ctx, from, filter) // from the cache, for its version
	if err != nil {
		return err
	}
	undated, err := remember(l.memo, fmt.Sprint("undated tickets ", l.scope.ids(), filter), found.sets(), func() (count int, _ error) {
		for r := range tickets {
			if r.moment(openedField).IsZero() {
				count++
			}
		}
		if count > 0 || l.isCachedForAll(ctx, from, nil) && !l.account.Loaded(ctx, from.tool, from.argumentsFor(filter, l.scope.ids()...)) {
			return count, nil
		}
		return l.countLacking(ctx, from, filter, openedField, anyMoment())
	})
	if undated > 0 {
		l.note("Tickets that have no opened_at, and so fall in no period: up to %d.", undated)
	}
	return err
}

// noteClosedUndated counts the closed tickets that a question about a period misses, as they have neither date of their end.
func (l *loading) noteClosedUndated(ctx context.Context, filter map[string]any) error {
	from, ended := ticketList(), []string{"completed", "closed"}
	found, err := l.readList(ctx, from, filter) // from the cache, for its version
	if err != nil {
		return err
	}
	undated, err := remember(l.memo, fmt.Sprint("closed undated tickets ", l.scope.ids()), found.sets(), func() (count int, _ error) {
		if l.isCachedForAll(ctx, from, nil) {
			all, err := l.list(ctx, from, nil)
			for range rowsWhere(all, func(r *row) bool { return slices.Contains(ended, r.word(ticketStatus)) && closedAt(r).IsZero() }) {
				count++
			}
			return count, err
		}
		unclosed, err := l.countLacking(ctx, from, map[string]any{ticketStatus: anyOf(ended)}, closedField, anyMoment())
		if err != nil || unclosed == 0 {
			return 0, err
		}
		resolved, err := l.countLacking(ctx, from, map[string]any{ticketStatus: anyOf(ended), resolvedField: anyMoment()}, closedField, anyMoment())
		return unclosed - resolved, err
	})
	if undated > 0 {
		l.note("Closed tickets that have no closed_at, and so fall in no period: up to %d.", undated)
	}
	return err
}

func (l *loading) readTickets(ctx context.Context) (iter.Seq[*row], error) {
	filter := l.passed()
	switch {
	case slices.Equal(l.wanted("is_open"), []string{"true"}):
		open, _, err := l.openTickets(ctx, filter)
		return open, err
	case filter[closedField] != nil:
		return l.closedTickets(ctx, filter)
	default:
		return l.listNotingLacks(ctx, ticketList(), l.ifAsked("status")...)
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
	err := l.together(ctx, l.listInto(&closed, ticketList(), filter), l.listInto(&resolved, ticketList(), byResolution))
	l.dependsOn("tickets that have ended")
	return unionRows(rowsWhere(closed, func(r *row) bool { return !r.moment(closedField).IsZero() }), resolved), err
}

// openTickets reads the open tickets. It counts those whose status is missing or unknown, and adds a note if there are any.
func (l *loading) openTickets(ctx context.Context, filter map[string]any) (iter.Seq[*row], int, error) {
	from := ticketList()
	delete(filter, closedField)
	found, err := l.fetch(ctx, from, filter)
	if err != nil {
		return nil, 0, err
	}
	unclear, err := remember(l.memo, fmt.Sprint("tickets without a status ", l.scope.ids(), filter), found.sets(), func() (int, error) {
		known := anyOf(slices.Concat(openStatuses(), closedStatuses()))
		all, err := l.countLacking(ctx, from, filter, ticketStatus, known)
		if err != nil || all == 0 {
			return 0, err
		}
		// One that has a closing date is closed, whatever its status.
		withDate := maps.Clone(filter)
		withDate[closedField] = anyMoment()
		closed, err := l.countLacking(ctx, from, withDate, ticketStatus, known)
		return all - closed, err
	})
	if unclear > 0 {
		l.note(unclearTickets, unclear)
	}
	return l.records(found), unclear, err
}
