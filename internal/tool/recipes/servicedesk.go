package recipes

import (
	"scalepad-mcp/internal/query/tables"
)

func serviceDesk() []Recipe {
	return []Recipe{
		{
			Name: "attention", Table: "attention",
			Title:   "What needs attention today?",
			Words:   "morning, priorities, urgent, daily huddle, on fire, worry, alerts",
			Note:    "The rows come ranked, across all products.",
			columns: "severity, client, kind, what, since",
			rest:    "LIMIT 20",
		},
		{
			Name: "open-tickets", Table: "tickets", Needs: core,
			Title:   "Which clients have the most open tickets?",
			Words:   "backlog, unresolved, outstanding",
			columns: "client, count(*) AS open, max(age_days) AS oldest_days",
			where:   "is_open",
			rest:    "GROUP BY client ORDER BY open DESC",
		},
		{
			Name: "workload", Table: "tickets", Needs: core,
			Title:   "How many open tickets does each technician have?",
			Words:   "workload, overloaded, busiest, busy, unassigned, queue",
			Note:    "The row with no technician counts the unassigned tickets.",
			columns: "technician, count(*) AS open, count(*) FILTER (WHERE " + tables.IsUrgent() + ") AS urgent",
			where:   "is_open",
			rest:    "GROUP BY technician ORDER BY open DESC",
		},
		{
			Name: "stale-tickets", Table: "tickets", Needs: core,
			Title:   "Which tickets have been open for more than a week?",
			Words:   "stale, aging, oldest, stuck, sitting",
			columns: "client, number, summary, technician, age_days",
			where:   "is_open AND age_days > 7",
			rest:    "ORDER BY age_days DESC",
		},
		{
			Name: "missed-slas", Table: "tickets", Needs: core,
			Title:   "For whom did we miss the resolution SLA last quarter?",
			Words:   "breached, breaches, late",
			Note:    "Tickets count in the quarter in which they were opened.",
			columns: "client, count(*) AS missed, count(*) FILTER (WHERE " + tables.IsUrgent() + ") AS urgent",
			where:   "resolution_in_sla = false AND opened_at >= quarter_start(-1) AND opened_at < quarter_start(0)",
			rest:    "GROUP BY client ORDER BY missed DESC",
		},
		{
			Name: "sla-trend", Table: "tickets", Needs: core,
			Title: "How has our SLA performance changed month by month?",
			Words: "trend, improving, response, resolution, ticket volume",
			Note:  "The percentages leave out tickets that have no SLA result yet.",
			columns: `month_of(opened_at) AS month, count(*) AS tickets,
				round(100 * avg(response_in_sla), 1) AS response_percent, round(100 * avg(resolution_in_sla), 1) AS resolution_percent`,
			where: "opened_at >= quarter_start(-2)",
			rest:  "GROUP BY month ORDER BY month",
		},
		{
			Name: "ticket-categories", Table: "tickets", Needs: core,
			Title:   "What were tickets about last quarter?",
			Words:   "categories, common issues, recurring problems, types",
			columns: "category, count(*) AS tickets, round(sum(hours_worked), 1) AS hours",
			where:   "opened_at >= quarter_start(-1) AND opened_at < quarter_start(0)",
			rest:    "GROUP BY category ORDER BY tickets DESC",
		},
		{
			Name: "technician-results", Table: "tickets", Needs: core,
			Title:   "How many tickets did each technician close last quarter, and how fast?",
			Words:   "closed, resolved, productivity, performance, leaderboard, time to resolve",
			Note:    "Cancelled tickets do not count.",
			columns: "technician, count(*) AS closed, round(avg(hours_to_resolve), 1) AS hours_to_resolve",
			where:   "closed_at >= quarter_start(-1) AND closed_at < quarter_start(0) AND status IS NOT 'cancelled'",
			rest:    "GROUP BY technician ORDER BY closed DESC",
		},
	}
}
