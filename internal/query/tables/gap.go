package tables

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// Reason says why part of a table could not be covered.
type Reason string

// A temporary failure, such as a timeout, is never a gap: the load fails instead.
const (
	NotSubscribed Reason = "not_subscribed" // the account lacks the product
	DomainOff     Reason = "domain_off"     // the caller may not read it
	Failed        Reason = "failed"         // ScalePad refused the read
	NotEnrolled   Reason = "not_enrolled"   // the product lacks these clients, or they have no licence for it
)

// Gap is a part of a table about which nothing is known.
type Gap struct {
	Table   string
	Product catalog.Domain
	Reason  Reason
	Columns []string  // that are null or unknown; empty if rows may be missing
	Clients []*Client // empty for all

	// Empty holds those of Clients whose records were read, and are none. They are named only as the product may not cover them.
	Empty []*Client

	// HasLookalikes says that the product has unmatched records that may be those of a client that was asked about.
	HasLookalikes bool
}

// outOfReach returns why a product cannot be read, or "" for any other outcome.
func outOfReach(err error) Reason {
	const forbidden = 403
	switch kind := fault.KindOf(err); {
	case errors.Is(err, errNoDirectory):
		return ""
	case kind == fault.NotSubscribed:
		return NotSubscribed
	case kind == fault.DomainDisabled:
		return DomainOff
	case kind == fault.NotFound, kind == fault.Unauthorized && fault.From(err).Status == forbidden:
		return Failed
	default:
		return ""
	}
}

// tolerate records a product that is out of reach as a gap, and returns any other error.
func (l *loading) tolerate(product catalog.Domain, err error) error {
	reason := outOfReach(err)
	if reason == "" {
		return err
	}
	l.dependsOn(fmt.Sprint(product, reason))
	l.addGap(Gap{Product: product, Reason: reason})
	return nil
}

// doWithout is tolerate for a read that only improves an answer. A product that the account or the caller lacks
// leaves no gap then, since the answer is the same every time. A refusal does, since the next answer may differ.
func (l *loading) doWithout(product catalog.Domain, err error) error {
	return l.tolerate(product, unlessLacked(err))
}

// unlessLacked drops the error of a product that the account or the caller does not have.
func unlessLacked(err error) error {
	if reason := outOfReach(err); reason == NotSubscribed || reason == DomainOff {
		return nil
	}
	return err
}

// notEnrolled records a gap for clients that a product lacks. Clients outside the question's scope are left out.
func (l *loading) notEnrolled(product catalog.Domain, clients []*Client) {
	if clients = l.clientsInScope(clients); len(clients) > 0 {
		l.addGap(Gap{Product: product, Reason: NotEnrolled, Clients: clients})
	}
}

// foundEmpty is notEnrolled for clients of which a list that was read whole has no records.
func (l *loading) foundEmpty(product catalog.Domain, clients []*Client) {
	if clients = l.clientsInScope(clients); len(clients) > 0 {
		l.addGap(Gap{Product: product, Reason: NotEnrolled, Clients: clients, Empty: clients})
	}
}

func (l *loading) clientsInScope(clients []*Client) []*Client {
	return slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return !l.scope.has(c) })
}

// refusedFor records a read of one client that ScalePad refused. That is how it answers for a client without a licence.
func (l *loading) refusedFor(product catalog.Domain, refused member) {
	if refused.unlicensed {
		l.notEnrolled(product, []*Client{refused.client})
		return
	}
	l.addGap(Gap{Product: product, Reason: Failed, Clients: []*Client{refused.client}})
}

// addGap records a gap in the table and the columns that are being loaded.
func (l *loading) addGap(gap Gap) {
	l.mu.Lock()
	defer l.mu.Unlock()
	gap.Table, gap.Columns = l.trail.table, l.serves
	l.gaps = append(l.gaps, gap)
}

// mergeGaps leaves one gap for each product and reason, in an order that does not depend on which read ended first.
func mergeGaps(gaps []Gap) (merged []Gap) {
	slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(a.Product, b.Product), cmp.Compare(a.Reason, b.Reason)) })
	isForAll, lacksRows, isUnread := map[int]bool{}, map[int]bool{}, map[string]bool{}
	for _, next := range gaps {
		for _, client := range next.Clients {
			isUnread[client.ID] = isUnread[client.ID] || next.Empty == nil && len(next.Columns) == 0
		}
	}
	for _, next := range gaps {
		if last := len(merged) - 1; last < 0 || merged[last].Product != next.Product || merged[last].Reason != next.Reason {
			merged = append(merged, Gap{Table: next.Table, Product: next.Product, Reason: next.Reason})
		}
		into := &merged[len(merged)-1]
		into.Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(into.Columns, next.Columns))))
		into.Clients = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(into.Clients, next.Clients)), func(a, b *Client) int {
			return cmp.Compare(a.Name, b.Name)
		}))
		// An unmatched client has no id, and could be any of them.
		into.Empty = slices.DeleteFunc(slices.Concat(into.Empty, next.Empty), func(client *Client) bool { return isUnread[client.ID] || isUnread[""] })
		if at := len(merged); isForAll[at] || len(next.Clients) == 0 {
			isForAll[at], into.Clients = true, nil
		}
		if at := len(merged); lacksRows[at] || len(next.Columns) == 0 {
			lacksRows[at], into.Columns = true, nil
		}
	}
	return merged
}
