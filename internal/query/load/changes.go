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
// With a cursor that is an offset, every record that enters the list leaves a trace. One that enters before the cursor
// pushes another onto the next page again. One that enters after it comes on a later page, with a recent timestamp.
// If there are more traces than the count rose by, some record has left or moved at the same time, and may have hidden one.
type changes struct {
	since      time.Time
	rose, fell int  // by how much ScalePad's count has moved, in sum
	created    int  // records that were made since the chain began
	repeated   int  // records that an earlier page of the first pass had brought
	isDated    bool // the records say when they were made and, if an edit can bring one into the list, when they were edited
	updated    int  // records that were edited since then, and so may only now have come to match a filter
	edited     bool // one was edited since then, in a list with no filter of its own. It may have come from another part
}

func watchChanges() changes { return changes{since: time.Now().Add(-clockSlack)} }

func (c *changes) noteCount(before, now int) {
	c.rose += max(now-before, 0)
	c.fell += max(before-now, 0)
}

func (c *changes) noteRecord(record string, isFiltered bool) {
	const createdAt, updatedAt = `created_at":"`, `updated_at":"`
	c.isDated = c.isDated || strings.Contains(record, createdAt) && (!isFiltered || strings.Contains(record, updatedAt))
	if c.hasRecent(record, createdAt) {
		c.created++
	} else if c.hasRecent(record, updatedAt) {
		if c.edited = !isFiltered; isFiltered {
			c.updated++
		}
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

// hasUncountedJoin reports whether more records have joined than the count rose by, so that one has left somewhere.
func (c *changes) hasUncountedJoin() bool { return c.created+c.updated+c.repeated > c.rose }

// mayHideRecord reports whether the changes are more than the count explains. Repeats alone are no sign: some lists always have them.
func (c *changes) mayHideRecord() bool {
	traces := c.created + c.updated + c.repeated
	// Where some additions leave no trace, a surplus of traces cannot show.
	return c.any() && traces > c.rose || traces < c.rose && (c.fell > 0 || !c.isDated)
}
