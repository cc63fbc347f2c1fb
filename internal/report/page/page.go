// Package page draws a report as one HTML file that needs no script and no network.
// It knows how things look, and nothing about ScalePad.
package page

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"
)

// MediaType is that of a rendered page.
const MediaType = "text/html"

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styles string
)

// Page is a whole report. Every string in it is shown as text.
type Page struct {
	Brand    Brand
	Kicker   string // the line above the title
	Title    string
	Subtitle string
	Sections []Section
	Footer   []string
}

// Brand is whose report it is. Each field may be empty.
type Brand struct {
	Name     string
	Colour   string // #RRGGBB or #RGB
	Logo     []byte
	LogoType string // an image's media type
}

// Section is a heading, the sentence that sums it up, and what backs that sentence.
type Section struct {
	Heading string
	Lead    string
	Parts   []Part
}

// IsLong reports whether the section may be split between printed pages.
func (s Section) IsLong() bool { return slices.ContainsFunc(s.Parts, Part.IsLong) }

// Part is one thing to look at. One of the fields after Half is set, and Note may follow it.
type Part struct {
	Title string
	Half  bool // it may stand beside another

	Figures   []Figure
	Decisions []Point // numbered
	Remarks   []Point
	Shares    Shares
	Columns   *Chart // series are stacked
	Bars      *Chart // series are side by side
	Line      *Chart
	Table     *Table
	Prose     *Prose
	Warning   string
	Note      string
}

// IsLong reports whether the part may be split between printed pages.
func (p Part) IsLong() bool {
	const lines = 12
	return p.Prose != nil || p.Table != nil && len(p.Table.Lines) > lines || p.Bars != nil && len(p.Bars.Labels) > lines
}

// Tone is a colour with a meaning. The text beside it always says the same, for readers who cannot see colour.
type Tone string

// The tones. The zero Tone is plain.
const (
	Accent Tone = "accent"
	Muted  Tone = "muted"
	Good   Tone = "good"
	Warn   Tone = "warn"
	Bad    Tone = "bad"
)

// SeriesTones returns colours that tell a chart's series apart, and suggest neither good nor bad.
func SeriesTones() []Tone { return []Tone{Accent, Muted, "second", "third"} }

// Figure is one large number.
type Figure struct {
	Label, Value string
	Note         string
	Tone         Tone // of the note
}

// IsLong reports whether the value needs smaller type.
func (f Figure) IsLong() bool { return len([]rune(f.Value)) > 10 }

// Point is one item of a list.
type Point struct{ Title, Text string }

// Table is rows under headings.
type Table struct {
	Headings []Heading
	Lines    []Line
}

// Line is a row of a table, with a cell for each heading.
type Line struct {
	Cells   []Cell
	IsTotal bool
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Lines = append(t.Lines, Line{Cells: cells}) }

// Heading names a column.
type Heading struct {
	Text     string
	IsNumber bool
}

// Cell is one value of a table.
type Cell struct {
	Text   string
	Detail string // a smaller second line
	Tone   Tone   // makes the text a badge
}

// Size tells the style sheet how to fit the table: a narrow one stays a table on a phone, and others become a list.
func (t *Table) Size() string {
	const narrow, medium = 3, 7
	isNumbers := len(t.Headings) == narrow+1 && !slices.ContainsFunc(t.Headings[1:], func(h Heading) bool { return !h.IsNumber })
	switch {
	case len(t.Headings) <= narrow, isNumbers:
		return "narrow"
	case len(t.Headings) <= medium:
		return "medium"
	default:
		return "wide"
	}
}

// Prose is a node of formatted text, as ProseMirror has it.
type Prose struct {
	Type    string
	Text    string
	Marks   []struct{ Type string }
	Attrs   struct{ Start int }
	Content []Prose
}

// Renderer draws pages. It is safe for concurrent use.
type Renderer struct{ template *template.Template }

// NewRenderer parses the layout, which takes a millisecond or two.
func NewRenderer() *Renderer {
	return &Renderer{template.Must(template.New("page").Parse(layout))}
}

// Render returns the page as a file.
func (r *Renderer) Render(page Page) ([]byte, error) {
	filled := struct {
		Page
		Styles template.CSS
		Logo   template.URL
	}{Page: page, Styles: template.CSS(palette(page.Brand.Colour) + styles)} //nolint:gosec // palette prints only numbers
	if len(page.Brand.Logo) > 0 {
		// No script runs in an img element, whatever the image holds.
		filled.Logo = template.URL("data:" + page.Brand.LogoType + ";base64," + base64.StdEncoding.EncodeToString(page.Brand.Logo)) //nolint:gosec // see above
	}
	var file bytes.Buffer
	err := r.template.Execute(&file, filled)
	return bytes.Map(dropOverride, file.Bytes()), err
}

// dropOverride drops Unicode's direction overrides. In a record's name, one would reverse the rest of the sentence.
func dropOverride(r rune) rune {
	if '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' {
		return -1
	}
	return r
}
