package tables

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

func openStages() []string { return []string{"draft", "published", "sent", "pending"} }

func endedStages() []string { return []string{"won", "lost", "expired"} }

// quoteOutcome returns the first word of a quote's stage, where that decides it: won for won-accepted. Any other stage stays whole.
func quoteOutcome(r *row) string {
	stage := snakeCase(r.text("stage", "status"))
	switch outcome, _, _ := strings.Cut(stage, "_"); {
	case outcome == "accepted", outcome == "ordered", outcome == "fulfilled": // standalone Quoter's statuses
		return "won"
	case slices.Contains(openStages(), outcome), slices.Contains(endedStages(), outcome):
		return outcome
	case stage == "" && r.flag("draft") == true:
		return "draft"
	default:
		return stage
	}
}

// noteUnknownStages warns of stages that we do not know. Quoter does not document those of open quotes, so a whole pipeline could go uncounted.
func (l *loading) noteUnknownStages(quotes *load.Set) {
	stages, _ := remember(l.memo, "unknown stages", []*load.Set{quotes}, func() (found []string, _ error) {
		const maxNamed = 5
		for r := range currentQuotes(quotes) {
			stage := quoteOutcome(r)
			if name := "'" + fault.Clip(stage, 40) + "'"; stage != "" && len(found) < maxNamed && !slices.Contains(found, name) &&
				!slices.Contains(openStages(), stage) && !slices.Contains(endedStages(), stage) {
				found = append(found, name)
			}
		}
		return found, nil
	})
	if len(stages) > 0 && (l.uses("is_open") || l.uses("is_won")) {
		l.note("Quotes with the stage %s may be open, but their is_open and is_won are null. Choose them by stage.", strings.Join(stages, ", "))
	}
}

// noteLapsed tells of open quotes that are past their last day, since a statement that goes by the stage alone would count them.
func (l *loading) noteLapsed(quotes iter.Seq[*row]) {
	if !l.uses("is_open") || l.uses("expires_on") {
		return
	}
	table, lapsed := quotesTable(), 0
	longPast := l.now.AddDate(0, 0, -2) // so that the last valid day is over in every time zone
	for quote := range quotes {
		stage, expiry := quoteOutcome(quote), quote.moment("expired_at")
		if stage != "draft" && slices.Contains(openStages(), stage) && !expiry.IsZero() && expiry.Before(longPast) && l.mayKeep(table, quote) {
			lapsed++
		}
	}
	if lapsed > 0 {
		l.note("Open quotes that are past their expires_on, but that Quoter has not marked expired: %d. They count as open.", lapsed)
	}
}

func quotesTable() *Table {
	const ifListed = "; null where Quoter's list omits it, but quote_lines has them"
	open := openStages()
	return &Table{
		Name: "quotes", Row: "quote, in its current revision", Key: "quote_id", Label: "name", Prospects: true, rows: quoteRows,
		products: catalog.Domains(catalog.Quoter),
		Note:     "A quote for a prospect that Core lacks has Quoter's name in client, and no client_id.",
		Columns: ofClients(
			id("quote_id", "id", "Quoter's id"),
			computed("number", Text, "As printed on it", func(r *row) any { return orNull(r.text("custom_number", "number")) }).numbered().main(),
			text("name", "name", "Its title").main(),
			Column{
				Name: "stage", Type: Text, Meaning: "Where it stands", Null: Untold, Open: true, Main: true, Values: append(slices.Clone(open[:3]), "won", "lost", "expired"),
				value: func(r *row) any { return orNull(quoteOutcome(r)) },
			},
			computed("stage_detail", Text, "The stage in full, such as won_accepted", func(r *row) any { return orNull(snakeCase(r.text("stage", "status"))) }),
			computed("is_open", Boolean, "Not yet won, lost or expired; drafts are open", func(r *row) any { return decide(quoteOutcome(r), open, endedStages()) }).main(),
			computed("is_won", Boolean, "Accepted, ordered or fulfilled", func(r *row) any {
				return decide(quoteOutcome(r), []string{"won"}, slices.Concat(open, []string{"lost", "expired"}))
			}).main(),
			quoteTotalColumn(oneTime, "Its one-time lines").main(),
			quoteTotalColumn("monthly", "Its monthly lines").main(),
			quoteTotalColumn("quarterly", "Its quarterly lines"+ifListed),
			quoteTotalColumn("semi_annual", "Its half-yearly lines"+ifListed),
			quoteTotalColumn("annual", "Its yearly lines"+ifListed),
			currency("currency_iso", "currency_abbr").main(),
			computed("created_at", Moment, "When it was made", func(r *row) any { return momentText(r.moment("record_created_at", "created_at")) }).main(),
			moment("won_at", "won_at", "When it was won").expectedOf("won", func(r *row) bool { return quoteOutcome(r) == "won" }, nil).main(),
			dueDay("expires_on", "expired_at", "Its last valid day").nullIs(Endless).main(),
			state("matched_by", "How its client was found: through Lifecycle Manager's link, or by name", func(r *row) any { return r.extra }, "id", "name", none).costly(),
		),
	}
}

func quoteRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	var quotes *load.Set
	var known *directory
	var linked batches
	var linksAreRefused bool
	steps := []func(context.Context) error{func(ctx context.Context) (err error) {
		quotes, err = l.read(ctx, "scalepad_quoter_quotes_list", nil)
		return err
	}}
	// Lifecycle Manager knows whose some quotes are. It is read for all clients, so that no filter can change a match.
	everyone := &loading{Session: l.Session, trail: &trail{}, basis: &basis{}}
	if l.isAttributed || l.uses("matched_by") {
		steps = append(steps, func(ctx context.Context) (err error) {
			known, err = l.useDirectory(ctx)
			return err
		}, func(ctx context.Context) (err error) {
			if linked, err = everyone.fetch(ctx, lifecycleList("scalepad_lm_quotes_list"), nil); err != nil {
				linked, linksAreRefused = batches{}, outOfReach(err) == Failed
			}
			return l.doWithout(catalog.LifecycleManager, err)
		})
	}
	if err := l.together(ctx, steps...); err != nil {
		return nil, err
	}
	l.noteUnknownStages(quotes)
	if known == nil {
		l.noteOtherPeriods(currentQuotes(quotes))
		l.noteLapsed(currentQuotes(quotes))
		return currentQuotes(quotes), nil
	}
	sets := append(linked.sets(), quotes, known.set)
	for _, set := range sets {
		l.used(set)
	}
	var unmatched any = none
	if linksAreRefused {
		unmatched = nil // it may have a link
	}
	rows := matchedQuotes(quotes, known, everyone.records(linked), unmatched)
	l.noteOtherPeriods(rows)
	l.noteLapsed(rows)
	if linksAreRefused {
		l.note("Lifecycle Manager's links from quotes to clients could not be read, so quotes are matched by name alone. " +
			"Those with a shared or different name count for no client, and their matched_by is null.")
		return rows, nil
	}
	// Quotes that bear a client's very name have their own note, below.
	otherNames := rowsWhere(rows, func(r *row) bool {
		return r.client.isStranger && !slices.ContainsFunc(known.byKey[clients.Key(quoteClient(r))], l.scope.has)
	})
	l.noteLookalikes(catalog.Quoter, "quotes", sets, ownersOfUnmatched(otherNames, func(r *row) unmatchedOwner {
		return unmatchedOwner{name: r.text("client.name"), otherName: r.text("billing_organization")}
	}))
	namesakes, _ := remember(l.memo, "unmatched quotes", sets, func() (map[string]int, error) {
		byKey := map[string]int{}
		for r := range rows {
			if key := clients.Key(quoteClient(r)); r.client.ID == "" && known.byKey[key] != nil {
				byKey[key]++
			}
		}
		return byKey, nil
	})
	doubtful := 0
	for key, count := range namesakes {
		if slices.ContainsFunc(known.byKey[key], l.scope.has) {
			doubtful += count
		}
	}
	if doubtful > 0 {
		l.note("%d quotes bear a name that several clients share, so they count for none. They have matched_by = 'none'.", doubtful)
	}
	return rows, nil
}

func quoteClient(r *row) string { return r.text("client.name", "billing_organization") }

func currentQuotes(quotes *load.Set) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		r := &row{client: &Client{}}
		for r.record = range quotes.Records() {
			if r.flag("primary") != false && !yield(r) {
				return
			}
		}
	}
}

// ownersByQuoterID returns the client of each of Quoter's own clients, as its linked quotes show it. It is nil where those disagree.
func ownersByQuoterID(quotes *load.Set, owners map[string]*Client) map[string]*Client {
	found := map[string]*Client{}
	for record := range quotes.Records() {
		r := &row{record: record}
		if id, owner := r.text("client.id"), owners[r.text("id")]; id != "" && owner != nil {
			if earlier, seen := found[id]; seen && earlier != owner {
				owner = nil
			}
			found[strings.Clone(id)] = owner
		}
	}
	return found
}

// matchedQuotes gives a quote without a link the client of its Quoter client's other quotes, which survives a change of name.
// It goes by name only where one client in Core, and one in Quoter, has that name. Any other quote's matched_by is unmatched.
func matchedQuotes(quotes *load.Set, known *directory, linked iter.Seq[*row], unmatched any) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		owners := map[string]*Client{}
		for r := range linked {
			if id := r.text("external_id"); id != "" && r.client.ID != "" {
				owners[strings.Clone(id)] = r.client
			}
		}
		byQuoterID := ownersByQuoterID(quotes, owners)
		quoterIDs, hasNamesake := map[string]string{}, map[string]bool{}
		for r := range currentQuotes(quotes) {
			if name, id := names.Fold(quoteClient(r)), r.text("client.id"); id != "" {
				hasNamesake[name] = hasNamesake[name] || quoterIDs[name] != "" && quoterIDs[name] != id
				quoterIDs[name] = strings.Clone(id)
			}
		}
		for r := range currentQuotes(quotes) {
			name := quoteClient(r)
			if r.client, r.extra = cmp.Or(owners[r.text("id")], byQuoterID[r.text("client.id")]), "id"; r.client == nil && !hasNamesake[names.Fold(name)] {
				r.client, r.extra = known.named(name), "name"
			}
			if r.client == nil {
				r.client, r.extra = known.stranger(catalog.Quoter, "", name), unmatched
			}
			if !yield(r) {
				return
			}
		}
	}
}

func opportunitiesTable() *Table {
	return &Table{
		Name: "opportunities", Row: "possible sale in the PSA", Key: "opportunity_id", Label: "title", Internal: true,
		products: catalog.Domains(catalog.Core),
		rows:     coreList("scalepad_core_opportunities_list").rows,
		Note:     "ScalePad holds no amount or closing date for these. For the pipeline's value, use quotes.",
		Columns: ofClients(
			id("opportunity_id", "id", "Core's id"),
			text("title", "title", "What may be sold").main(),
			text("stage", "source_stage", "In the PSA's own words").nullIs(Untold).main(),
			text("status", "source_status", "In the PSA's own words").nullIs(Untold),
			flag("is_open", "is_active", "Neither won nor lost").main(),
			integer("probability", "probability", "Percent").main(),
			computed("owner", Text, "Who at the MSP has it", staffName).via(byID(members(), "id", "responsible_member.id")).then(formerStaff("responsible_member.id")).main(),
			moment("updated_at", "record_updated_at", "When ScalePad last saw it change").drifts(),
		),
	}
}

func quoteTemplatesTable() *Table {
	return &Table{
		Name: "quote_templates", Row: "template that a quote can start from", Key: "template_id", Label: "title", Internal: true,
		products: catalog.Domains(catalog.Quoter),
		rows:     list{tool: "scalepad_quoter_quote_templates_list", product: catalog.Quoter}.rows,
		Columns:  []Column{id("template_id", "id", "Quoter's id"), text("title", "title", "Its title").main()},
	}
}

func catalogItemsTable() *Table {
	return &Table{
		Name: "catalog_items", Row: "item in Quoter's catalogue", Key: "item_id", Label: "name", Internal: true,
		products: catalog.Domains(catalog.Quoter),
		rows:     list{tool: "scalepad_quoter_items_list", product: catalog.Quoter}.rows,
		Note:     "Amounts are in the Quoter account's currency, which ScalePad does not name.",
		Columns: []Column{
			id("item_id", "id", "Quoter's id"),
			text("name", "name", "Its name").main(),
			text("code", "code", "Its manufacturer's part number").main(),
			text("sku", "sku", "Its supplier's number"),
			text("category", "category", "The last part of its category's path").main(),
			id("category_id", "category_id", "That category's id").main(),
			text("manufacturer", "manufacturer", "Who makes it").brands(),
			text("supplier", "supplier", "Who supplies it"),
			number("price", "price_decimal", "For one unit; null for a bundle").nullIs(NotApplicable).main(),
			computed("cost", Number, "The MSP's cost of one unit", func(r *row) any {
				if r.word("cost_type") != "percentage" {
					return r.divided("cost_decimal", 1)
				}
				price, hasPrice := r.number("price_decimal")
				if percent, hasPercent := r.number("cost_decimal"); hasPrice && hasPercent {
					return rounded(price*percent/100, 2)
				}
				return nil
			}).internal().main(),
			label("billing_period", "recurring_interval", "Null for a one-time item", "monthly", "quarterly", "semi_annually", "annually").nullIs(NotApplicable).main(),
		},
	}
}
