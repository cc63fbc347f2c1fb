package recipes

import "scalepad-mcp/internal/insight"

const hasSeriousRisks = `risk_summary_risk_breakdown_severe > 0 OR risk_summary_risk_breakdown_high > 0`

// Risks finds the clients where serious risks meet late work.
func Risks() Recipe {
	return Recipe{
		Name:  "risks",
		Title: "Which clients have high or severe risks, and overdue actions?",
		Note: "ControlMap documents no statuses, so an action counts as open unless it is Completed, Closed or Not Applicable. " +
			"`undated` counts open actions that have no planned date.",
		Query: query(`
SELECT r.client_name AS client, risk_summary_risk_breakdown_severe AS severe, risk_summary_risk_breakdown_high AS high,
  count(*) FILTER (WHERE date(a.planned_completion_date) < date('now')) AS overdue,
  sum(date(a.planned_completion_date) IS NULL) AS undated, min(date(a.planned_completion_date)) AS first_due
FROM risks r JOIN actions a USING (client_id)
WHERE lower(coalesce(a.status, '')) NOT IN ('completed', 'closed', 'not applicable')
GROUP BY r.client_id HAVING overdue > 0 ORDER BY severe DESC, high DESC, client`,
			source("risks", "scalepad_cm_risks_list_summaries", nil),
			insight.Source{Name: "actions", Tool: "scalepad_cm_action_items_search", ForEach: `
SELECT client_id FROM risks
WHERE ` + hasSeriousRisks}),
	}
}

// Compliance ranks the clients that ControlMap has.
func Compliance() Recipe {
	return Recipe{
		Name:  "compliance",
		Title: "How compliant is each client, and which way is it moving?",
		Note:  "The lowest score comes first. A client that is not listed is not in ControlMap, which says nothing of its compliance.",
		Query: query(`
SELECT client_name AS client, compliance_score_overall_score AS score, compliance_score_trend_last_90_days AS trend_90_days,
  risk_score_risk_level AS risk_level, work_progress_controls_implementation_percentage AS controls_percent
FROM health ORDER BY score, client`,
			insight.Source{Name: "health", Tool: "scalepad_cm_health_list", Arguments: map[string]any{"fields": "compliance_score,risk_score,work_progress"}}),
	}
}
