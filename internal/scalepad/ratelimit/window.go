package ratelimit

import (
	"container/list"
	"time"
)

const (
	// transit is the longest that a request is taken to need to reach the receiver, connecting included.
	transit = time.Second
	// grain lets slots that come free together share one entry, so that a window's size does not grow with the allowance.
	grain = time.Millisecond
)

// window counts the requests that the receiver may still be counting.
//
// The receiver counts a request from its arrival, which cannot be seen from here. It lies before the answer and
// within transit of the sending, so a slot is held for one window from whichever of those two comes first.
type window struct {
	inTransit list.List // of time.Time: when each request that may not have arrived yet was sent
	arrived   []batch   // in order of time
	held      int       // the sum of arrived
}

type batch struct {
	freeAt time.Time
	slots  int
}

func (w *window) used() int { return w.inTransit.Len() + w.held }

func (w *window) send(now time.Time) *list.Element { return w.inTransit.PushBack(now) }

// remove reports whether the request was still in transit.
func (w *window) remove(request *list.Element) bool {
	before := w.inTransit.Len()
	w.inTransit.Remove(request)
	return w.inTransit.Len() < before
}

func (w *window) arrive(request *list.Element, now time.Time, rule Rule) {
	w.advance(now, rule)
	if w.remove(request) {
		w.hold(now.Add(rule.Window))
	}
}

func (w *window) hold(until time.Time) {
	w.held++
	if last := len(w.arrived) - 1; last >= 0 && !until.After(w.arrived[last].freeAt) {
		w.arrived[last].slots++
		return
	}
	w.arrived = append(w.arrived, batch{freeAt: until.Add(grain), slots: 1})
}

// advance counts as arrived the requests that must have by now, and frees the slots whose time is up.
func (w *window) advance(now time.Time, rule Rule) {
	for oldest := w.inTransit.Front(); oldest != nil; oldest = w.inTransit.Front() {
		arrival := oldest.Value.(time.Time).Add(transit)
		if arrival.After(now) {
			break
		}
		w.inTransit.Remove(oldest)
		w.hold(arrival.Add(rule.Window))
	}
	for len(w.arrived) > 0 && !w.arrived[0].freeAt.After(now) {
		w.held -= w.arrived[0].slots
		w.arrived = w.arrived[1:]
	}
}

// nextFree returns the least time until a slot comes free.
func (w *window) nextFree(now time.Time, rule Rule) time.Duration {
	if len(w.arrived) == 0 {
		return rule.Window
	}
	return w.arrived[0].freeAt.Sub(now)
}
