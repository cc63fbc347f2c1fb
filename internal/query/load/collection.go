package load

import (
	"cmp"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// key is the hash of a record's identity.
type key = uint64

// collection takes each record into a set once, however many pages bring it. It is safe for concurrent use.
type collection struct {
	identity string
	seed     maphash.Seed

	mu       sync.Mutex
	set      *Set
	seen     map[key]struct{}
	copies   int // of a record with a key, within one page. They are kept once, but ScalePad counts each
	expected int
	changes  changes

	keyless atomic.Bool // some record has no key of its own
}

func newCollection(set *Set, identity string) *collection {
	return &collection{identity: cmp.Or(identity, "id"), seed: maphash.MakeSeed(), set: set, seen: map[key]struct{}{}, changes: watchChanges()}
}

// keys identifies each of a page's records by its own key or, where it has none, by all its text.
// Equal records without a key on one page are different things that look alike, so they are numbered.
func (c *collection) keys(records []string) []key {
	keys, alike := make([]key, len(records)), map[key]key{}
	for i, record := range records {
		if id := gjson.Get(record, c.identity); id.Type == gjson.Number || id.Str != "" || id.Get("#").Int() > 1 {
			keys[i] = maphash.String(c.seed, id.Raw)
			continue
		}
		c.keyless.Store(true)
		text := maphash.String(c.seed, record)
		keys[i] = text + alike[text]
		alike[text]++
	}
	return keys
}

func (c *collection) lacksKeys() bool { return c.keyless.Load() }

// add takes in one page. It keeps different records that share a key within the page, as paging cannot have made those.
func (c *collection) add(records []string, keys []key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := make([]string, 0, len(records))
	type keyed struct {
		key    key
		record string
	}
	kept := make(map[keyed]bool, len(records))
	for i, record := range records {
		switch _, earlier := c.seen[keys[i]]; {
		case earlier:
		case kept[keyed{keys[i], record}]:
			c.copies++
			c.set.Repeats++
		default:
			kept[keyed{keys[i], record}], fresh = true, append(fresh, record)
			c.changes.noteRecord(record, false)
		}
	}
	for _, key := range keys {
		c.seen[key] = struct{}{}
	}
	c.set.add(fresh)
}

// counted returns how many records there are, as ScalePad counts them.
func (c *collection) counted() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.set.Rows + c.copies
}

// old returns how many of the records were made before the load began.
func (c *collection) old() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.set.Rows + c.copies - c.changes.created
}

func (c *collection) expect(records int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expected = records
}

// tally is how far some loads have got.
type tally struct{ Rows, Expected, Bytes int }

func (c *collection) tally() tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	return tally{Rows: c.set.Rows, Expected: max(c.expected, c.set.Rows), Bytes: c.set.size()}
}
