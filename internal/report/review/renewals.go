package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/page"
)

func renewalsTopic() topic {
	// One that has run out while its status is still active awaits a decision as much as one that is about to.
	// One that has a successor awaits none, and the successor's end is the next to come, even if it has yet to start.
	const isInForce = `is_active IS NOT false OR status = 'active'`
	return topic{heading: "Renewals", write: writeRenewals, sql: []string{
		`SELECT name, starts_on, ends_on, auto_renews, price, billing_period, currency FROM agreements WHERE NOT has_successor AND (` + isInForce + `)`,
		`SELECT name, starts_on, ends_on, auto_renews, price, billing_period, currency FROM contracts WHERE NOT has_successor AND (` + isInForce + ` OR status = 'signed')`,
		`SELECT product AS name, ends_on, auto_renews, seats, unused_seats FROM licenses WHERE is_paid AND status IS NOT 'suspended' AND NOT has_successor`,
		`SELECT name, starts_on, ends_on, price, source, has_successor FROM agreements WHERE status = 'active'`,
	}}
}

// terms is a client's agreements and subscriptions, grouped by when they end. Each group is in order of that day.
type terms struct {
	coming    []row    // within a year
	lapsed    []row    // lately, and not known to have renewed
	forgotten []string // long ago, so the record is probably out of date
	renewed   []string // they have run on past their last day, and nobody has entered the next
}

func groupTerms(items []row, today time.Time) (found terms) {
	slices.SortFunc(items, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.text("ends_on"), b.text("ends_on")), cmp.Compare(a.text("name"), b.text("name")))
	})
	now, lately, inAYear := today.Format(time.DateOnly), today.AddDate(0, 0, -tables.RenewalDays).Format(time.DateOnly), today.AddDate(1, 0, 0).Format(time.DateOnly)
	for _, item := range items {
		switch ends := item.text("ends_on"); {
		case ends == "" || ends > inAYear:
		case ends >= now:
			found.coming = append(found.coming, item)
		case item.count("auto_renews") == 1:
			found.renewed = append(found.renewed, item.text("name"))
		case ends >= lately:
			found.lapsed = append(found.lapsed, item)
		default:
			found.forgotten = append(found.forgotten, item.text("name"))
		}
	}
	return found
}

func renewalsLead(found terms, licenses answer) string {
	var sentences []string
	if n := len(found.lapsed); n > 0 {
		sentences = append(sentences, fmt.Sprintf("The %s of %s %s.", either(n == 1, "term", "terms"),
			fewNames(answer{rows: found.lapsed}.texts("name")), either(n == 1, "ended on "+page.Day(found.lapsed[0].text("ends_on")), "have ended")))
	}
	if n := len(found.coming); n > 0 {
		sentences = append(sentences, fmt.Sprintf("%s up for renewal in the next twelve months, %s %s.",
			either(n == 1, "One agreement or subscription comes", formatCount(n)+" agreements and subscriptions come"), either(n == 1, "on", "the first on"), page.Day(found.coming[0].text("ends_on"))))
	}
	if n := len(found.renewed); n > 0 {
		sentences = append(sentences, either(len(sentences) > 0, "Besides, ", "")+fewNames(slices.Sorted(slices.Values(found.renewed)))+
			either(n == 1, " renews by itself, and we have yet to confirm its next date.", " renew by themselves, and we have yet to confirm their next dates."))
	}
	if undated := licenses.where("ends_on", "").texts("name"); len(undated) > 0 {
		slices.Sort(undated)
		sentences = append(sentences, "We have no renewal date on record for "+fewNames(slices.Compact(undated))+"."+
			either(len(sentences) == 0, " Nothing else comes up for renewal in the next twelve months.", ""))
	}
	return strings.Join(sentences, " ")
}

func writeRenewals(q *reportQueries, answers []answer) (f finding) {
	licenses := answers[2]
	contracts := answer{rows: uncopied(answers[1], answers[3])}
	found := groupTerms(slices.Concat(answers[0].rows, contracts.rows, licenses.rows), q.today)
	if len(found.forgotten) > 0 {
		f.doubts = []string{fmt.Sprintf("Renewals leaves out what ended over %d days ago but is still marked active: %s.", tables.RenewalDays, fewNames(found.forgotten))}
	}
	if len(contracts.rows) > 0 && len(answers[3].where("source", "psa_sync").rows) > 0 {
		f.doubts = append(f.doubts, "Lifecycle Manager has no active copy, with the same end, of these contracts: "+fewNames(contracts.texts("name"))+
			". Renewals takes them from the PSA, so an outdated copy may be listed too.")
	}
	f.Lead = cmp.Or(renewalsLead(found, licenses),
		either(answers[0].isCovered || answers[1].isCovered, "Nothing that we have on record comes up for renewal in the next twelve months.", ""))
	// Without Lifecycle Manager, nothing tells a paid subscription from a trial.
	if f.Lead != "" && (!licenses.isCovered || len(licenses.gaps) > 0) {
		f.Lead += " Software subscriptions are not included."
	}
	all := slices.Concat(found.lapsed, found.coming)
	if len(all) == 0 {
		return f
	}

	const most = 12
	table := &page.Table{Headings: headings("Agreement or subscription", "Term ends", "Then", "#Price")}
	var lapsing answer
	for i, item := range all {
		then := page.Cell{Text: "Renews by itself", Tone: page.Muted}
		if item.count("auto_renews") == 0 {
			then.Text = either(item.has("auto_renews"), either(i < len(found.lapsed), "Ended; renewal to be confirmed", "Ends unless renewed"), "To be confirmed")
			if item.text("ends_on") <= q.today.AddDate(0, 0, tables.RenewalDays).Format(time.DateOnly) {
				then.Tone, lapsing.rows = page.Warn, append(lapsing.rows, item)
			}
		}
		if i < most {
			table.Add(page.Cell{Text: item.text("name"), Detail: seatsOf(item)}, page.Cell{Text: page.Day(item.text("ends_on"))}, then, priceOf(item))
		}
	}
	f.add(page.Part{Table: table, Note: shortenedNote(len(table.Lines), len(all))})
	if n := len(lapsing.rows); n > 0 {
		var why string
		if ending := lapsing.where("auto_renews", "0").texts("name"); len(ending) > 0 {
			why = fewNames(ending) + either(len(ending) == 1, " is", " are") + " not set to renew. "
		}
		if unsure := lapsing.where("auto_renews", "").texts("name"); len(unsure) > 0 {
			why += "We have yet to confirm whether " + fewNames(unsure) + either(len(unsure) == 1, " renews by itself. ", " renew by themselves. ")
		}
		why += either(n == 1, "Its term", "The first term") + either(len(found.lapsed) > 0, " ended on ", " ends on ") + page.Day(lapsing.first().text("ends_on")) + "."
		f.doubts = append(f.doubts, likelyRenewals(lapsing.rows, slices.Concat(answers[0].rows, answers[1].rows))...)
		f.decide(renewAgreements, "Renew or end "+counted(n, "agreement"), why, lapsing.texts("name")...)
	}
	return f
}

// likelyRenewals tells the MSP of records that start about when a lapsing one ends, though has_successor does not take them for its renewal.
func likelyRenewals(lapsing, current []row) (notes []string) {
	for _, item := range lapsing {
		next := slices.IndexFunc(current, func(other row) bool {
			return other.text("starts_on") > item.text("starts_on") && areNear(other.text("starts_on"), item.text("ends_on"))
		})
		if next >= 0 && item.has("starts_on") {
			notes = append(notes, fmt.Sprintf("Renewals asks the client to renew or end %s, but %s, from %s, may be its renewal. Check before you send the review.",
				item.text("name"), current[next].text("name"), current[next].text("starts_on")))
		}
	}
	return notes
}

// uncopied returns the contracts that no active agreement stands for. A copy ends about when its contract does, and has its name.
// A synced one may be shown under another name, and is then known by its first day and price. Each stands for one contract.
func uncopied(contracts, agreements answer) []row {
	left, copies := slices.Clone(contracts.rows), slices.Clone(agreements.rows)
	for _, isCopy := range []func(agreement, contract row) bool{
		func(a, c row) bool { return strings.EqualFold(a.text("name"), c.text("name")) },
		func(a, c row) bool {
			return a.text("source") != "manual" && a.count("has_successor") == 0 && a.text("starts_on") == c.text("starts_on") && a.number("price") == c.number("price")
		},
	} {
		left = slices.DeleteFunc(left, func(contract row) bool {
			at := slices.IndexFunc(copies, func(agreement row) bool {
				return isCopy(agreement, contract) && areNear(agreement.text("ends_on"), contract.text("ends_on"))
			})
			if at >= 0 {
				copies = slices.Delete(copies, at, at+1)
			}
			return at >= 0
		})
	}
	return left
}

// areNear reports whether two days are at most a month apart, or are both missing.
func areNear(one, other string) bool {
	first, _ := time.Parse(time.DateOnly, one)
	second, _ := time.Parse(time.DateOnly, other)
	return first.Sub(second).Abs() <= 31*24*time.Hour
}

func seatsOf(item row) string {
	if !item.has("seats") {
		return ""
	}
	return counted(item.count("seats"), "seat") + either(item.count("unused_seats") > 0, ", "+formatCount(item.count("unused_seats"))+" not in use", "")
}

func priceOf(item row) page.Cell {
	if item.number("price") == 0 {
		return page.Cell{}
	}
	periods := map[string]string{
		"weekly": "a week", "bi_weekly": "every two weeks", "monthly": "a month", "bi_monthly": "every two months", "quarterly": "a quarter",
		"semi_annual": "every six months", "annual": "a year", "annually": "a year", "one_time": "once",
	}
	period := item.text("billing_period")
	words := either(strings.HasPrefix(period, "every_"), strings.ReplaceAll(period, "_", " "), periods[period])
	return page.Cell{Text: strings.TrimSpace(page.Money(item.number("price"), item.text("currency"), false) + " " + words)}
}
