package sqldb

import (
	"slices"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3/vfs/mvcc"

	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/sqldb/typed"
)

// keptFor is how long a table is kept after its last use. The records behind it are stale by then.
const keptFor = 5 * time.Minute

// image is a built table, as a database file in memory. It never changes: each statement works on a copy-on-write view.
type image struct {
	file     mvcc.Snapshot
	bytes    int
	types    map[string]Type // by column
	versions map[string]string
	facts    map[string]*typed.Facts
	indexes  []string
}

func (m *image) holds(columns []Column) bool {
	return !slices.ContainsFunc(columns, func(column Column) bool {
		return m.types[column.Name] != column.Type || m.versions[column.Name] != column.Version
	})
}

// store keeps images for follow-up statements, until the budget needs their room.
type store struct {
	mu      sync.Mutex
	entries map[tableKey][]*entry
}

type tableKey struct {
	tenant        Tenant
	name, version string
}

type entry struct {
	key    tableKey
	image  image
	claim  *memory.Claim
	users  int
	expiry *time.Timer
}

func newStore() *store { return &store{entries: map[tableKey][]*entry{}} }

// take returns an entry with these columns, if there is one. The caller must give it back.
func (s *store) take(key tableKey, columns []Column) (*entry, image) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.entries[key] {
		if kept.image.holds(columns) && kept.claim.Use() {
			kept.users++
			return kept, kept.image
		}
	}
	return nil, image{}
}

// add takes over the claim, and returns the entry as take does.
func (s *store) add(key tableKey, built image, claim *memory.Claim) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := &entry{key: key, image: built, claim: claim, users: 1}
	s.entries[key] = append(s.entries[key], kept)
	return kept
}

// extend replaces an entry's image by one with more indexes, if there is room.
func (s *store) extend(kept *entry, indexed image) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept.claim.Resize(indexed.bytes) == nil {
		kept.image = indexed
	}
}

func (s *store) giveBack(kept *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept.users--; kept.users > 0 {
		return
	}
	evict := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if kept.users == 0 {
			s.drop(kept)
		}
	}
	if kept.claim.Park(evict); kept.expiry == nil {
		kept.expiry = time.AfterFunc(keptFor, evict)
	}
	kept.expiry.Reset(keptFor)
}

// drop removes an entry. The caller must hold the lock, and the entry must not be in use.
func (s *store) drop(kept *entry) {
	s.entries[kept.key] = slices.DeleteFunc(s.entries[kept.key], func(other *entry) bool { return other == kept })
	if len(s.entries[kept.key]) == 0 {
		delete(s.entries, kept.key)
	}
	kept.claim.Release()
	kept.expiry.Stop()
	kept.image = image{}
}
