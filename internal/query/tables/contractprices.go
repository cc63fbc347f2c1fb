package tables

import (
	"cmp"
	"math"
	"slices"
)

// A contract's amounts come from its own total or, as some PSAs leave that at 0, from its lines.
// Throughout, what is "price" or "cost".

func hasOwnTotal(r *row, what string) bool {
	own, _ := r.number("total_" + what + ".amount")
	return own != 0
}

func linesOf(contract *row) (lines []*row) {
	for _, record := range contract.record.Get("contract_pricings").Array() {
		lines = append(lines, &row{record: record, calendar: contract.calendar})
	}
	return lines
}

// chargeOf is for one of the line's own periods. It is null if it is not known.
func chargeOf(line *row, what string) (amount any, code string) {
	if total, found := line.number("total_" + what + ".amount"); found {
		return total, line.currency("total_" + what + ".iso_currency_code")
	}
	each, hasEach := line.number("unit_" + what + ".amount")
	if quantity, found := line.number("quantity"); found && hasEach {
		return each * quantity, line.currency("unit_" + what + ".iso_currency_code")
	}
	return nil, ""
}

// currencyOf is that of the contract's own total, or else of its lines.
func currencyOf(r *row, what string) string {
	own, ofLines := r.currency("total_"+what+".iso_currency_code"), r.currency("pricing_item_total_"+what+".iso_currency_code")
	if hasOwnTotal(r, what) {
		return cmp.Or(own, ofLines)
	}
	if total, _ := r.number("pricing_item_total_" + what + ".amount"); total != 0 && ofLines != "" {
		return ofLines
	}
	for _, line := range linesOf(r) {
		if amount, code := chargeOf(line, what); amount != 0.0 && code != "" {
			return code
		}
	}
	return cmp.Or(own, ofLines)
}

func contractCurrency(r *row) string { return cmp.Or(currencyOf(r, "price"), currencyOf(r, "cost")) }

// lineSum is what the running, recurring lines of a contract come to.
type lineSum struct {
	yearly any // null if there are no lines, or one's amount, period or end is not known, or it is in another currency

	// isUneven is set if ScalePad's total of the lines is not one period's amount,
	// as when it holds a yearly fee, a second currency or a line that has ended.
	isUneven bool
}

func sumLines(r *row, what string) lineSum {
	period, currency, lines := r.word("term.billing_period"), contractCurrency(r), linesOf(r)
	frequency := func(line *row) string { return cmp.Or(line.word("recurrent_charge_frequency"), period) }
	recurring := slices.DeleteFunc(slices.Clone(lines), func(line *row) bool {
		times, isKnown := timesAYear(frequency(line))
		return isKnown && times == 0 || slices.Contains([]string{"inactive", "cancelled", "expired"}, line.word("status")) ||
			what == "price" && line.flag("is_billable") == false
	})
	sum, isKnown, isUneven := 0.0, len(lines) > 0, len(recurring) < len(lines)
	for _, line := range recurring {
		amount, code := chargeOf(line, what)
		switch isRunning := lineIsRunning(r, line, recurring); {
		case isRunning == false:
			isUneven = true
		case amount == 0.0:
		case isRunning == nil, code != "" && code != currency:
			return lineSum{isUneven: true}
		default:
			yearly, hasAmount := perYear(line, amount, frequency(line))
			sum, isKnown, isUneven = sum+yearly, isKnown && hasAmount, isUneven || frequency(line) != period
		}
	}
	if !isKnown {
		return lineSum{isUneven: isUneven}
	}
	return lineSum{sum, isUneven}
}

// lineIsRunning goes by today or, for a past or future contract, by the nearest day of its term.
// A line that ended with a contract that has since renewed goes on with it. That is unknown if another began afterwards, and so may have replaced it.
func lineIsRunning(contract, line *row, others []*row) any {
	day, last, ends := max(contract.today, contract.dueDay("term.starts_at")), contract.dueDay("term.ends_at"), line.dueDay("term.ends_at")
	switch {
	case last == "" || day <= last:
	case contract.flag("term.is_auto_renew") != true:
		day = last
	case ends == last:
		if slices.ContainsFunc(others, func(other *row) bool {
			starts := other.dueDay("term.starts_at")
			return last <= starts && starts <= day
		}) {
			return nil
		}
		return true
	}
	return line.dueDay("term.starts_at") <= day && day <= cmp.Or(ends, day)
}

// contractTotal is the total that ScalePad gives for one billing period. It is null where a 0 stands only for missing amounts.
func contractTotal(r *row, what string) any {
	own, ofLines := r.divided("total_"+what+".amount", 1), r.divided("pricing_item_total_"+what+".amount", 1)
	switch lines := linesOf(r); {
	case hasOwnTotal(r, what):
		return own
	case ofLines != nil && ofLines != 0.0:
		return ofLines
	case slices.ContainsFunc(lines, func(line *row) bool {
		amount, _ := chargeOf(line, what)
		return amount != 0.0 && (what == "cost" || line.flag("is_billable") != false)
	}):
		return nil
	case len(lines) == 0 && slices.Contains([]string{"suspended", "expired", "cancelled"}, r.word("status")): // ScalePad lists only active lines
		return nil
	case len(lines) == 0 && own == nil && hasOwnTotal(r, "price"): // only ConnectWise has a total cost
		return nil
	}
	return cmp.Or(ofLines, own)
}

// yearlyByLines adds up a contract that has no total of its own, if ScalePad's total of its lines is missing or cannot be spread.
func yearlyByLines(r *row, what string) (amount any, isNeeded bool) {
	if hasOwnTotal(r, what) || r.flag("is_recurring") == false {
		return nil, false
	}
	lines := sumLines(r, what)
	return lines.yearly, lines.isUneven || lines.yearly != nil && contractTotal(r, what) == nil
}

// contractPrice is what a contract charges for one billing period.
func contractPrice(r *row) any {
	yearly, isNeeded := yearlyByLines(r, "price")
	times, _ := timesAYear(r.word("term.billing_period"))
	if !isNeeded || times == 0 {
		return contractTotal(r, "price")
	}
	if amount, isKnown := yearly.(float64); isKnown {
		return rounded(amount/times, 2)
	}
	return nil
}

// contractMonthly spreads a contract's amount over months, whatever its status.
func contractMonthly(r *row, what string) any {
	if yearly, isNeeded := yearlyByLines(r, what); isNeeded {
		return perMonth(r, yearly, "annual")
	}
	amount := contractTotal(r, what)
	if code := currencyOf(r, what); amount != 0.0 && code != "" && code != contractCurrency(r) {
		return nil
	}
	return perMonth(r, amount, r.word("term.billing_period"))
}

// hasUncountedLines reports whether a contract's own total is used although its lines come to another amount.
func hasUncountedLines(r *row, what string) bool {
	own, _ := r.number("total_" + what + ".amount")
	if own == 0 || r.flag("is_recurring") == false {
		return false
	}
	const cent = 0.01
	lines := sumLines(r, what)
	if ofLines, isKnown := lines.yearly.(float64); isKnown {
		yearly, _ := perYear(r, own, r.word("term.billing_period"))
		return ofLines != 0 && math.Abs(ofLines-yearly)/12 > cent
	}
	total, _ := r.number("pricing_item_total_" + what + ".amount")
	return total != 0 && (lines.isUneven || math.Abs(total-own) > cent)
}
