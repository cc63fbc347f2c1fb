package tables

import (
	"context"
	"iter"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
)

// timesAYear returns how often a billing period comes round. It is 0 for a charge that does not recur.
func timesAYear(period string) (times float64, isKnown bool) {
	switch period {
	case "weekly":
		return 52, true
	case "biweekly":
		return 26, true
	case "monthly":
		return 12, true
	case "bimonthly":
		return 6, true
	case "quarterly":
		return 4, true
	case "semiannual":
		return 2, true
	case "annual", "annually":
		return 1, true
	case "everytwoyears":
		return 1.0 / 2, true
	case "everythreeyears":
		return 1.0 / 3, true
	case "everyfouryears":
		return 1.0 / 4, true
	case "everyfiveyears":
		return 1.0 / 5, true
	case "everytenyears":
		return 1.0 / 10, true
	default:
		return 0, period == "onetime" || period == "notbilled" || period == "notcharged"
	}
}

// perYear spreads an amount that is charged each period over a year. It reports false if the amount or its period is not known.
func perYear(r *row, amount any, period string) (float64, bool) {
	times, isKnown := timesAYear(period)
	if r.flag("is_recurring") == false || isKnown && times == 0 {
		return 0, true
	}
	value, isNumber := amount.(float64)
	return value * times, isNumber && isKnown
}

// perMonth is null if the amount or its period is not known.
func perMonth(r *row, amount any, period string) any {
	if yearly, isKnown := perYear(r, amount, period); isKnown {
		return rounded(yearly/12, 2)
	}
	return nil
}

// inTerm returns false outside a contract's term, and otherwise isActive. A PSA may leave the status
// at active before a term begins and after it has run out.
func inTerm(r *row, isActive any, starts, ends string, continues bool) any {
	if starts > r.today || ends != "" && ends < r.today && !continues {
		return false
	}
	return isActive
}

// contractRows tells of contracts that count although their last day has passed, since only the PSA knows whether they did renew.
func contractRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	contracts, err := coreList("scalepad_core_contracts_list").rows(ctx, l)
	if err != nil {
		return nil, err
	}
	l.noteUncountedLines(contracts)
	if !slices.ContainsFunc([]string{"is_active", "monthly_revenue", "monthly_cost", "monthly_margin"}, l.uses) {
		return contracts, nil
	}
	l.noteInactiveAmounts(contracts)
	for r := range contracts {
		if ends := r.dueDay("term.ends_at"); ends != "" && ends < r.today && r.word("status") == "active" && r.flag("term.is_auto_renew") == true {
			l.note("Contracts that renew by themselves count as active, and as revenue, after their last day. Some have passed it: is_active AND ends_on < today() lists them.")
			break
		}
	}
	return contracts, nil
}

// noteInactiveAmounts keeps the revenue of cancelled, past or future contracts from reading as nothing.
// It speaks only where a statement goes by their status or term, and does not keep to the active ones.
func (l *loading) noteInactiveAmounts(contracts iter.Seq[*row]) {
	if !slices.ContainsFunc([]string{"monthly_revenue", "monthly_cost", "monthly_margin"}, l.uses) || l.uses("monthly_price") ||
		!slices.ContainsFunc([]string{"status", "is_active", "starts_on", "ends_on"}, l.uses) ||
		slices.Equal(l.wanted("is_active"), []string{"true"}) || slices.Equal(l.wanted("status"), []string{"active"}) {
		return
	}
	for r := range contracts {
		if contractIsActive(r) == false && l.mayKeep(l.table, r) {
			l.note("A contract that is not active today has 0 in monthly_revenue, monthly_cost and monthly_margin. monthly_price has what it was or will be worth.")
			return
		}
	}
}

// noteUncountedLines tells of contracts whose own total and lines disagree. ScalePad does not say whether a PSA bills one or both.
func (l *loading) noteUncountedLines(contracts iter.Seq[*row]) {
	noteIfAny := func(what, note string, columns ...string) {
		if !slices.ContainsFunc(columns, l.uses) {
			return
		}
		for r := range contracts {
			if hasUncountedLines(r, what) && contractIsActive(r) == true && l.mayKeep(l.table, r) {
				l.note("%s", note)
				return
			}
		}
	}
	noteIfAny("price", "Some active contracts have a total price, and lines that come to another amount. Only the total is counted, though the PSA may bill both: "+
		"compare monthly_price with monthly_line_price in contracts.", "price", "monthly_price", "monthly_revenue", "monthly_margin")
	noteIfAny("cost", "Some active contracts have a total cost, and lines that cost another amount. Only the total is counted; scalepad_core_contracts_list has the lines.",
		"monthly_cost", "monthly_margin")
}

func inactiveStatuses() []string {
	return []string{"suspended", "expired", "cancelled", "draft", "sent", "signed", "not_executed"}
}

func contractIsActive(r *row) any {
	status, ends, renews := decide(r.word("status"), []string{"active"}, inactiveStatuses()), r.dueDay("term.ends_at"), r.flag("term.is_auto_renew")
	if status == true && renews == nil && ends != "" && ends < r.today { // it may have renewed
		return nil
	}
	return inTerm(r, status, r.dueDay("term.starts_at"), ends, renews == true)
}

func contractTerm(r *row) term {
	status := r.word("status")
	return term{
		name: r.text("name"), starts: r.dueDay("term.starts_at"), ends: r.dueDay("term.ends_at"),
		size: contractMonthly(r, "price"), isAgreed: status == "active" || status == "signed",
	}
}

func contractsTable() *Table {
	whileActive := func(r *row, amount any) any {
		switch contractIsActive(r) {
		case true:
			return amount
		case false:
			return 0.0
		default:
			return nil
		}
	}
	revenue := func(r *row) any {
		if r.flag("is_billable") == false {
			return 0.0
		}
		return whileActive(r, contractMonthly(r, "price"))
	}
	cost := func(r *row) any { return whileActive(r, contractMonthly(r, "cost")) }
	return &Table{
		Name: "contracts", Row: "PSA contract", Key: "contract_id", Label: "name", rows: contractRows,
		products: catalog.Domains(catalog.Core),
		Note:     "Use this table for revenue, margin and renewals. ScalePad holds no invoices or payments.",
		Columns: ofClients(
			id("contract_id", "id", "Core's id"),
			text("name", "name", "Its name in the PSA").main(),
			label("type", "type", "The kind of contract", "managed_services", "block", "3rd_party", "unassigned"),
			label("status", "status", "As Core maps the PSA's", append([]string{"active"}, inactiveStatuses()...)...).main(),
			computed("is_active", Boolean, "Its status is active, and its term has begun and has not run out without renewing", contractIsActive).inZone().main(),
			dueDay("starts_on", "term.starts_at", "Its first day").main(),
			dueDay("ends_on", "term.ends_at", "Its last day; null if it runs until cancelled").nullIs(Endless).main(),
			flag("auto_renews", "term.is_auto_renew", "Whether it renews by itself").main(),
			successorColumn(catalog.Core, "Renewed: an active or signed contract of the same name, and at least half the price, starts as it ends", contractTerm),
			label("billing_period", "term.billing_period", "How often it is billed",
				"weekly", "bi_weekly", "monthly", "bi_monthly", "quarterly", "semi_annual", "annual", "one_time", "not_billed", "other"),
			computed("price", Money, "For one billing period, whatever its status", contractPrice).inZone().perPeriod(),
			computed("monthly_price", Money, "That price spread over months", func(r *row) any { return contractMonthly(r, "price") }).inZone(),
			computed("monthly_line_price", Money, "What its lines come to; not counted if the contract has a total of its own", func(r *row) any {
				return perMonth(r, sumLines(r, "price").yearly, "annual")
			}).inZone(),
			computed("monthly_revenue", Money, "Recurring revenue (MRR); 0 unless is_active and billable", revenue).inZone().main(),
			computed("monthly_cost", Money, "The MSP's cost, without labour; 0 unless is_active", cost).inZone().internal().main(),
			computed("monthly_margin", Money, "monthly_revenue less monthly_cost", func(r *row) any {
				earned, hasRevenue := revenue(r).(float64)
				if spent, hasCost := cost(r).(float64); hasRevenue && hasCost {
					return rounded(earned-spent, 2)
				}
				return nil
			}).inZone().internal().main(),
			computed(CurrencyColumn, Text, "ISO code of the row's amounts", func(r *row) any { return orNull(contractCurrency(r)) }).nullIs(Untold).main(),
			hiddenContractColumn(),
		),
	}
}

func agreementRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	return l.allAgreements(ctx)
}

func agreementTerm(r *row) term {
	return term{
		name: r.text("display_name", "name"), variant: either(r.flag("is_third_party") == true, "third party ", "own ") + r.text("location"),
		starts: r.dueDay("start_at"), ends: r.dueDay("end_at"), size: agreementMonthly(r), isAgreed: r.word("status") == "active",
	}
}

const billingCurrency, ownCurrency = "billing_cost_currency_code", "currency_code"

func agreementPrice(r *row) any {
	if amount := r.divided("billing_cost_subunits", subunitsIn(r.currency(billingCurrency, ownCurrency))); amount != nil {
		return amount
	}
	return r.divided("total_price", 1)
}

func agreementMonthly(r *row) any { return perMonth(r, agreementPrice(r), r.word("billing_cycle")) }

func agreementsTable() *Table {
	return &Table{
		Name: "agreements", Row: "agreement in a client's budget", Key: "agreement_id", Label: "name", Copies: "contracts", rows: agreementRows,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "These are Lifecycle Manager's copies of the PSA's contracts, and the client's contracts with other vendors. Never add them to contracts. Hidden ones are included.",
		Columns: ofClients(
			id("agreement_id", "id", "Lifecycle Manager's id"),
			computed("name", Text, "As shown to the client", func(r *row) any { return orNull(r.text("display_name", "name")) }).main(),
			label("status", "status", "Whether it is in force", "active", "inactive"),
			computed("is_active", Boolean, "Its status is active, and it has begun and has not ended, or else renews or stays in the budget", func(r *row) any {
				continues := r.flag("is_auto_renew") == true || r.flag("should_budget_past_end_date") == true
				return inTerm(r, decide(r.word("status"), []string{"active"}, []string{"inactive"}), r.dueDay("start_at"), r.dueDay("end_at"), continues)
			}).inZone().main(),
			flag("is_third_party", "is_third_party", "With another vendor").main(),
			label("source", "source", "Where it came from", "psa_sync", "manual"),
			dueDay("starts_on", "start_at", "Its first day"),
			dueDay("ends_on", "end_at", "Its last day; null if it has none").nullIs(Endless).main(),
			flag("auto_renews", "is_auto_renew", "Whether it renews by itself"),
			successorColumn(catalog.LifecycleManager, "Renewed: an active agreement of the same name and site, and at least half the price, starts as it ends", agreementTerm),
			label("billing_period", "billing_cycle", "How often it is billed", "bi_weekly", "monthly", "bi_monthly", "quarterly", "semi_annual", "annually",
				"every_two_years", "every_three_years", "every_four_years", "every_five_years", "every_ten_years", "one_time", "unknown"),
			computed("price", Money, "What the client pays for one billing period", agreementPrice).perPeriod(),
			computed("monthly_price", Money, "That price spread over months, whatever its status", agreementMonthly).main(),
			computed(CurrencyColumn, Text, "ISO code of the row's amounts", func(r *row) any {
				if r.divided("billing_cost_subunits", 1) == nil {
					return orNull(r.currency(ownCurrency, billingCurrency))
				}
				return orNull(r.currency(billingCurrency, ownCurrency))
			}).nullIs(Untold),
			flag("hidden", "is_hidden", "Hidden from the client's budget").main(),
		),
	}
}
