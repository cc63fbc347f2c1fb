package review

import (
	"fmt"
	"math"
	"slices"
	"time"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/page"
)

func backupsTopic() topic {
	return topic{heading: "Backups", write: writeBackups, sql: []string{
		`SELECT month_of(backed_up_on) AS month, backed_up_on >= :from AS is_current, sum(good_jobs) AS good, sum(` + tables.BackupRuns + `) AS runs,
			min(backed_up_on) AS first_day FROM backup_days WHERE backed_up_on >= :earlier AND backed_up_on <= :to GROUP BY month, is_current ORDER BY first_day`,
		`SELECT name, ` + tables.IsServer() + ` AS is_server, backup, last_good_backup_on FROM devices
		WHERE ` + tables.IsServer() + ` OR backup = 'failing' ORDER BY is_server DESC, backup, name`,
		// No device's row shows a job that matches none, such as one of Microsoft 365, or that fails beside a better one.
		`SELECT coalesce(device || ' (' || job || ')', device, job, 'A job with no name') AS name, status AS backup, last_good_on AS last_good_backup_on
		FROM backups WHERE status = 'failing' AND (device_id IS NULL OR device_id IN (SELECT device_id FROM devices WHERE backup <> 'failing')) ORDER BY 1`,
	}}
}

func writeBackups(q *reportQueries, answers []answer) (f finding) {
	trend, devices := answers[0], answer{rows: slices.Concat(answers[1].rows, answers[2].rows)}
	f.doubts = answers[1].notes
	servers := devices.where("is_server", "1")
	judged, safe := len(servers.where("backup", "protected", "failing", "none").rows), len(servers.where("backup", "protected").rows)
	failing, unprotected := devices.where("backup", "failing"), devices.where("backup", "none")
	f.hasUnknowns = judged < len(servers.rows)
	if trend.sum("runs")+judged+len(failing.rows) == 0 {
		return f
	}

	var figures []page.Figure
	switch judged {
	case 0:
		f.Lead = "This is how your backup jobs have run."
	case 1:
		f.Lead = either(safe == 1, "The server that we checked has a working backup.", "The server that we checked has no working backup.")
	default:
		f.Lead = fmt.Sprintf("%s servers that we checked %s a working backup.", either(safe == judged, "All "+formatCount(safe), formatCount(safe)+" of the "+formatCount(judged)), either(safe == 1, "has", "have"))
	}
	unsure := len(servers.rows) - judged
	if judged > 0 {
		figures = append(figures, withUnknown(page.Figure{
			Label: "Servers backed up", Value: outOf(safe, judged), Tone: either(safe == judged, page.Good, page.Bad),
			Note: either(safe == judged, either(unsure+len(failing.rows) == 0, "All working", ""), formatCount(judged-safe)+either(judged-safe == 1, " needs", " need")+" attention"),
		}, unsure, "not known for %s more"))
	}
	if unsure > 0 {
		f.Lead += fmt.Sprintf(" For %s we have no result yet.", counted(unsure, either(judged > 0, "other server", "server")))
	}
	if n := len(failing.rows) - len(servers.where("backup", "failing").rows); n > 0 {
		f.Lead += " " + counted(n, either(len(servers.rows) > 0, "other backup", "backup")) + either(n == 1, " is", " are") + " failing."
	}
	precise := func(value float64) string { return page.Percent(value, 1) }
	if runs := trend.current().sum("runs"); runs > 0 {
		figures = append(figures, q.rateFigure("Backups that succeeded", trend, "good", "runs", precise),
			page.Figure{Label: "Backups checked", Value: formatCount(runs), Note: "In this " + q.periodName()})
	}
	if len(figures) > 0 {
		f.headline = &figures[0]
		f.add(page.Part{Figures: figures})
	}
	if trend.sum("runs") > 0 {
		first := trend.first().text("first_day")
		f.add(page.Part{
			Title: "Backups that succeeded", Half: true, Line: q.rateLine(trend, "good", "runs", precise),
			Note: either(first > q.period.Previous().From.Format(time.DateOnly), "Our records begin on "+page.Day(first)+".", ""),
		})
	}

	if exposed := devices.where("backup", "failing", "none"); len(exposed.rows) > 0 {
		f.add(exposedDevices(exposed))
	}
	if n := len(unprotected.rows); n > 0 {
		f.decide(protectData, "Decide whether to back up "+counted(n, "server"),
			fmt.Sprintf("%s %s no backup that we can see. Data that is kept only there would be lost in a failure.", fewNames(unprotected.texts("name")), either(n == 1, "has", "have")), unprotected.texts("name")...)
	}
	if n := len(failing.rows); n > 0 {
		f.decide(protectData, "Agree on a fix for "+counted(n, "failing backup"), "Recent work on "+fewNames(failing.texts("name"))+" may not be recoverable until this is put right.", failing.texts("name")...)
	}
	return f
}

func exposedDevices(exposed answer) page.Part {
	const most = 5 // as tall as the chart beside it
	table := &page.Table{Headings: headings("Device or service", "Backup", "#Last good copy")}
	for _, device := range exposed.rows[:min(len(exposed.rows), most)] {
		state := either(device.text("backup") == "none", page.Cell{Text: "None", Tone: page.Warn}, page.Cell{Text: "Failing", Tone: page.Bad})
		table.Add(page.Cell{Text: device.text("name")}, state, page.Cell{Text: either(device.has("last_good_backup_on"), page.Day(device.text("last_good_backup_on")), noValue)})
	}
	return page.Part{Title: "Needs attention", Half: true, Table: table, Note: shortenedNote(len(table.Lines), len(exposed.rows))}
}

func securityTopic() topic {
	const isComputer = "type IN ('workstation', 'server', 'virtual')"
	return topic{heading: "Everyday security", write: writeSecurity, sql: []string{
		`SELECT sum(antivirus = 'running') AS running, sum(antivirus = 'disabled') AS disabled, sum(os_supported) AS supported, count(os_supported) AS systems,
			sum(antivirus = 'unknown' OR antivirus IS NULL AND ` + isComputer + `) AS unknown_antivirus,
			sum(antivirus = 'running' AND antivirus_definitions = 'out_of_date') AS outdated,
			sum(os_supported IS NULL AND ` + isComputer + `) AS unknown_systems FROM devices`,
		`SELECT count(has_mfa) AS people, sum(has_mfa IS NULL) AS unknown, sum(has_mfa) AS with_mfa, sum(is_open_admin) AS open_admins, sum(is_nameless) AS nameless
		FROM (SELECT min(has_mfa) AS has_mfa, max(is_admin AND NOT has_mfa) AS is_open_admin, max(coalesce(contact_id, email) IS NULL) AS is_nameless
			FROM saas_users GROUP BY coalesce(contact_id, email, seat_id))`,
	}}
}

func writeSecurity(_ *reportQueries, answers []answer) (f finding) {
	devices, people := answers[0].first(), answers[1].first()
	var figures []page.Figure
	var gaps []string
	check := func(label string, good, of, unknown int, noun, lack string) {
		f.hasUnknowns = f.hasUnknowns || unknown > 0
		if of == 0 {
			return
		}
		figure := page.Figure{Label: label, Value: percent(rate(good, of)), Note: formatCount(good) + " of " + counted(of, noun), Tone: either(good == of, page.Good, "")}
		figures = append(figures, withUnknown(figure, unknown, "not known for %s more"))
		if good < of {
			gaps = append(gaps, counted(of-good, noun)+either(of-good == 1, " has ", " have ")+lack)
		}
	}
	check("Two-step sign-in", people.count("with_mfa"), people.count("people"), people.count("unknown"), "user", "only a password to sign in with")
	check("Antivirus running", devices.count("running"), devices.count("running")+devices.count("disabled"), devices.count("unknown_antivirus"), "device", "antivirus switched off")
	if n := devices.count("outdated"); n > 0 {
		gaps = append(gaps, counted(n, "device")+either(n == 1, " has", " have")+" antivirus that is out of date")
	}
	check("Supported software", devices.count("supported"), devices.count("systems"), devices.count("unknown_systems"), "device", "a system that no longer gets security fixes")
	if len(figures) == 0 {
		return f
	}
	switch {
	case len(gaps) > 0:
		f.Lead = joined(gaps) + "."
	case f.hasUnknowns:
		f.Lead = "We found no gaps, but some users or devices could not be checked."
	default:
		f.Lead = "The safeguards that we check are all in place."
	}
	f.headline = &figures[0]
	f.add(page.Part{Figures: figures})
	if n := people.count("nameless"); n > 1 {
		f.doubts = []string{"Everyday security counts " + counted(n, "seat") + " with no contact or email as a user each, though one person may hold several."}
	}

	if n := people.count("open_admins"); n > 0 {
		f.decide(secureAdmins, "Require two-step sign-in for "+counted(n, "administrator"), "One stolen password is enough to take over an account that controls your cloud services.")
	}
	if n := devices.count("disabled"); n > 0 {
		f.decide(restoreAntivirus, "Agree to switch antivirus on for "+counted(n, "device"), "Without it, harmful software can run unnoticed.")
	}
	if n := devices.count("systems") - devices.count("supported"); n > 0 {
		f.decide(upgradeSystems, "Upgrade or retire "+counted(n, "device")+" with unsupported software", "The maker no longer fixes security flaws in "+either(n == 1, "its", "their")+" operating system.")
	}
	return f
}

func complianceTopic() topic {
	return topic{heading: "Compliance and risk", write: writeCompliance, sql: []string{
		`SELECT score, change_90_days, frameworks, controls_percent, evidence_percent FROM compliance`,
		`SELECT name, level, treatment IS 'accept' AS is_accepted FROM risks WHERE is_open ORDER BY score DESC, name`,
	}}
}

func writeCompliance(_ *reportQueries, answers []answer) (f finding) {
	health, risks := answers[0].first(), answers[1]
	f.doubts = answers[0].notes
	if health == nil {
		return f
	}
	var figures []page.Figure
	for _, next := range [][2]string{{"score", "Compliance score"}, {"controls_percent", "Safeguards in place"}, {"evidence_percent", "Evidence collected"}} {
		if health.has(next[0]) {
			figures = append(figures, page.Figure{Label: next[1], Value: percent(health.number(next[0]))})
		}
	}
	f.Lead = "Your compliance has not been scored yet."
	if health.has("score") {
		f.headline = &figures[0]
		f.Lead = "Your compliance score is " + figures[0].Value + either(health.text("frameworks") != "", ", measured against "+health.text("frameworks")+".", ".")
		if change := int(math.Round(health.number("change_90_days"))); change != 0 {
			figures[0].Note, figures[0].Tone = either(change > 0, "Up ", "Down ")+counted(max(change, -change), "point")+" in 90 days", either(change > 0, page.Good, page.Warn)
		}
	}
	if len(figures) > 0 {
		f.add(page.Part{Figures: figures})
	}
	if len(risks.rows) == 0 {
		f.Lead += either(risks.isCovered, " We have no open risks on record.", "")
		return f
	}
	f.Lead += fmt.Sprintf(" %s %s open.", counted(len(risks.rows), "risk"), either(len(risks.rows) == 1, "is", "are"))

	const most = 5
	tones := map[string]page.Tone{"severe": page.Bad, "high": page.Warn, "medium": page.Muted, "low": page.Good}
	table, unrated := &page.Table{Headings: headings("Risk", "Level")}, len(risks.rows)
	severe := risks.where("level", tables.SevereLevels()...)
	var levels page.Shares
	for _, level := range []string{"severe", "high", "medium", "low"} {
		found := either(level == "severe", severe, risks.where("level", level)).rows
		levels, unrated = append(levels, page.Share{Label: page.Words(level), Count: len(found), Tone: tones[level]}), unrated-len(found)
		for _, risk := range found[:min(len(found), most-len(table.Lines))] {
			table.Add(page.Cell{Text: risk.text("name"), Detail: either(risk.count("is_accepted") == 1, "Accepted", "")}, page.Cell{Text: page.Words(level), Tone: tones[level]})
		}
	}
	if len(table.Lines) > 0 {
		f.add(page.Part{Title: "Open risks", Half: true, Shares: levels, Note: either(unrated > 0, "Leaves out "+counted(unrated, "risk")+" with no rating on this scale.", "")},
			page.Part{Title: "The most serious", Half: true, Table: table})
	}
	if severe := severe.where("is_accepted", "0").texts("name"); len(severe) > 0 {
		f.decide(handleRisks, "Decide how to handle "+counted(len(severe), "severe risk"), "You can reduce, insure against or accept "+either(len(severe) == 1, "this risk: ", "these risks: ")+fewNames(severe)+".", severe...)
	}
	return f
}
