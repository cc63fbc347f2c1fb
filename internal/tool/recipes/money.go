package recipes

import (
	"fmt"

	"scalepad-mcp/internal/query/tables"
)

func money() []Recipe {
	return []Recipe{
		{
			Name: "recurring-revenue", Table: "contracts", Needs: core,
			Title:   "What is our monthly recurring revenue?",
			Words:   "MRR, ARR, total, income",
			columns: "currency, sum(monthly_revenue) AS monthly_revenue, count(*) AS contracts",
			where:   "is_active",
			rest:    "GROUP BY currency",
		},
		{
			Name: "margin", Table: "contracts", Needs: core,
			Title: "Which clients have the lowest margin?",
			Words: "profitable, profitability, profit, losing money",
			Note:  "Monthly, from the PSA's contracts, and before labour.",
			columns: `client, sum(monthly_revenue) AS revenue, sum(monthly_margin) AS margin, currency,
				round(100 * sum(monthly_margin) / sum(monthly_revenue) FILTER (WHERE monthly_margin IS NOT NULL), 1) AS percent`,
			where: "is_active",
			rest:  "GROUP BY client, currency ORDER BY percent",
		},
		{
			Name: "revenue-per-hour", Table: "clients", Needs: core,
			Title:   "Which clients pay least for each hour that we work?",
			Words:   "effective hourly rate, noisy, underpriced, effort, unprofitable",
			Note:    "Three months of revenue, over the hours on the tickets of the last 90 days.",
			columns: "client, monthly_revenue, hours_90_days, round(3 * monthly_revenue / hours_90_days) AS per_hour, currency",
			where:   "hours_90_days > 0 AND monthly_revenue > 0",
			rest:    "ORDER BY currency, per_hour",
		},
		{
			Name: "contracts-ending", Table: "contracts", Needs: core,
			Title:   fmt.Sprintf("Which contracts end in the next %d days?", tables.RenewalDays),
			Words:   "renewals, expiring, revenue at risk",
			columns: "client, name, ends_on, auto_renews, has_successor, monthly_revenue, currency",
			where:   "is_active AND " + tables.EndsWithin(tables.RenewalDays),
			rest:    "ORDER BY ends_on",
		},
		{
			Name: "renewals", Table: "agreements", Needs: lifecycle,
			Title:   fmt.Sprintf("Which agreements end in the next %d days, other vendors' included?", tables.RenewalDays),
			Words:   "third party renewals",
			columns: "client, name, ends_on, auto_renews, has_successor, is_third_party, monthly_price, currency",
			where:   "is_active AND " + tables.EndsWithin(tables.RenewalDays),
			rest:    "ORDER BY ends_on",
		},
		{
			Name: "unused-seats", Table: "licenses", Needs: lifecycle,
			Title:   "Who pays for Microsoft 365 seats that nobody uses?",
			Words:   "unused, unassigned, wasted licences, licenses, savings",
			Note:    "Every paid SaaS product counts. ScalePad holds no prices of licences.",
			columns: "client, sum(unused_seats) AS unused",
			where:   "unused_seats > 0",
			rest:    "GROUP BY client ORDER BY unused DESC",
		},
		{
			Name: "pipeline", Table: "quotes", Needs: quoter,
			Title:   "What is in the sales pipeline?",
			Words:   "open quotes, value, outstanding, forecast",
			columns: "stage, count(*) AS quotes, sum(one_time_total) AS one_time, sum(monthly_total) AS monthly, currency",
			where:   "is_open",
			rest:    "GROUP BY stage, currency",
		},
		{
			Name: "win-rate", Table: "quotes", Needs: quoter,
			Title:   "What share of our quotes do we win?",
			Words:   "win rate, won, lost, close rate, conversion",
			Note:    "By the quarter in which a quote was made. An expired quote counts as not won.",
			columns: "quarter_of(created_at) AS quarter, count(*) AS decided, round(100 * avg(is_won), 1) AS won_percent",
			where:   "NOT is_open",
			rest:    "GROUP BY quarter ORDER BY quarter",
		},
		{
			Name: "quotes-expiring", Table: "quotes", Needs: quoter,
			Title:   "Which open quotes expire in the next 14 days?",
			Words:   "chase, follow up, expiring",
			columns: "client, name, expires_on, one_time_total, monthly_total, currency",
			where:   "is_open AND expires_on BETWEEN today() AND date(today(), '+14 days')",
			rest:    "ORDER BY expires_on",
		},
	}
}
