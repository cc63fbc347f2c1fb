package query

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// previewRows is how many rows are shown of an answer that is too large.
const previewRows = 20

// maxNamedClients is how many of the clients in a gap are named.
const maxNamedClients = 5

type answer struct {
	Columns   []string          `json:"columns"`
	Rows      []json.RawMessage `json:"rows"`
	Complete  bool              `json:"complete"`
	TotalRows int               `json:"total_rows,omitzero"`
	LeftOut   string            `json:"left_out,omitempty"`
	Basis
}

// Basis is what a result says about the data behind it.
type Basis struct {
	NotCovered []string       `json:"not_covered,omitempty"`
	Notes      []string       `json:"notes,omitempty"`
	Zone       string         `json:"time_zone,omitempty"`
	AgeSeconds int            `json:"age_seconds,omitzero"`
	Sources    []sourceReport `json:"sources,omitempty"`
}

// sourceReport lets the reader judge the data behind an answer.
type sourceReport struct {
	Name       string            `json:"name"`
	Rows       int               `json:"rows"`
	AgeSeconds int               `json:"age_seconds"`
	Repeats    int               `json:"repeats_dropped,omitzero"`
	Nulls      map[string]int    `json:"nulls,omitempty"`
	Remarks    map[string]string `json:"remarks,omitempty"`
	LeftOut    string            `json:"left_out,omitempty"`
	call.Notes
}

// Basis turns the result's coverage into the fields and sentences that the caller sees.
func (r *Result) Basis() Basis {
	basis := Basis{AgeSeconds: int(r.Age.Seconds())}
	for _, note := range r.Notes {
		basis.Notes = appendNew(basis.Notes, note)
	}
	for _, gap := range r.Gaps {
		basis.NotCovered = appendNew(basis.NotCovered, GapText(gap))
	}
	if r.Zone != nil {
		basis.Zone = dates.ZoneName(r.Zone)
	}
	for _, src := range r.sources {
		// The nulls in the columns that a later source's for_each reads count too.
		nulls := map[string]int{}
		maps.Copy(nulls, r.raw.Nulls[src.Name])
		for _, later := range r.sources {
			maps.Copy(nulls, later.forEachResult.Nulls[src.Name])
		}
		basis.Sources = append(basis.Sources, src.report(nulls))
	}
	return basis
}

func appendNew(sentences []string, next string) []string {
	if slices.Contains(sentences, next) {
		return sentences
	}
	return append(sentences, next)
}

// GapText says in a sentence what could not be covered, and what that does to the answer.
func GapText(gap tables.Gap) string {
	effect := gap.Table + " may lack rows"
	if len(gap.Columns) > 0 {
		effect = gap.Table + "." + strings.Join(gap.Columns, ", ") + ": null or unknown"
	}
	switch reason := gap.Reason; {
	case reason == tables.NotSubscribed:
		return fmt.Sprintf("%s, as the account has no %s.", effect, gap.Product.Title())
	case reason == tables.DomainOff:
		return fmt.Sprintf("%s, as %s is switched off here.", effect, gap.Product.Title())
	case reason == tables.Failed && len(gap.Clients) == 0:
		return fmt.Sprintf("%s, as %s refused the read.", effect, gap.Product.Title())
	}
	var names []string
	for _, client := range gap.Clients[:min(len(gap.Clients), maxNamedClients)] {
		names = append(names, fault.Clip(client.Name, 80))
	}
	if more := len(gap.Clients) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	if gap.Reason == tables.Failed {
		return fmt.Sprintf("%s, as %s refused the read for: %s.", effect, gap.Product.Title(), strings.Join(names, "; "))
	}
	return fmt.Sprintf("%s for the clients that %s does not cover: %s.", effect, gap.Product.Title(), strings.Join(names, "; "))
}

// render writes every row if they fit, and otherwise the first few.
func render(result *Result, limit int) ([]byte, error) {
	whole := answer{Columns: result.raw.Columns, Rows: []json.RawMessage{}, Complete: true, Basis: result.Basis()}
	for _, row := range result.Rows {
		whole.Rows = append(whole.Rows, jsonvalue.Encode(row))
	}
	if text := jsonvalue.Encode(whole); len(text) <= limit && len(whole.Rows) == result.Total {
		return text, nil
	}
	if len(jsonvalue.Encode(whole.Sources)) > limit/2 {
		shorten(whole.Sources)
		if text := jsonvalue.Encode(whole); len(text) <= limit && len(whole.Rows) == result.Total {
			return text, nil
		}
	}

	cut := whole
	cut.Rows, cut.Complete, cut.TotalRows = []json.RawMessage{}, false, result.Total
	cut.LeftOut = fmt.Sprintf(`The %d rows do not fit in %d bytes, so these are only the first. Aggregate, use LIMIT, or add save_as: "name.xlsx" to save them all.`, result.Total, limit)
	room := limit - len(jsonvalue.Encode(cut))
	if room < 0 {
		return nil, fault.New(fault.LimitExceeded, "The answer's column names and null counts alone are over %d bytes.", limit).
			Then("Select fewer columns, and give them short names with AS.")
	}
	for _, row := range whole.Rows[:min(len(whole.Rows), previewRows)] {
		if room -= len(row) + len(","); room < 0 {
			break
		}
		cut.Rows = append(cut.Rows, row)
	}
	return jsonvalue.Encode(cut), nil
}

func (src *source) report(nulls map[string]int) sourceReport {
	report := sourceReport{Name: src.Name, Nulls: nulls, Remarks: map[string]string{}}
	if src.sheet != nil {
		report.Rows = src.sheet.Len
	}
	if src.call != nil {
		report.Notes = src.call.Notes()
	}
	for _, next := range src.reads {
		report.Rows += next.set.Rows - len(next.moved)
		report.Repeats += next.set.Repeats + len(next.moved)
		report.AgeSeconds = max(report.AgeSeconds, int(time.Since(next.set.Started).Seconds()))
	}
	for _, column := range src.layout.columns {
		if _, wasRead := nulls[column.Name]; wasRead && column.Remark != "" {
			report.Remarks[column.Name] = column.Remark
		}
	}
	if src.layout.overflow {
		report.LeftOut = fmt.Sprintf("Only the first %d fields became columns. ", load.MaxFields)
	}
	return report
}

// shorten makes the report on sources smaller. It keeps the counts of nulls, which may have hidden rows.
func shorten(reports []sourceReport) {
	for i := range reports {
		if report := &reports[i]; len(report.Nulls) > 0 {
			maps.DeleteFunc(report.Nulls, func(_ string, nulls int) bool { return nulls == 0 })
			report.Remarks = nil
			report.LeftOut += "Remarks, and columns without nulls."
		}
	}
}
