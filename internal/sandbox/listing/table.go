package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"scalepad-mcp/internal/sandbox/refusal"
)

const (
	// maxSelectedRows bounds the rows of all the filtered orders that one table remembers.
	maxSelectedRows = 4 << 20
	// maxEncodedRows is the longest list whose records are kept as JSON, which takes over a kilobyte each.
	maxEncodedRows = 150_000
)

// maxOrders bounds the sorted orders that one table remembers.
const maxOrders = 16

// Object is a JSON object.
type Object = map[string]any

// Fields gives the values of filters and sorts that a record does not show under that name.
type Fields[T any] map[string]func(T) any

// Table is one list. It caches its orders and selections, so that paging
// through it takes linear time. It is not safe for concurrent use, and must be
// thrown away when its items change.
type Table struct {
	view         func(row int) Object
	derive       func(field string) func(row int) any
	encoded      [][]byte
	columns      map[string][][]cell
	indexes      map[string]map[string][]int // rows by field and text
	orders       map[string][]int            // all rows, by sort
	selections   map[string][]int
	selectedRows int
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
		indexes:    map[string]map[string][]int{},
		orders:     map[string][]int{},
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
	if len(keep) > 0 || len(t.encoded) > maxEncodedRows {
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
	if query.boundsItsSortKey() {
		return t.bisect(query)
	}
	rows, err := t.candidates(query)
	if err != nil {
		return nil, err
	}
	if rows, err = t.filter(rows, query.Filters); err != nil {
		return nil, err
	}
	const keyCost = 64 // so that empty selections count too
	if t.selectedRows += len(rows) + keyCost; t.selectedRows > maxSelectedRows {
		clear(t.selections)
		t.selectedRows = len(rows)
	}
	t.selections[key] = slices.Clone(rows)
	return rows, nil
}

// candidates returns a sorted superset of the rows that the query selects. A long list gets many
// queries, so the rows come from an index or from a cached order.
func (t *Table) candidates(query Query) ([]int, error) {
	for _, filter := range query.Filters {
		if text, isLookup := filter.soleText(); isLookup {
			index, err := t.index(filter.Field)
			if err != nil {
				return nil, err
			}
			rows := slices.Clone(index[text])
			return rows, t.sort(rows, query.Sort)
		}
	}
	rows, err := t.order(query.Sort)
	return slices.Clone(rows), err
}

// order returns all rows, sorted. The caller must not change them.
func (t *Table) order(keys []SortKey) ([]int, error) {
	name := fmt.Sprint(keys)
	if rows, known := t.orders[name]; known {
		return rows, nil
	}
	rows := make([]int, len(t.encoded))
	for row := range rows {
		rows[row] = row
	}
	if err := t.sort(rows, keys); err != nil {
		return nil, err
	}
	if len(t.orders) == maxOrders {
		clear(t.orders)
	}
	t.orders[name] = rows
	return rows, nil
}

// boundsItsSortKey reports whether the query's only filter is a bound on a timestamp that it is first sorted by.
func (q *Query) boundsItsSortKey() bool {
	return len(q.Filters) == 1 && len(q.Sort) > 0 && q.Filters[0].Field == q.Sort[0].Field && strings.HasSuffix(q.Sort[0].Field, "_at") &&
		len(q.Filters[0].AnyOf) == 1 && q.Filters[0].AnyOf[0].Operator.Bounds()
}

// bisect answers a query that boundsItsSortKey by binary search. A list that is read by ranges of time gets a new one for every page.
func (t *Table) bisect(query Query) ([]int, error) {
	rows, err := t.order(query.Sort)
	if err != nil {
		return nil, err
	}
	column, holds := t.columns[query.Sort[0].Field], query.Filters[0].AnyOf[0].test()
	rows = rows[:sort.Search(len(rows), func(i int) bool { return len(column[rows[i]]) == 0 })] // nulls come last
	if len(rows) > 0 && holds(column[rows[0]]) {
		return rows[:sort.Search(len(rows), func(i int) bool { return !holds(column[rows[i]]) })], nil
	}
	return rows[sort.Search(len(rows), func(i int) bool { return holds(column[rows[i]]) }):], nil
}

func (t *Table) index(field string) (map[string][]int, error) {
	if index, known := t.indexes[field]; known {
		return index, nil
	}
	column, err := t.column(field)
	if err != nil {
		return nil, err
	}
	index := map[string][]int{}
	for row, cells := range column {
		for _, value := range cells {
			if rows := index[value.text]; len(rows) == 0 || rows[len(rows)-1] != row {
				index[value.text] = append(rows, row)
			}
		}
	}
	t.indexes[field] = index
	return index, nil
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
		entries := make([]sortEntry, len(rows))
		for position, row := range rows {
			entries[position] = sortEntry{row: row, position: position, null: len(column[row]) == 0}
			if entry := &entries[position]; !entry.null {
				entry.cell = column[row][0]
				entry.text = strings.ToLower(entry.text)
			}
		}
		slices.SortFunc(entries, func(a, b sortEntry) int { return cmp.Or(key.compare(&a, &b), a.position-b.position) })
		for position, entry := range entries {
			rows[position] = entry.row
		}
	}
	return nil
}

type sortEntry struct {
	cell
	null          bool
	row, position int
}

func (k SortKey) compare(a, b *sortEntry) int {
	switch {
	case a.null && b.null:
		return 0
	case a.null:
		return 1
	case b.null:
		return -1
	case k.Descending:
		return b.compare(a.cell)
	default:
		return a.compare(b.cell)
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
	column, cells := make([][]cell, len(t.encoded)), make([]cell, 0, len(t.encoded))
	for row := range column {
		start := len(cells)
		cells = collect(cells, value(row), path, &found)
		column[row] = cells[start:]
	}
	if found.missed && !found.seen {
		return nil, refusal.NoData("a filter or sort on " + field)
	}
	t.columns[field] = column
	return column, nil
}
