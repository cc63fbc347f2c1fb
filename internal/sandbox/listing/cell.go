package listing

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// cell is one value that is not null. Numbers and moments compare as numbers.
type cell struct {
	text    string
	number  float64
	numeric bool
}

func textCell(text string) cell {
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	if len(text) >= len(time.DateOnly) && text[4] == '-' {
		if moment, err := time.Parse(layout, text); err == nil {
			return cell{text, float64(moment.UnixMicro()), true}
		}
	}
	return cell{text: text}
}

func operandCell(text string) cell {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return cell{text, number, true}
	}
	return textCell(text)
}

func (c cell) compare(other cell) int {
	if c.numeric && other.numeric {
		return cmp.Compare(c.number, other.number)
	}
	return strings.Compare(c.text, other.text)
}

// presence says whether any record had a field (seen), and whether any lacked it (missed).
// A null or an empty list on the way to the field counts as neither.
type presence struct{ seen, missed bool }

// collect appends the values at path, looking into every element of a list on the way.
func collect(cells []cell, value any, path []string, found *presence) []cell {
	switch value := value.(type) {
	case []any:
		return collectEach(cells, value, path, found)
	case []Object:
		return collectEach(cells, value, path, found)
	case []string:
		return collectEach(cells, value, path, found)
	case nil:
		return cells
	case time.Time: // quicker than its text, for the long lists
		if value.IsZero() {
			return cells
		}
		return append(cells, cell{number: float64(value.Truncate(time.Second).UnixMicro()), numeric: true})
	}
	object, isObject := value.(Object)
	if len(path) == 0 && !isObject {
		return append(cells, scalarCell(value))
	}
	if len(path) > 0 {
		if inner, exists := object[path[0]]; exists {
			_, isBranch := inner.(Object)
			found.seen = found.seen || len(path) == 1 && !isBranch
			return collect(cells, inner, path[1:], found)
		}
	}
	found.missed = true
	return cells
}

func collectEach[T any](cells []cell, values []T, path []string, found *presence) []cell {
	for _, value := range values {
		cells = collect(cells, value, path, found)
	}
	return cells
}

func scalarCell(value any) cell {
	switch value := value.(type) {
	case string:
		return textCell(value)
	case bool:
		return cell{text: strconv.FormatBool(value)}
	default:
		return operandCell(fmt.Sprint(value))
	}
}
