package review

import (
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/value/jsonvalue"
)

// urgency ranks decisions. The lowest comes first.
type urgency int

const (
	protectData urgency = iota
	secureAdmins
	restoreAntivirus
	renewAgreements
	approveProjects
	handleRisks
	replaceDevices
	upgradeSystems
)

// What the page's summary has room for.
const (
	maxDecisions = 5
	maxHeadlines = 4
)

type decision struct {
	page.Point
	urgency urgency
	names   string // the first few records that it is about, for the model's summary
}

func (f *finding) decide(rank urgency, ask, why string, about ...string) {
	f.decisions = append(f.decisions, decision{page.Point{Title: strings.Replace(ask, " 1 ", " one ", 1), Text: why}, rank, fewNames(about)})
}

func (f *finding) isShown() bool { return f.Lead != "" || f.failure != "" }

// rankedDecisions returns every decision, the most urgent first.
func rankedDecisions(findings []finding) (all []decision) {
	for _, found := range findings {
		all = append(all, found.decisions...)
	}
	slices.SortStableFunc(all, func(a, b decision) int { return int(a.urgency - b.urgency) })
	return all
}

// reviewSections puts the summary first. Sections with no figures, such as "No projects are on your roadmap",
// are gathered at the end, where they take a line each.
func reviewSections(findings []finding) []page.Section {
	var sections []page.Section
	var headlines []page.Figure
	var unread, unsure []string
	var withoutFigures []page.Point
	for _, found := range findings {
		switch {
		case len(found.Parts) > 0:
			sections = append(sections, found.Section)
		case found.isShown():
			withoutFigures = append(withoutFigures, page.Point{Title: found.Heading, Text: found.Lead})
		}
		if found.headline != nil {
			headlines = append(headlines, *found.headline)
		}
		if found.failure != "" {
			unread = append(unread, "“"+found.Heading+"”")
		}
		if found.hasUnknowns {
			unsure = append(unsure, strings.ToLower(found.Heading))
		}
	}

	summary := page.Section{Heading: "Summary"}
	if len(headlines) > 1 {
		summary.Parts = append(summary.Parts, page.Part{Figures: headlines[:min(len(headlines), maxHeadlines)]})
	}
	switch decisions := rankedDecisions(findings); {
	case len(decisions) > 0:
		var shown []page.Point
		for _, next := range decisions[:min(len(decisions), maxDecisions)] {
			shown = append(shown, next.Point)
		}
		summary.Lead = "Where your technology stands today, and what needs a decision from you."
		var later []string
		for _, next := range decisions[len(shown):] {
			later = append(later, strings.ToLower(next.Title[:1])+next.Title[1:])
		}
		summary.Parts = append(summary.Parts, page.Part{Title: "For your decision", Decisions: shown, Note: either(len(later) > 0, "After these: "+strings.Join(later, "; ")+".", "")})
	case len(sections) == 0:
		summary.Lead = "There is little to review yet. This page will fill in as our records grow."
	case len(unread) == 0:
		summary.Lead = "Nothing in this review needs a decision from you now." + either(len(unsure) > 0, " We could not check everything about your "+joined(unsure)+".", "")
	}
	if len(unread) > 0 {
		summary.Parts = append(summary.Parts, page.Part{Warning: "This summary may be missing something, as we could not read all the figures for " + joined(unread) + "."})
	}

	if len(withoutFigures) > 0 {
		if part := (page.Part{Remarks: withoutFigures}); len(sections) == 0 {
			summary.Parts = append(summary.Parts, part)
		} else {
			sections = append(sections, page.Section{Heading: "Also checked", Parts: []page.Part{part}})
		}
	}
	return slices.Insert(sections, 0, summary)
}

// Summary is the page in words, for the model, which does not see the page.
type Summary struct {
	Client         string         `json:"client,omitempty"`
	Period         string         `json:"period,omitempty"`
	PreviousPeriod string         `json:"previous_period,omitempty"`
	TimeZone       string         `json:"time_zone"`
	Decisions      []string       `json:"decisions,omitempty"`
	Sections       []string       `json:"sections,omitempty"`
	LeftOut        []string       `json:"left_out,omitempty"` // sections for which the client has no product
	Failed         []string       `json:"failed,omitempty"`
	Blocks         []blockPreview `json:"blocks,omitempty"`
	Notes          []string       `json:"notes,omitempty"`
}

// Next tells a model that the work is done, or what is missing from it.
func (s Summary) Next() string {
	if len(s.Failed) > 0 {
		return "The page is made, and says what failed. Tell the user before they send it."
	}
	if len(s.Notes) > 0 {
		return "The page is made, and needs no further call. Tell the user where it is, its main points, and what notes says, before they send it."
	}
	return "The page is complete, and needs no further call. Tell the user where it is, and its main points."
}

// blockPreview is the first rows of a block.
type blockPreview struct {
	Heading    string   `json:"heading"`
	Columns    []string `json:"columns,omitempty"`
	Rows       [][]any  `json:"rows,omitempty"`
	TotalRows  *int     `json:"total_rows,omitempty"`
	NotCovered []string `json:"not_covered,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

func (s *Summary) addFindings(findings []finding) {
	spaces := strings.NewReplacer("\u00a0", " ", "\n", " ")
	for _, next := range rankedDecisions(findings) {
		s.Decisions = append(s.Decisions, spaces.Replace(next.Title+either(next.names != "", ": "+next.names, "")))
	}
	for _, found := range findings {
		if found.failure != "" {
			s.Failed = append(s.Failed, found.Heading+": "+fault.Clip(found.failure, 200))
		}
		if found.Lead == "" {
			if found.failure == "" && found.Heading != "" {
				s.LeftOut = append(s.LeftOut, found.Heading)
			}
			continue
		}
		var line strings.Builder
		line.WriteString(found.Heading + ": " + found.Lead)
		if len(found.listed) > 0 {
			line.WriteString(" It lists " + fewNames(found.listed) + ".")
		}
		for _, part := range found.Parts {
			for _, figure := range part.Figures {
				fmt.Fprintf(&line, " %s: %s%s.", figure.Label, figure.Value, either(figure.Note != "", " ("+strings.ToLower(figure.Note)+")", ""))
			}
		}
		s.Sections = append(s.Sections, spaces.Replace(line.String()))
	}
}

// addBlock previews a block's first rows. All the blocks share 2,000 bytes equally.
func (s *Summary) addBlock(block shownBlock, blocks int) {
	const roomForRows = 2000
	next := blockPreview{Heading: block.section.Heading}
	if result := block.result; result != nil {
		basis := result.Basis()
		if gap, isFailed := failedGap(result.Gaps); isFailed {
			s.Failed = append(s.Failed, next.Heading+": "+query.GapText(gap))
		}
		next.TotalRows, next.NotCovered, next.Notes = &result.Total, basis.NotCovered, basis.Notes
		for _, column := range result.Columns {
			next.Columns = append(next.Columns, column.Name)
		}
		room := roomForRows / blocks
		for _, row := range result.Rows {
			if room -= len(jsonvalue.Encode(row)) + len(","); room < 0 {
				break
			}
			next.Rows = append(next.Rows, row)
		}
	}
	s.Blocks = append(s.Blocks, next)
}
