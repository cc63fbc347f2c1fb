package typed

import (
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/names"
)

// Many clients have a DC01 or a John Smith, so rows that are matched by such a name alone may belong to different clients.
// This file finds those matches, and writes the checks that tell whether a name does repeat.

// pairing is an equality between the values of two rows.
type pairing struct {
	sides  [2]value
	hedged bool // it stands under an OR or NOT
}

// pair records an equality, unless a side is a constant or a subquery.
func (c *compiler) pair(a, b value, hedged bool) {
	if len(a.refs) > 0 && len(b.refs) > 0 && !a.varies && !b.varies {
		c.pairings = append(c.pairings, pairing{[2]value{a, b}, hedged})
	}
}

func (r ref) declared() *Column { return &r.item.table.Columns[r.column] }

func (r ref) isClient() bool { return r.item.namesClient(r.column) || r.column == r.item.clientAt() }

// isUnique reports whether equal values mean the same record, whichever client has it.
func (r ref) isUnique() bool {
	return r.declared().Type == ID || among("serial email", r.declared().Name)
}

// isReady reports whether the item is a ready table whose rows belong to clients.
func (it *item) isReady() bool {
	return slices.ContainsFunc(it.table.Columns, func(column Column) bool { return column.Names != nil })
}

// clientAt returns the position of the column that names a row's client, or -1. A source's is known only by its heading.
func (it *item) clientAt() int {
	if it.isReady() {
		return it.find(clientColumn)
	}
	return slices.IndexFunc(it.table.Columns, Column.isHeadedClient)
}

func (c Column) isHeadedClient() bool {
	return c.Type == Text && among("client customer company organization organisation tenant", strings.TrimSuffix(c.Name, "_name"))
}

// clientTies returns a function that gives the same item for any two whose rows the statement keeps to one client.
func (c *compiler) clientTies() func(*item) *item {
	parents := map[*item]*item{}
	root := func(it *item) *item {
		for parents[it] != nil {
			it = parents[it]
		}
		return it
	}
	tie := func(reads []ref) {
		for _, read := range reads {
			if a, b := root(reads[0].item), root(read.item); a != b {
				parents[a] = b
			}
		}
	}
	for _, next := range c.pairings {
		reads := columnsBehind(next.sides[:]...)
		isLookup := !slices.ContainsFunc(reads, func(read ref) bool { return read.item.isReady() }) // such as a list of each site's client
		if slices.ContainsFunc(reads, ref.isClient) || !next.hedged && (isLookup || slices.ContainsFunc(reads, ref.isUnique)) {
			tie(reads)
		}
	}
	for _, s := range c.scopes {
		for _, next := range s.clauses { // such as client LIKE customer || '%'
			if reads := columnsBehind(next.value); !next.varies && slices.ContainsFunc(reads, ref.isClient) {
				tie(reads)
			}
		}
	}
	return root
}

// nameIn returns the column by which two sides would match other clients' rows.
// A record's label counts only against another ready table, since a file may well have one row for each contract's name.
func nameIn(left, right []ref) (ref, bool) {
	for _, sides := range [][2][]ref{{left, right}, {right, left}} {
		for _, read := range sides[0] {
			isOtherTable := func(other ref) bool { return other.item.isReady() && other.item.table != read.item.table }
			if column := read.declared(); column.PerClient || column.Label && slices.ContainsFunc(sides[1], isOtherTable) {
				return read, true
			}
		}
	}
	return ref{}, false
}

// namesakeChecks also makes the program read the columns that its checks need, so it must run before the rows are in too.
func (c *compiler) namesakeChecks() (checks []NamesakeCheck) {
	root, seen := c.clientTies(), map[[2]string]bool{}
	for _, next := range c.pairings {
		left, right := columnsBehind(next.sides[0]), columnsBehind(next.sides[1])
		name, isByName := nameIn(left, right)
		isTied := slices.ContainsFunc(left, func(a ref) bool {
			return slices.ContainsFunc(right, func(b ref) bool { return root(a.item) == root(b.item) })
		})
		key := [2]string{next.sides[0].refs[0].sql, next.sides[1].refs[0].sql}
		if !isByName || isTied || seen[key] || len(checks) == maxNotes {
			continue
		}
		seen[key] = true
		checks = append(checks, NamesakeCheck{
			Column: name.item.table.Name + "." + name.declared().Name, Hosts: name.declared().Hosts,
			Sides: [2][]NameList{c.nameLists(next.sides[0]), c.nameLists(next.sides[1])},
		})
	}
	return checks
}

// nameLists covers a value's own names, and those of the tables behind it, which know their clients.
func (c *compiler) nameLists(v value) (lists []NameList) {
	it := v.soleItem()
	switch {
	case it == nil || v.aggregate:
	case it.table != nil:
		return []NameList{c.nameList(it, v)}
	case it.relation != nil:
		lists = append(lists, NameList{SQL: c.withCTEs("SELECT " + v.sql + ", NULL FROM " + relevance{}.source(it))})
	}
	for _, read := range columnsBehind(v) {
		lists = append(lists, c.nameList(read.item, value{sql: read.sql, refs: []ref{read}}))
	}
	return lists
}

// nameList keeps to the conditions on the name and the client. A row that fails another may still be the one that the other side means.
func (c *compiler) nameList(it *item, name value) (found NameList) {
	client := "NULL"
	if at := it.clientAt(); at >= 0 {
		c.tableColumn(it, at)
		client = it.alias + "." + Quote(it.columns[at])
	}
	if !it.isReady() {
		found.Source = it.table.Name
	}
	own := slices.DeleteFunc(slices.Clone(it.scope.clauses), func(next clause) bool {
		return next.soleItem() != it || next.varies || it.optional != slices.Contains(next.joined, it) ||
			slices.ContainsFunc(next.refs, func(read ref) bool { return !read.isClient() && read.column != name.refs[0].column })
	})
	found.SQL = "SELECT " + name.sql + ", " + client + " FROM " + relevance{}.source(it) + " WHERE " + allOf(own)
	return found
}

// NamesakeCheck finds the names that both sides of a match have, and that several clients share.
type NamesakeCheck struct {
	Column string
	Hosts  bool
	Sides  [2][]NameList
}

// NameList is a SELECT of names, each with its client or null.
type NameList struct {
	SQL    string
	Source string // empty for the ready tables, which spell their clients alike
}

// sharing is what the rows show of one name.
type sharing struct {
	written  string
	sides    [2]bool
	clients  map[string]string // the first that each source has
	isShared bool
	isWhole  bool // a row has just this name. Without that, it is only the host of names in different domains
}

func (s *sharing) add(side int, source, client string) {
	if s.sides[side] = true; s.clients[source] == "" {
		s.clients[source] = client
	}
	s.isShared = s.isShared || client != "" && client != s.clients[source]
}

// Note is empty if no name repeats. Read runs a NameList's SQL.
func (check NamesakeCheck) Note(read func(sql string, each func(name, client string))) string {
	found := map[string]*sharing{}
	for side, lists := range check.Sides {
		for _, next := range lists {
			read(next.SQL, func(written, client string) {
				name := names.Fold(written)
				keys := []string{name}
				if host := names.Host(name); check.Hosts && strings.Contains(name, ".") {
					keys = append(keys, host)
				} else if check.Hosts {
					keys[0] = host
				}
				for _, key := range keys {
					if found[key] == nil {
						found[key] = &sharing{clients: map[string]string{}}
					}
					found[key].add(side, next.Source, names.Fold(client))
				}
				if own := found[keys[0]]; !own.isWhole {
					own.written, own.isWhole = written, true
				}
			})
		}
	}
	var shared []string
	for key, name := range found {
		if key != "" && name.isWhole && name.isShared && name.sides[0] && name.sides[1] {
			shared = append(shared, name.written)
		}
	}
	if slices.Sort(shared); shared == nil {
		return ""
	}
	return fmt.Sprintf("Several clients have %s, and the SQL matches %s without the client, so one client's row can match another's. "+
		"Compare the client too: add AND a.client = b.client to the join, or write (client, name) IN (SELECT client, name …).", quoted(shared, maxListedValues/6), check.Column)
}
