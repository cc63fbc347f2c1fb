package journal

import (
	"database/sql"
	"maps"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/value/jsonvalue"
)

// A write is marked as answered this long after its receipt was returned, or at exit, so a crash before the receipt is sent leaves it unanswered.
const deliveryDelay = time.Second

// receipts holds, by write id, those that this process has returned and the file does not yet know of.
type receipts struct {
	mu     sync.Mutex
	timers map[string]*time.Timer
}

// NoteReturned says that a write's receipt is on its way to the caller.
func (j *Journal) NoteReturned(id string) {
	j.returned.mu.Lock()
	defer j.returned.mu.Unlock()
	if j.returned.timers == nil {
		j.returned.timers = map[string]*time.Timer{}
	}
	if j.returned.timers[id] == nil {
		j.returned.timers[id] = time.AfterFunc(deliveryDelay, func() { j.markAnswered(id) })
	}
}

func (j *Journal) returnedIDs() []string {
	j.returned.mu.Lock()
	defer j.returned.mu.Unlock()
	return slices.AppendSeq([]string{}, maps.Keys(j.returned.timers))
}

func (j *Journal) markAnswered(ids ...string) {
	j.returned.mu.Lock()
	defer j.returned.mu.Unlock()
	if ids = slices.DeleteFunc(ids, func(id string) bool { return j.returned.timers[id] == nil }); len(ids) == 0 {
		return
	}
	_ = j.transact(crash, func(tx *sql.Tx) error { // without the mark, a repeat gets the receipt and sends nothing
		_, err := tx.Exec(`UPDATE writes SET answered = 1 WHERE id IN (SELECT value FROM json_each(?))`, string(jsonvalue.Encode(ids)))
		return err
	})
	for _, id := range ids {
		j.returned.timers[id].Stop()
		delete(j.returned.timers, id)
	}
}
