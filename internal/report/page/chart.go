package page

import (
	"fmt"
	"math"
	"strings"
)

// Charts are HTML boxes sized in percent, so that their labels stay ordinary text at any width. Only a line is SVG.

// maxLabels is how many labels fit along a chart on a phone.
const maxLabels = 8

// Chart is one or more series over the same labels.
type Chart struct {
	Labels  []string
	Series  []Series
	Format  func(float64) string
	Ceiling float64 // a value that cannot be passed, such as 100 for a percentage; 0 for none
}

// Series has a value for each label. NaN stands for none.
type Series struct {
	Name   string
	Tone   Tone
	Values []float64
}

// Mark is a value placed on a chart. Its places and sizes are percentages.
type Mark struct {
	Text       string
	Tone       Tone
	X, Y, Size float64
	IsBelow    bool // its text goes under it, clear of the line
}

// Group is the marks of one label.
type Group struct {
	Label, Text string
	Size        float64
	Marks       []Mark
}

func percent(part, whole float64) float64 {
	if share := part / whole; !math.IsNaN(share) {
		return math.Round(10000*min(max(share, 0), 1)) / 100
	}
	return 0
}

// IsSparse reports whether there is room to print every value.
func (c *Chart) IsSparse() bool { return len(c.Labels) <= maxLabels }

// Ticks returns as many of the labels as fit, each at the middle of its place.
func (c *Chart) Ticks() (ticks []Mark) {
	const whenThinned = 5
	every := 1
	if !c.IsSparse() {
		every = (len(c.Labels) + whenThinned - 1) / whenThinned
	}
	for i := (every - 1) / 2; i < len(c.Labels); i += every {
		ticks = append(ticks, Mark{Text: c.Labels[i], X: c.middle(i), Size: percent(float64(every), float64(len(c.Labels)))})
	}
	return ticks
}

func (c *Chart) middle(i int) float64 { return percent(float64(i)+0.5, float64(len(c.Labels))) }

// Stacks lays out a chart of columns.
func (c *Chart) Stacks() []Group {
	stacks, tallest := make([]Group, len(c.Labels)), 0.0
	for i := range stacks {
		for _, series := range c.Series {
			if value := series.Values[i]; value > 0 {
				stacks[i].Size += value
				stacks[i].Marks = append(stacks[i].Marks, Mark{Tone: series.Tone, Size: value})
			}
		}
		tallest = max(tallest, stacks[i].Size)
	}
	for i, stack := range stacks {
		stacks[i].Label, stacks[i].Text, stacks[i].Size = c.Labels[i], c.Format(stack.Size), percent(stack.Size, tallest)
	}
	return stacks
}

// Rows lays out a chart of bars, which reach left of a common zero for negative values.
func (c *Chart) Rows() []Group {
	low, high := c.extent()
	low, high = min(low, 0), max(high, 0)
	rows := make([]Group, len(c.Labels))
	for i := range rows {
		rows[i].Label = c.Labels[i]
		for _, series := range c.Series {
			mark := Mark{Text: "–", Tone: series.Tone}
			if value := series.Values[i]; !math.IsNaN(value) {
				mark.Text, mark.X, mark.Size = c.Format(value), percent(min(value, 0)-low, high-low), percent(math.Abs(value), high-low)
			}
			rows[i].Marks = append(rows[i].Marks, mark)
		}
	}
	return rows
}

// extent returns the least and greatest values, or zeros if there are none.
func (c *Chart) extent() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, series := range c.Series {
		for _, value := range series.Values {
			if !math.IsNaN(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

// Plot is a line chart, laid out.
type Plot struct {
	Grid, Points []Mark
	Paths        []Mark // Text is an SVG path
}

// Plot lays out a line chart. A missing value breaks its line.
func (c *Chart) Plot() (plot Plot) {
	low, high, step := c.scale()
	for i := range int(math.Round((high-low)/step)) + 1 {
		plot.Grid = append(plot.Grid, Mark{Text: c.Format(low + float64(i)*step), Y: percent(float64(i)*step, high-low)})
	}
	for _, series := range c.Series {
		var path strings.Builder
		isMissing := func(i int) bool { return i < 0 || i >= len(series.Values) || math.IsNaN(series.Values[i]) }
		for i, value := range series.Values {
			if isMissing(i) {
				continue
			}
			point, command := Mark{Tone: series.Tone, X: c.middle(i), Y: percent(value-low, high-low)}, "L"
			if isMissing(i - 1) {
				command = "M"
			}
			fmt.Fprintf(&path, "%s%.2f %.2f", command, point.X, 100-point.Y)
			if c.IsSparse() && len(c.Series) == 1 && len(c.Format(value)) <= len("100.0%") {
				point.Text, point.IsBelow = c.Format(value), point.Y > 12 && isDip(series.Values, i)
			}
			if c.IsSparse() || isMissing(i-1) && isMissing(i+1) {
				plot.Points = append(plot.Points, point)
			}
		}
		plot.Paths = append(plot.Paths, Mark{Text: path.String(), Tone: series.Tone})
	}
	return plot
}

// isDip reports whether a value is below the average of its neighbours.
func isDip(values []float64, i int) bool {
	return values[max(i-1, 0)]+values[min(i+1, len(values)-1)] > 2*values[i]
}

// scale returns round bounds for a line's axis. A rate's axis spans at least the top fifth of its range, and any
// other starts at zero, so that a small change does not look like a cliff.
func (c *Chart) scale() (low, high, step float64) {
	low, high = c.extent()
	if c.Ceiling > 0 {
		low, high = max(min(low-0.08*c.Ceiling, 0.8*c.Ceiling), 0), c.Ceiling // with room for a label below the lowest point
	} else if low, high = min(low, 0), max(high, 0); low == high {
		high = 1
	}
	const steps, least, most = 4, 1e-9, 1e18 // beyond these the arithmetic would overflow
	low, high = min(max(low, -most), most), min(max(high, low+least, -most), most)
	rough := (high - low) / steps
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step = multiple * unit; step >= rough {
			break
		}
	}
	return math.Floor(low/step) * step, math.Ceil(high/step) * step, step
}

// Share is one slice of a whole.
type Share struct {
	Label string
	Count int
	Tone  Tone
}

// Shares are drawn as one divided bar, with a key.
type Shares []Share

// Slices lays out the shares that are not zero.
func (s Shares) Slices() (slices []Group) {
	total := 0
	for _, share := range s {
		total += share.Count
	}
	for _, share := range s {
		if count := float64(share.Count); count > 0 {
			slices = append(slices, Group{Label: share.Label, Text: Number(count), Size: count, Marks: []Mark{{Tone: share.Tone, Text: Percent(100*count/float64(total), 0)}}})
		}
	}
	return slices
}
