package listing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/sandbox/refusal"
)

// maxSelections bounds the filtered orders that one table remembers.
const maxSelections = 64

// Object is a JSON object.
type Object = map[string]any

// Fields gives the values of filters and sorts that a record does not show under that name.
type Fields[T any] map[string]func(T) any

// Table is one list. It remembers what it has worked out, so that paging
// through it takes linear time. It is not safe for concurrent use, and must be
// thrown away when its items change.
type Table struct {
	view       func(row int) Object
	derive     func(field string) func(row int) any
	encoded    [][]byte
	columns    map[string][][]cell
	selections map[string][]int
}

// NewTable lists items, each shown as view makes it.
func NewTable[T any](items []T, view func(T) Object, fields ...Fields[T]) *Table {
	derived := Fields[T]{}
	for _, more := range fields {
		maps.Copy(derived, more)
	}
	return &Table{
		view: func(row int) Object { return view(items[row]) },
		derive: func(field string) func(int) any {
			if value := derived[field]; value != nil {
				return func(row int) any { return value(items[row]) }
			}
			return nil
		},
		encoded:    make([][]byte, len(items)),
		columns:    map[string][][]cell{},
		selections: map[string][]int{},
	}
}

// Page answers a query. A filter or sort on a field that the records lack is refused.
func (t *Table) Page(query Query) (Page, error) {
	key := query.selectionKey()
	start, err := query.start(key)
	if err != nil {
		return Page{}, err
	}
	rows, err := t.selection(key, query)
	if err != nil {
		return Page{}, err
	}
	start = min(start, len(rows))
	end := min(start+cmp.Or(query.Size, len(rows)), len(rows))
	page := Page{Total: len(rows), Records: make([][]byte, 0, end-start)}
	for _, row := range rows[start:end] {
		page.Records = append(page.Records, t.record(row, query.Keep))
	}
	if end < len(rows) {
		if query.Overlap && end-start > 1 {
			end--
		}
		page.Next = cursorAt(end, key)
	}
	return page, nil
}

func (t *Table) record(row int, keep []string) []byte {
	if len(keep) > 0 {
		return Encode(Keep(t.view(row), keep))
	}
	if t.encoded[row] == nil {
		t.encoded[row] = Encode(t.view(row))
	}
	return t.encoded[row]
}

func (t *Table) selection(key string, query Query) ([]int, error) {
	if rows, known := t.selections[key]; known {
		return rows, nil
	}
	rows := make([]int, len(t.encoded))
	for row := range rows {
		rows[row] = row
	}
	rows, err := t.filter(rows, query.Filters)
	if err != nil {
		return nil, err
	}
	if err := t.sort(rows, query.Sort); err != nil {
		return nil, err
	}
	if len(t.selections) >= maxSelections {
		clear(t.selections)
	}
	t.selections[key] = slices.Clone(rows)
	return rows, nil
}

func (t *Table) filter(rows []int, filters []Filter) ([]int, error) {
	for _, filter := range filters {
		column, err := t.column(filter.Field)
		if err != nil {
			return nil, err
		}
		var tests []func([]cell) bool
		for _, condition := range filter.AnyOf {
			tests = append(tests, condition.test())
		}
		rows = slices.DeleteFunc(rows, func(row int) bool {
			return !slices.ContainsFunc(tests, func(holds func([]cell) bool) bool { return holds(column[row]) })
		})
	}
	return rows, nil
}

// sort ignores letter case, and puts nulls last in either direction.
func (t *Table) sort(rows []int, keys []SortKey) error {
	for _, key := range slices.Backward(keys) {
		column, err := t.column(key.Field)
		if err != nil {
			return err
		}
		folded := make([]*cell, len(column))
		for _, row := range rows {
			if len(column[row]) > 0 {
				first := column[row][0]
				first.text = strings.ToLower(first.text)
				folded[row] = &first
			}
		}
		slices.SortStableFunc(rows, func(a, b int) int { return key.compare(folded[a], folded[b]) })
	}
	return nil
}

func (k SortKey) compare(a, b *cell) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case k.Descending:
		return b.compare(*a)
	default:
		return a.compare(*b)
	}
}

func (t *Table) column(field string) ([][]cell, error) {
	if column, known := t.columns[field]; known {
		return column, nil
	}
	value, path := t.derive(field), []string(nil)
	if value == nil {
		value, path = func(row int) any { return t.view(row) }, strings.Split(field, ".")
	}
	var found presence
	column := make([][]cell, len(t.encoded))
	for row := range column {
		column[row] = collect(nil, value(row), path, &found)
	}
	if found.missed && !found.seen {
		return nil, refusal.NoData("a filter or sort on " + field)
	}
	t.columns[field] = column
	return column, nil
}
