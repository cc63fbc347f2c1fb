package brief

import (
	"strings"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
)

// topics returns the sections. Where a brief must be cut, the last go first.
func topics() []topic {
	return []topic{
		devices(), tickets(), backups(), compliance(), risks(), roadmap(), actionItems(),
		renewals("agreements", catalog.LifecycleManager, "agreement_id", "billing_period", capitalised("cycle", ""), addSubunits),
		quotes(),
		renewals("contracts", catalog.Core, "contract_id", "upper(billing_period)"),
		inventory(),
	}
}

func figuresOf(sql string, adjust ...func(item)) part { return part{figures, "", sql, adjust} }

func listOf(name, sql string, adjust ...func(item)) part { return part{listing, name, sql, adjust} }

func tallyOf(name, label, from string, adjust ...func(item)) part {
	return part{tally, name, "SELECT " + label + " AS label, count(*) AS count FROM " + from + " GROUP BY 1", adjust}
}

// devices leaves out what the MSP has hidden from the client's reports, and says how many that is.
func devices() topic {
	const shown = "devices WHERE " + tables.IsShown
	isOld, endsSoon := tables.IsOld(), tables.WarrantyEndsSoon()
	return topic{name: "devices", product: catalog.LifecycleManager, records: "SELECT count(*) FROM devices WHERE matched_by <> 'none'",
		secondary: catalog.Core, withoutSecondary: "these are Lifecycle Manager's own devices and ids", parts: []part{
			figuresOf("SELECT count(*) FILTER (WHERE " + tables.IsShown + ") AS total, nullif(count(*) FILTER (WHERE hidden), 0) AS hidden_left_out FROM devices"),
			tallyOf("by_age", `CASE WHEN `+isOld+` THEN '5_years_or_more' WHEN age_years >= 3 THEN '3_to_5_years'
			WHEN age_years IS NULL THEN 'no_date' ELSE 'under_3_years' END`, shown),
			tallyOf("by_warranty", "CASE WHEN "+endsSoon+" THEN 'ends_within_90_days' WHEN warranty = 'unknown' THEN 'no_date' ELSE warranty END", shown),
			listOf("oldest", "SELECT device_id AS id, name, type, purchased_on AS purchased FROM "+shown+" AND "+isOld+" ORDER BY purchased_on, name", capitalised("type", "")),
			listOf("warranties_ending", "SELECT device_id AS id, name, type, warranty_ends_on AS expires FROM "+shown+" AND "+endsSoon+" ORDER BY warranty_ends_on, name",
				capitalised("type", "")),
		}}
}

func inventory() topic {
	return topic{name: "inventory", product: catalog.Core, parts: []part{
		figuresOf("SELECT count(*) AS total FROM devices"),
		tallyOf("by_type", "upper(type)", "devices"),
		tallyOf("by_operating_system", "os", "devices"),
		tallyOf("by_antivirus", "upper(antivirus)", "devices"),
	}}
}

func tickets() topic {
	// Each statement about the period names both periods, so that they share one read.
	const both = " FROM tickets WHERE opened_at BETWEEN :previous_from AND :to"
	service := func(prefix, when string) string {
		var columns strings.Builder
		columns.WriteString(`count(*) FILTER (WHERE ` + when + `) AS "` + prefix + `opened_in_period",
			round(sum(hours_worked) FILTER (WHERE ` + when + `)) AS "` + prefix + `hours_worked_on_those",
			nullif(count(*) FILTER (WHERE ` + when + ` AND hours_worked IS NULL), 0) AS "` + prefix + `of_those_without_hours"`)
		for _, sla := range []string{"response", "resolution"} {
			count := func(result, field string) string {
				return `count(*) FILTER (WHERE ` + when + ` AND ` + sla + `_in_sla IS ` + result + `) AS "` + prefix + sla + `_sla.` + field + `"`
			}
			columns.WriteString(", " + count("true", "met") + ", " + count("false", "missed") + ", " + count("NULL", "not_reported"))
		}
		return columns.String()
	}
	return topic{name: "tickets", product: catalog.Core, parts: []part{
		figuresOf("SELECT " + service("", "opened_at >= :from") + ", " + service("previous_period.", "opened_at < :from") + both),
		{shape: tally, name: "by_category", sql: "SELECT upper(category) AS label, count(*) FILTER (WHERE opened_at >= :from) AS count" + both + " GROUP BY 1"},
		figuresOf("SELECT count(*) AS open_now FROM tickets WHERE is_open"),
		figuresOf("SELECT nullif(count(*) FILTER (WHERE is_open IS NULL), 0) AS not_known_if_open_in_both_periods" + both),
		listOf("oldest_open", "SELECT ticket_id AS id, summary, upper(status) AS status, date(opened_at) AS opened FROM tickets WHERE is_open ORDER BY opened_at"),
	}}
}

func backups() topic {
	const verdict = "replace(verdict, '_no_results', '_-_no_results')"
	history := func(prefix, when string) string {
		return `count(*) FILTER (WHERE ` + when + `) AS "` + prefix + `days_of_period_with_history",
			round(100.0 * sum(good_jobs) FILTER (WHERE ` + when + `) / sum(` + tables.BackupRuns + `) FILTER (WHERE ` + when + `), 1)
			AS "` + prefix + `in_compliance_percent_over_those"`
	}
	return topic{name: "backups", product: catalog.BackupRadar, records: "SELECT count(*) FROM backups",
		secondary: catalog.Core, withoutSecondary: "jobs are not matched to devices", parts: []part{
			figuresOf("SELECT count(*) AS jobs, sum(matched_by = 'none') AS jobs_matched_to_no_device FROM backups"),
			tallyOf("jobs_by_latest_status", verdict, "backups", capitalised("label", " ")),
			listOf("not_in_compliance", "SELECT device_id, device, job, "+verdict+` AS status, date(last_result_at) AS last_result
			FROM backups WHERE backups.status = 'failing' ORDER BY last_result_at NULLS FIRST, job`, capitalised("status", " ")),
			figuresOf("SELECT " + history("", "backed_up_on >= :from") + ", " + history("previous_period.", "backed_up_on < :from") +
				" FROM backup_days WHERE backed_up_on BETWEEN :previous_from AND :to"),
		}}
}

const inControlMap = "SELECT count(*) FROM compliance"

func compliance() topic {
	return topic{name: "compliance", product: catalog.ControlMap, records: inControlMap, parts: []part{
		figuresOf(`SELECT score, rating AS label, change_90_days AS trend_90_days,
			controls_percent AS controls_implemented_percent, evidence_percent AS evidence_complete_percent FROM compliance`),
		figuresOf("SELECT count(*) FILTER (WHERE is_overdue) AS actions_overdue, nullif(count(*) FILTER (WHERE is_overdue IS NULL), 0) AS not_known_if_overdue FROM compliance_actions"),
		tallyOf("actions_by_status", "status", "compliance_actions", capitalised("label", " ")),
		listOf("overdue", "SELECT CAST(action_id AS INTEGER) AS id, code, title AS name, due_on AS due FROM compliance_actions WHERE is_overdue ORDER BY due_on, code"),
	}}
}

func risks() topic {
	return topic{name: "risks", product: catalog.ControlMap, records: inControlMap, parts: []part{
		figuresOf("SELECT risk_level AS level FROM compliance", capitalised("level", " ")),
		figuresOf("SELECT count(*) AS total, count(*) FILTER (WHERE is_open) AS open, nullif(count(*) FILTER (WHERE is_open IS NULL), 0) AS not_known_if_open FROM risks"),
		tallyOf("open_by_level", "level", "risks WHERE is_open", capitalised("label", " ")),
		listOf("top", "SELECT CAST(risk_id AS INTEGER) AS id, code, name, level, score, status FROM risks WHERE is_open IS NOT false ORDER BY score DESC, code",
			capitalised("level", " "), capitalised("status", " ")),
	}}
}

func roadmap() topic {
	const count = "SELECT count(*) AS initiatives FROM initiatives"
	return topic{name: "roadmap", product: catalog.LifecycleManager, records: count, parts: []part{
		figuresOf(count),
		tallyOf("by_status", "status", "initiatives", capitalised("label", "")),
		listOf("live", `SELECT initiative_id AS id, name, status, priority, device_count AS devices, fiscal_quarter
			FROM initiatives WHERE is_live IS NOT false ORDER BY fiscal_quarter NULLS LAST, name`, capitalised("status", ""), capitalised("priority", "")),
	}}
}

func actionItems() topic {
	return topic{name: "action_items", product: catalog.LifecycleManager, records: "SELECT count(*) FROM tasks", parts: []part{
		figuresOf(`SELECT count(*) FILTER (WHERE is_done IS NOT true) AS open, count(*) FILTER (WHERE is_overdue) AS overdue,
			count(*) FILTER (WHERE is_done AND done_at BETWEEN :from AND :to) AS completed_in_period,
			count(*) FILTER (WHERE is_done AND done_at BETWEEN :previous_from AND :previous_to) AS "previous_period.completed_in_period" FROM tasks`),
		listOf("due_first", "SELECT task_id AS id, title, due_on AS due FROM tasks WHERE is_done IS NOT true ORDER BY due_on NULLS LAST, title"),
	}}
}

// renewals is named after its table. Contracts are the PSA's side of the agreements, and are there without Lifecycle Manager too.
func renewals(table string, product catalog.Domain, key, cycle string, adjust ...func(item)) topic {
	endsSoon := tables.EndsWithin(tables.RenewalOutlookDays)
	return topic{name: table, product: product, records: "SELECT count(*) FROM " + table, parts: []part{
		figuresOf(`SELECT count(*) AS active, count(*) FILTER (WHERE ends_on IS NULL) AS no_end_date,
			count(*) FILTER (WHERE ` + endsSoon + `) AS ending_within_180_days FROM ` + table + ` WHERE is_active`),
		figuresOf(`SELECT count(*) FILTER (WHERE status = 'active' AND ends_on < today()) AS past_end_date,
			nullif(count(*) FILTER (WHERE is_active IS NULL), 0) AS not_known_if_active FROM ` + table),
		listOf("ending", "SELECT "+key+" AS id, name, ends_on AS ends, auto_renews AS auto_renew, has_successor, "+cycle+" AS cycle, price, currency FROM "+table+
			" WHERE is_active AND "+endsSoon+" ORDER BY ends_on, name", adjust...),
	}}
}

func quotes() topic {
	const stage = "replace(stage_detail, '_', '-')"
	decimal := func(column string) string { // as Quoter writes amounts
		return "CASE WHEN " + column + " IS NOT NULL THEN printf('%.2f', " + column + ") END"
	}
	return topic{
		name: "quotes", product: catalog.Quoter, records: "SELECT count(*) FROM quotes",
		secondary: catalog.LifecycleManager, withoutSecondary: "quotes are matched by the client's name alone, and some may be missing",
		ifNone: "No quote is linked to this client or bears its name. Quoter shares no client id, so there may be quotes under another spelling.",
		parts: []part{
			figuresOf(`SELECT CASE WHEN count(*) FILTER (WHERE matched_by = 'name') > 0 THEN 'client name' ELSE 'id' END AS matched_by, count(*) AS total,
				count(*) FILTER (WHERE created_at BETWEEN :from AND :to) AS created_in_period,
				count(*) FILTER (WHERE won_at BETWEEN :from AND :to) AS won_in_period,
				count(*) FILTER (WHERE created_at BETWEEN :previous_from AND :previous_to) AS "previous_period.created_in_period",
				count(*) FILTER (WHERE won_at BETWEEN :previous_from AND :previous_to) AS "previous_period.won_in_period" FROM quotes`),
			tallyOf("by_stage", stage, "quotes"),
			listOf("newest", "SELECT quote_id AS id, name, "+stage+` AS stage, date(created_at) AS created,
				`+decimal("one_time_total")+` AS one_time, `+decimal("monthly_total")+` AS monthly,
				`+decimal("nullif(quarterly_total, 0)")+` AS quarterly, `+decimal("nullif(semi_annual_total, 0)")+` AS semi_annual,
				`+decimal("nullif(annual_total, 0)")+` AS annual, currency FROM quotes ORDER BY created_at DESC`),
		},
	}
}
