package review

import (
	"slices"
	"time"

	"scalepad-mcp/internal/report/page"
)

// changesTopic counts the changes that a client cares about. It is left out where there is no history.
// A change that was undone counts for nothing: a project that was reopened, or a device that was gone for a day.
// Nor does a device or a person that came back under a new id. It is known by its name, as history keeps no serial number of a removed device.
func changesTopic() topic {
	return topic{heading: "Since last time", write: writeChanges, isOptional: true, sql: []string{
		`WITH records AS (
			SELECT table_name, CASE WHEN table_name IN ('devices', 'contacts') THEN coalesce(lower(max(name)), record_id) ELSE record_id END AS known_as,
				sum(change = 'added') - sum(change = 'removed') AS presence,
				count(*) FILTER (WHERE table_name || ' ' || field || ' ' || after IN ` + finishedStates + `) -
				count(*) FILTER (WHERE table_name || ' ' || field || ' ' || before IN ` + finishedStates + `) AS finish
			FROM changes WHERE seen_on >= :from AND seen_on <= today() AND table_name IN ('devices', 'contacts', 'initiatives', 'tasks', 'risks')
			GROUP BY table_name, record_id),
		namesakes AS (
			SELECT table_name, sum(presence > 0) AS came, sum(presence < 0) AS went, sum(finish > 0) AS done FROM records GROUP BY table_name, known_as)
		SELECT table_name, sum(max(came - went, 0)) AS added, sum(max(went - came, 0)) AS removed, sum(min(came, went)) AS returned, sum(done) AS finished
		FROM namesakes GROUP BY table_name`,
	}}
}

const finishedStates = `('initiatives status completed', 'tasks is_done true', 'risks is_open false')`

func writeChanges(q *reportQueries, answers []answer) (f finding) {
	for _, kind := range []string{"device", "contact"} {
		if n := answers[0].where("table_name", kind+"s").sum("returned"); n > 0 {
			f.doubts = append(f.doubts, "Since last time leaves out "+counted(n, kind)+" that came back with the same name and a new id. A replacement that kept the old name looks the same.")
		}
	}
	if moved := answers[0].where("table_name", "devices", "contacts"); moved.sum("added")+moved.sum("removed") > 0 {
		f.doubts = append(f.doubts, "Since last time counts records, so a duplicate device or person that was made or deleted counts too. The table changes names them.")
	}
	var figures []page.Figure
	for _, kind := range []struct{ table, column, label string }{
		{"devices", "added", "Devices added"}, {"devices", "removed", "Devices removed"},
		{"contacts", "added", "People added"}, {"contacts", "removed", "People removed"},
		{"initiatives", "finished", "Projects completed"}, {"tasks", "finished", "Actions completed"}, {"risks", "finished", "Risks closed"},
	} {
		if n := answers[0].where("table_name", kind.table).sum(kind.column); n > 0 {
			figures = append(figures, page.Figure{Label: kind.label, Value: formatCount(n)})
		}
	}
	if len(figures) == 0 {
		return f
	}
	snapshots := answers[0].snapshots
	span := q.recordedSpan(snapshots.Days)
	f.Lead = "These are the changes that we have recorded " + span + "."
	for _, kind := range [][2]string{{"devices", "devices"}, {"contacts", "people"}, {"initiatives", "projects"}, {"tasks", "actions"}, {"risks", "risks"}} {
		if days, isTracked := snapshots.ByTable[kind[0]]; snapshots.IsBehind(kind[0]) || isTracked && q.recordedSpan(days) != span {
			f.Lead += " Our record of " + kind[1] + " is incomplete for that time."
		}
	}
	f.add(page.Part{Figures: figures})
	return f
}

// recordedSpan names the days that the changes cover. They run from the last snapshot before the period, or else the first of all, to the latest.
func (q *reportQueries) recordedSpan(snapshots []string) string {
	dayBefore := func(date time.Time) string { return date.AddDate(0, 0, -1).Format(time.DateOnly) }
	within, _ := slices.BinarySearch(snapshots, q.period.From.Format(time.DateOnly))
	first, last := snapshots[max(0, within-1)], snapshots[len(snapshots)-1]
	since := either(first == dayBefore(q.period.From), day(q.period.From), page.Day(first))
	return either(last >= dayBefore(q.today), "since "+since, "from "+since+" to "+page.Day(last))
}
