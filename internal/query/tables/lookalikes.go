package tables

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
)

// A question about some clients drops the records that match no client. This file tells of those that may be theirs.

// unmatchedOwner is whose a record is, in the words of a product that we could not match to a client.
type unmatchedOwner struct {
	name, otherName string
	sharesIDWith    string // a client's id
}

// nameWords splits a name at spaces and marks, without its article and legal suffix.
func nameWords(name string) []string {
	key := strings.NewReplacer("'", "", "&", " and ").Replace(clients.Key(name))
	return strings.FieldsFunc(strings.TrimPrefix(key, "the "), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

// resembles reports whether one name's words start the other's.
func resembles(a, b string) bool {
	first, second := nameWords(a), nameWords(b)
	common := min(len(first), len(second))
	return common > 0 && slices.Equal(first[:common], second[:common])
}

// mayBe returns the name under which the owner may be one of the clients.
func (o unmatchedOwner) mayBe(wanted scope) (string, bool) {
	for _, name := range []string{o.name, o.otherName} {
		if slices.ContainsFunc(wanted, func(c *Client) bool { return c.ID == o.sharesIDWith || resembles(name, c.given) }) {
			return name, true
		}
	}
	return "", false
}

// noteLookalikes counts the unmatched records that may belong to the clients in scope. Owners yields one for each record of the sets.
func (l *loading) noteLookalikes(product catalog.Domain, records string, sets []*load.Set, owners iter.Seq[unmatchedOwner]) {
	l.noteByScope(func(wanted scope) string {
		if wanted == nil {
			return ""
		}
		byOwner, _ := remember(l.memo, fmt.Sprint("unmatched owners ", product, records, l.scope.ids()), sets, func() (map[unmatchedOwner]int, error) {
			byOwner := map[unmatchedOwner]int{}
			for owner := range owners {
				byOwner[unmatchedOwner{strings.Clone(owner.name), strings.Clone(owner.otherName), strings.Clone(owner.sharesIDWith)}]++
			}
			return byOwner, nil
		})
		byName := map[string]int{}
		for owner, count := range byOwner {
			if name, may := owner.mayBe(wanted); may {
				byName[name] += count
			}
		}
		if len(byName) == 0 {
			return ""
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.hasLookalikes |= catalog.Domains(product)
		return l.lookalikesNote(product, records, byName)
	})
}

func (l *loading) lookalikesNote(product catalog.Domain, records string, byName map[string]int) string {
	var named []string
	total := 0
	for name, count := range byName {
		named, total = append(named, jsonvalue.Quote(fault.Clip(name, 60))), total+count
	}
	under := ", under " + firstNames(named)
	if l.forOutsiders { // it may be another party's name
		under = ""
	}
	return fmt.Sprintf("%s %s that match no client and are left out, but have a similar name or the same id: %d%s.", product.Title(), records, total, under)
}

// unmatchedOwners yields the product's clients that match none of the directory's, with those that have no id.
func (r *roster) unmatchedOwners(yield func(unmatchedOwner) bool) {
	matched := maps.Clone(r.byID)
	for _, next := range r.members {
		if !next.client.isStranger {
			matched[next.id] = next.client
		}
	}
	for _, next := range r.members {
		owner := unmatchedOwner{name: next.name}
		if client := matched[next.id]; client != nil {
			owner.sharesIDWith = client.ID
		}
		if next.client.isStranger && !yield(owner) {
			return
		}
	}
	for _, name := range r.withoutID {
		if !yield(unmatchedOwner{name: name}) {
			return
		}
	}
}

func (l *loading) noteLookalikeMembers(known *roster, records string) {
	l.noteLookalikes(known.product, records, []*load.Set{known.source, known.set}, known.unmatchedOwners)
}

// ownersOfUnmatched yields the owner of each row that has no client.
func ownersOfUnmatched(rows iter.Seq[*row], owner func(*row) unmatchedOwner) iter.Seq[unmatchedOwner] {
	return func(yield func(unmatchedOwner) bool) {
		for r := range rows {
			if r.client.isStranger && !yield(owner(r)) {
				return
			}
		}
	}
}
