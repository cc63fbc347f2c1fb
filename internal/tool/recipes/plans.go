package recipes

func plans() []Recipe {
	return []Recipe{
		{
			Name: "reviews-due", Table: "clients", Needs: core | lifecycle,
			Title:   "Which customers have had no meeting for 90 days, and have none planned?",
			Words:   "QBR overdue, due, drifting, neglected, churn",
			columns: "client, account_owner, last_meeting_on",
			where: `lifecycle = 'customer' AND next_meeting_on IS NULL
				AND (last_meeting_on IS NULL OR last_meeting_on < date(today(), '-90 days'))`,
			rest: "ORDER BY last_meeting_on NULLS FIRST",
		},
		{
			Name: "meetings-ahead", Table: "meetings", Needs: lifecycle,
			Title:   "Which client meetings are in the next 30 days?",
			Words:   "upcoming QBRs, calendar, scheduled",
			columns: "client, title, starts_at, owner",
			where:   "starts_at BETWEEN today() AND date(today(), '+30 days')",
			rest:    "ORDER BY starts_at",
		},
		{
			Name: "overdue-actions", Table: "tasks", Needs: lifecycle,
			Title:   "Which clients are waiting on overdue action items?",
			Words:   "late tasks, promised, follow-ups",
			Note:    "What is due today is not yet overdue.",
			columns: "client, count(*) AS overdue, count(*) FILTER (WHERE assignees IS NULL) AS unassigned, min(due_on) AS first_due",
			where:   "is_overdue",
			rest:    "GROUP BY client ORDER BY overdue DESC",
		},
		{
			Name: "roadmap-budget", Table: "initiatives", Needs: lifecycle,
			Title:   "What is the roadmap worth in each quarter?",
			Words:   "projects, initiatives, budget, forecast, planned",
			Note:    "A project counts in the calendar quarter in which it starts.",
			columns: "quarter, count(*) AS initiatives, sum(one_time_budget) AS one_time, sum(monthly_budget) AS monthly, currency",
			where:   "is_live",
			rest:    "GROUP BY quarter, currency ORDER BY quarter",
		},
		{
			Name: "unquoted-projects", Table: "initiatives", Needs: lifecycle,
			Title:   "Which approved projects have no quote yet?",
			Words:   "initiatives, unquoted",
			columns: "client, name, one_time_budget, currency",
			where:   "status = 'approved' AND NOT has_quote",
			rest:    "ORDER BY client",
		},
		{
			Name: "goals-at-risk", Table: "goals", Needs: lifecycle,
			Title:   "Which clients' goals are at risk or off track?",
			Words:   "behind, slipping",
			columns: "client, title, status",
			where:   "status IN ('at_risk', 'off_track')",
			rest:    "ORDER BY client",
		},
	}
}
