package review

import (
	"scalepad-mcp/internal/report/page"
)

// changesTopic counts the changes that a client cares about. It is left out where there is no history.
func changesTopic() topic {
	return topic{heading: "Since last time", write: writeChanges, isOptional: true, sql: []string{
		`SELECT table_name || ' ' || coalesce(field || ' ' || after, change) AS what, count(DISTINCT record_id) AS records
		FROM changes WHERE seen_on >= :from AND seen_on <= today() AND table_name IN ('devices', 'contacts', 'initiatives', 'tasks', 'risks') GROUP BY what`,
	}}
}

func writeChanges(q *reportQueries, answers []answer) (f finding) {
	var figures []page.Figure
	for _, kind := range [][2]string{
		{"devices added", "Devices added"}, {"devices removed", "Devices removed"},
		{"contacts added", "People added"}, {"contacts removed", "People removed"},
		{"initiatives status completed", "Projects completed"}, {"tasks is_done true", "Actions completed"}, {"risks is_open false", "Risks closed"},
	} {
		if n := answers[0].where("what", kind[0]).sum("records"); n > 0 {
			figures = append(figures, page.Figure{Label: kind[1], Value: formatCount(n)})
		}
	}
	if len(figures) > 0 {
		f.Lead = "These are the changes that we have recorded since " + day(q.period.From) + "."
		f.add(page.Part{Figures: figures})
	}
	return f
}
