package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// maxLinesQuoted is how many lines of a list are given with their reason and their first cell.
const maxLinesQuoted = 5

// maxLineRanges is how many further lines or runs of lines are given by number. It keeps a result small.
const maxLineRanges = 40

// lineList names rows of a file for the user.
type lineList []namedLine

type namedLine struct {
	line      int
	why, text string
}

func (l *lineList) add(r row, why string) { *l = append(*l, namedLine{r.line, why, r.firstText()}) }

// texts quotes the first lines, and then counts the others and gives their numbers.
func (l *lineList) texts() (texts []string) {
	lines := slices.SortedFunc(slices.Values(*l), func(a, b namedLine) int { return cmp.Compare(a.line, b.line) })
	for _, next := range lines[:min(len(lines), maxLinesQuoted)] {
		texts = append(texts, fmt.Sprintf("line %d, %s: %s", next.line, next.why, jsonvalue.Quote(next.text)))
	}
	rest := lines[len(texts):]
	if len(rest) == 0 {
		return texts
	}
	var ranges []string
	for start, end := 0, 0; start < len(rest); start = end {
		if len(ranges) == maxLineRanges {
			ranges = append(ranges, "…")
			break
		}
		for end++; end < len(rest) && rest[end].line == rest[end-1].line+1; {
			end++
		}
		text := fmt.Sprint(rest[start].line)
		if end-start > 1 {
			text += fmt.Sprint("-", rest[end-1].line)
		}
		ranges = append(ranges, text)
	}
	return append(texts, fmt.Sprintf("and %d more (line %s)", len(rest), strings.Join(ranges, ", ")))
}
