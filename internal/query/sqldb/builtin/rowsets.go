package builtin

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// maxSetMembers bounds the memory of a statement's sets. Rows beyond it are left out, so an overlap may then be missed.
const maxSetMembers = 1 << 20

// rowSets holds the rows that each group of a subquery added up, so that an outer sum can tell whether two groups share one.
// SQL passes a set on by its number, since a list of the rows would outgrow MaxValueBytes.
type rowSets struct {
	seed    maphash.Seed
	sets    [][]uint64
	members int
}

// gathering is one group of an aggregate whose argument is a row's id or, if ofSets, the number of a set.
type gathering struct {
	*rowSets
	ofSets   bool
	rows     map[uint64]struct{}
	overlaps bool
}

func (g *gathering) Step(_ sqlite3.Context, args ...sqlite3.Value) {
	switch {
	case args[0].Type() == sqlite3.NULL:
	case g.ofSets:
		for _, row := range g.sets[args[0].Int()] {
			g.add(row)
		}
	case g.members+len(g.rows) < maxSetMembers:
		g.add(maphash.Bytes(g.seed, args[0].RawText()))
	}
}

func (g *gathering) add(row uint64) {
	_, isKnown := g.rows[row]
	g.rows[row], g.overlaps = struct{}{}, g.overlaps || isKnown
}

// Value keeps the set, and gives its number.
func (g *gathering) Value(call sqlite3.Context) {
	if len(g.rows) == 0 || g.members+len(g.rows) > maxSetMembers {
		return
	}
	set := slices.AppendSeq(make([]uint64, 0, len(g.rows)), maps.Keys(g.rows))
	g.sets, g.members = append(g.sets, set), g.members+len(set)
	call.ResultInt(len(g.sets) - 1)
}

// overlapping tells whether two sets share a row. As a window function it must span its whole partition.
type overlapping struct{ *gathering }

func (o overlapping) Value(call sqlite3.Context) { call.ResultBool(o.overlaps) }

func (overlapping) Inverse(sqlite3.Context, ...sqlite3.Value) {}

func registerRowSets(conn *sqlite3.Conn) []error {
	all := &rowSets{seed: maphash.MakeSeed()}
	start := func(ofSets bool) *gathering {
		return &gathering{rowSets: all, ofSets: ofSets, rows: map[uint64]struct{}{}}
	}
	return []error{
		conn.CreateWindowFunction("row_set", 1, 0, func() sqlite3.AggregateFunction { return start(false) }),
		conn.CreateWindowFunction("row_set_union", 1, 0, func() sqlite3.AggregateFunction { return start(true) }),
		conn.CreateWindowFunction("row_sets_overlap", 1, 0, func() sqlite3.AggregateFunction { return overlapping{start(true)} }),
	}
}
