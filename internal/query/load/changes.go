package load

import (
	"strings"
	"time"

	"scalepad-mcp/internal/value/dates"
)

// clockSlack allows for times in whole seconds, and for ScalePad's clock differing a little from ours.
const clockSlack = 2 * time.Second

// changes is the signs that a list has changed while one chain read it.
//
// A swap is one record removed before the cursor and one added after it, between the same two pages. It hides a record
// and leaves the count as it was. But the added record comes on a later page, and its own timestamps give it away.
type changes struct {
	since      time.Time
	rose, fell int // by how much ScalePad's count has moved, in sum
	created    int // records that were made since the chain began
	updated    int // records that were edited since then, and so may only now have come to match a filter
}

func watchChanges() changes { return changes{since: time.Now().Add(-clockSlack)} }

func (c *changes) noteCount(before, now int) {
	c.rose += max(now-before, 0)
	c.fell += max(before-now, 0)
}

func (c *changes) noteRecord(record string, isFiltered bool) {
	if c.hasRecent(record, `created_at":"`) {
		c.created++
	} else if isFiltered && c.hasRecent(record, `updated_at":"`) {
		c.updated++
	}
}

// hasRecent looks at every field whose name has this ending. It searches the text, as parsing each record costs far more.
func (c *changes) hasRecent(record, ending string) bool {
	for {
		_, rest, found := strings.Cut(record, ending)
		if !found {
			return false
		}
		var text string
		text, record, _ = strings.Cut(rest, `"`)
		if at, _, err := dates.Parse(text); err == nil && !at.Before(c.since) && time.Until(at) <= clockSlack {
			return true
		}
	}
}

// drift returns how many records the count showed to come or go.
func (c *changes) drift() int { return c.rose + c.fell }

func (c *changes) any() bool { return c.drift()+c.created+c.updated > 0 }

// suggestSwap reports whether more records were made than the count shows, or records are both coming and going.
func (c *changes) suggestSwap() bool { return c.created > c.rose || c.rose > 0 && c.fell > 0 }
