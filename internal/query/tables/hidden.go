package tables

import (
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// Only Lifecycle Manager knows what the MSP hides from a client. This file carries that over to the other products' records of the same thing.

// hiddenIndex says, for each way to recognise a record, whether every record that has it is hidden.
type hiddenIndex [len(keys{})]map[groupedKey]bool

func (h *hiddenIndex) add(record identity, isHidden bool) {
	for by, key := range record.keys {
		if h[by] == nil {
			h[by] = map[groupedKey]bool{}
		}
		if others, isShared := h[by][groupedKey{record.group, key}]; key != "" {
			h[by][groupedKey{record.group, key}] = isHidden && (others || !isShared)
		}
	}
}

// hides looks a record up by its most reliable key that the index has. The key need not be unique, so duplicates are hidden too.
func (h *hiddenIndex) hides(record identity) bool {
	for by, key := range record.keys {
		if isHidden, isKnown := h[by][groupedKey{record.group, key}]; isKnown {
			return isHidden
		}
	}
	return false
}

func indexHidden(identify func(*row) identity, lists ...iter.Seq[*row]) *hiddenIndex {
	index := &hiddenIndex{}
	for _, records := range lists {
		for r := range records {
			index.add(identify(r), r.flag("is_hidden") == true)
		}
	}
	return index
}

// hiddenBy declares the column hidden for a table whose records Lifecycle Manager knows under other ids.
func hiddenBy(meaning string, identify func(*row) identity, load func(context.Context, *loading) (func() *hiddenIndex, error)) Column {
	source := &link{product: catalog.LifecycleManager, withinClient: true, load: func(ctx context.Context, l *loading) (indexer, error) {
		build, err := load(ctx, l)
		return func(iter.Seq[*row], linked) finder {
			index := build()
			return func(r *row) []any { return []any{index.hides(identify(r))} }
		}, err
	}}
	return computed(hiddenColumn, Boolean, meaning, nil).via(source).costly()
}

func hiddenJobColumn() Column {
	identify := func(job *row) identity {
		name := names.Fold(job.text("device_name", "br_device_name"))
		return identity{group: job.client, keys: keys{byDeviceID: job.text("device_id"), byFullName: name, byHostName: names.Host(name)}}
	}
	return hiddenBy("Its device is hidden from reports in Lifecycle Manager", identify, func(ctx context.Context, l *loading) (func() *hiddenIndex, error) {
		var lifecycle, core iter.Seq[*row]
		err := l.together(ctx, l.listInto(&lifecycle, lifecycleHardware(), nil), func(ctx context.Context) (err error) {
			core, err = l.coreDevicesIfAny(ctx, nil)
			return err
		})
		return func() *hiddenIndex {
			index := indexHidden(deviceIdentity, lifecycle)
			for r := range core { // a job bears Core's id of its device
				device := deviceIdentity(r)
				index.add(identity{group: device.group, keys: keys{byDeviceID: device.keys[byDeviceID]}}, index.hides(device))
			}
			return index
		}, err
	})
}

func hiddenContractColumn() Column {
	byTerm := func(idInPSA, starts string) func(*row) identity {
		return func(r *row) identity {
			name := strings.Clone(names.Fold(r.text("name")))
			alone := either(r.word("status") == "inactive", "", name) // an agreement that is over says nothing of a later term
			return identity{group: r.client, keys: keys{strings.Clone(r.text("id")), strings.Clone(r.text(idInPSA)), name + " from " + r.date(starts), alone}}
		}
	}
	return hiddenBy("Its agreement is hidden from the client's budget", byTerm("record_lineage.0.source_record_id", "term.starts_at"), func(ctx context.Context, l *loading) (func() *hiddenIndex, error) {
		agreements, err := l.allAgreements(ctx)
		return func() *hiddenIndex { return indexHidden(byTerm("external_id", "start_at"), agreements) }, err
	})
}

// allAgreements takes two reads, as the plain list leaves out the hidden agreements.
func (l *loading) allAgreements(ctx context.Context) (iter.Seq[*row], error) {
	plain := lifecycleList("scalepad_lm_agreements_list")
	var shown, hidden iter.Seq[*row]
	err := l.together(ctx, l.listInto(&shown, plain, nil), l.listInto(&hidden, plain.flagged("is_hidden"), nil))
	return func(yield func(*row) bool) {
		isSeen := map[string]bool{} // one that was hidden between the two reads is in both
		for r := range concatRows(hidden, shown) {
			id := strings.Clone(r.text("id"))
			if !isSeen[id] && !yield(r) {
				return
			}
			isSeen[id] = id != ""
		}
	}, err
}

// hiddenContactColumn goes by Core's id of the contact, at the path, and never by name: a duplicate is often what was hidden.
func hiddenContactColumn(meaning, path string) Column {
	withID := func(path string) func(*row) identity {
		return func(r *row) identity { return identity{keys: keys{strings.Clone(r.text(path))}} }
	}
	return hiddenBy(meaning, withID(path), func(ctx context.Context, l *loading) (func() *hiddenIndex, error) {
		hidden, err := l.list(ctx, list{
			tool: "scalepad_lm_contacts_list", product: catalog.LifecycleManager, always: map[string]any{"is_hidden": true},
			clientID: "client_id", clientName: "client_name", byClient: byIDFilter,
		}, nil)
		return func() *hiddenIndex { return indexHidden(withID("contact_id"), hidden) }, err
	})
}

// unlessWithheld makes the column null for outsiders where it tells of a record that they must not see: the one in
// another table whose key is at the path.
func (c Column) unlessWithheld(table func() *Table, path string) Column {
	inner := c.link
	if inner == nil {
		inner = &link{product: catalog.Core, load: func(context.Context, *loading) (indexer, error) {
			return func(_ iter.Seq[*row], columns linked) finder { return columns.of }, nil
		}}
	}
	outer := *inner
	outer.load = func(ctx context.Context, l *loading) (indexer, error) {
		index, err := inner.load(ctx, l)
		if err != nil || !l.forOutsiders {
			return index, err
		}
		withheld, err := l.withheldKeys(ctx, table())
		return func(own iter.Seq[*row], columns linked) finder {
			find, isWithheld := index(own, columns), withheld()
			return func(r *row) []any {
				if isWithheld[r.text(path)] {
					return nil
				}
				return find(r)
			}
		}, err
	}
	return c.via(&outer).guarded()
}

func (l *loading) withheldKeys(ctx context.Context, table *Table) (func() map[string]bool, error) {
	l.dependsOn("for outsiders")
	marks, columns := table.Withheld(), []string{table.Key}
	for _, mark := range marks {
		columns = append(columns, mark.Column)
	}
	drawing := *l
	drawing.serves = nil // so that a gap names the column hidden, for MayHoldHidden
	rows, err := drawing.draw(ctx, table, Request{Columns: columns})
	return func() map[string]bool {
		withheld := map[string]bool{}
		for next := range rows {
			if slices.ContainsFunc(marks, func(mark Mark) bool { return next.get(mark.Column) == mark.Value }) {
				withheld[strings.Clone(next.text(table.Key))] = true
			}
		}
		return withheld
	}, err
}

// IsOnlyOfHidden reports whether the gap touches no column but hidden.
func (g Gap) IsOnlyOfHidden() bool { return slices.Equal(g.Columns, []string{hiddenColumn}) }

// MayHoldHidden reports whether the gap leaves it unknown which rows are hidden. An account or a client without Lifecycle Manager hides nothing.
func (g Gap) MayHoldHidden() bool {
	return g.Product == catalog.LifecycleManager && (g.Reason == DomainOff || g.Reason == Failed) && slices.Contains(g.Columns, hiddenColumn)
}
