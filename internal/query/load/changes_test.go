package load_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
)

// changing returns the read with each answer passed through change.
func changing(read load.Read, change func(part load.Part, cursor string, page load.Page) load.Page) load.Read {
	page := read.Page
	read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
		got, err := page(ctx, part, cursor)
		return change(part, cursor, got), err
	}
	return read
}

func TestOneRecordRemovedAndOneAddedBetweenTwoPagesHideNone(t *testing.T) {
	for name, test := range map[string]struct {
		records  int
		read     func(*scalePad) load.Read
		isEdited bool // the record that comes is an old one, which now matches the filter
	}{
		"a short list":         {200, (*scalePad).plain, false},
		"a long list":          {1000, (*scalePad).plain, false},
		"a filtered list":      {200, func(s *scalePad) load.Read { read := s.plain(); read.Filtered = true; return read }, true},
		"a long filtered list": {1000, func(s *scalePad) load.Read { read := s.plain(); read.Filtered = true; return read }, true},
		"a client's list":      {1000, func(s *scalePad) load.Read { s.clients = 2; return s.byClient(1) }, false},
		"read at both ends":    {1000, func(s *scalePad) load.Read { s.clients = 2; read := s.byClient(1); read.SortsByID = true; return read }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(test.records)
			slices.SortFunc(s.records, func(a, b *record) int { return a.id - b.id })
			for _, r := range s.records {
				r.client, r.id = 1, 2*r.id
			}
			stayed, swapped := slices.Clone(s.records[1:]), false
			read := changing(test.read(s), func(part load.Part, cursor string, page load.Page) load.Page {
				if part.Sort != "-id" && cursor == "60" && !swapped {
					added := &record{id: 201, client: 1, created: time.Now().Unix(), updated: time.Now().Unix()}
					if swapped = true; test.isEdited {
						added.created = firstDay
					}
					s.edit(func() { s.records = slices.Insert(s.records[1:], 100, added) })
				}
				return page
			})
			t.Log(name)
			if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), stayed); !swapped {
				t.Error("the list never changed")
			}
		})
	}
}

func TestRecordsThatAreAddedDoNotMakeUpForOneThatIsHidden(t *testing.T) {
	for name, test := range map[string]struct {
		change    func(records []*record, added *record) []*record
		isUndated bool
	}{
		"an edit moves a record to a page that was read": {change: func(records []*record, added *record) []*record {
			return slices.Concat(records[999:], records[:999], []*record{added})
		}},
		"two come and one goes, with no timestamps": {isUndated: true, change: func(records []*record, added *record) []*record {
			return append(records[1:], added, &record{id: -2})
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(1000)
			time.AfterFunc(10*time.Second, func() {
				s.edit(func() { s.records = test.change(s.records, &record{id: -1, created: time.Now().Unix()}) })
			})
			set := mustLoad(t, newCache(t), load.Order{}, changing(s.plain(), func(_ load.Part, _ string, page load.Page) load.Page {
				for i := 0; test.isUndated && i < len(page.Records); i++ {
					page.Records[i] = strings.ReplaceAll(page.Records[i], "_at", "")
				}
				return page
			}))
			t.Log(name)
			wantEachOnce(t, set, s.records)
		})
	}
}

func TestARecordAddedAndAnotherRemovedLaterCostNoSecondPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		time.AfterFunc(10*time.Second, func() {
			s.edit(func() { s.records = append(s.records, &record{id: -1, created: time.Now().Unix()}) })
		})
		time.AfterFunc(20*time.Second, func() { s.edit(func() { s.records = s.records[1:] }) })
		if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.plain()), s.records); s.sent() > 52 {
			t.Errorf("%d requests for 50 pages", s.sent())
		}
	})
}

func TestARecordThatIsOnlyAddedToALongListCostsNoSecondPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		time.AfterFunc(10*time.Second, func() {
			s.edit(func() { s.records = append(s.records, &record{id: -1, created: time.Now().Unix()}) })
		})
		if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.plain()), s.records); s.sent() != 51 {
			t.Errorf("%d requests for 51 pages", s.sent())
		}
	})
}

func TestARemovalHidesNoRecordWhereABoundIsAppliedHere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(200)
		time.AfterFunc(3*time.Second, func() { s.edit(func() { s.records = s.records[1:] }) })
		set := mustLoad(t, newCache(t), load.Order{}, changing(s.plain(), func(_ load.Part, _ string, page load.Page) load.Page {
			page.Total, page.TotalWithSkipped = -1, page.Total
			return page
		}))
		wantEachOnce(t, set, s.records)
	})
}

func TestAnEmptyAnswerOnTheWayLosesNoRecord(t *testing.T) {
	for name, read := range map[string]func(*scalePad) load.Read{
		"plain": (*scalePad).plain, "by time": (*scalePad).core, "by facets": (*scalePad).faceted,
		"by client": func(s *scalePad) load.Read { return s.byClient(100) },
	} {
		for _, times := range []int32{1, 4} {
			for first := int32(2); first < 30; first += 3 {
				synctest.Test(t, func(t *testing.T) {
					s := evenList(500)
					var requests atomic.Int32
					job := newCache(t).Begin(load.Order{})
					set, err := job.Load(t.Context(), changing(read(s), func(_ load.Part, _ string, page load.Page) load.Page {
						if request := requests.Add(1); request >= first && request < first+times {
							return load.Page{Took: page.Took}
						}
						return page
					}))
					if err == nil && set.Rows != 500 || err != nil && (times == 1 || fault.KindOf(err) != fault.Incomplete) {
						t.Errorf("%s, with %d empty answers from request %d: got %v, and %+v", name, times, first, err, job.Status())
					}
				})
			}
		}
	}
}

func TestAnExpiredCursorStartsTheListAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		read := s.plain()
		expiries := []time.Time{time.Now().Add(15 * time.Second), time.Now().Add(45 * time.Second)}
		read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			if len(expiries) > 0 && time.Now().After(expiries[0]) && len(cursor) > 0 {
				expiries = expiries[1:]
				return load.Page{}, fault.New(fault.Rejected, "bad cursor")
			}
			return s.page(ctx, part, cursor)
		}
		if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records); len(expiries) > 0 {
			t.Error("a cursor was never refused")
		}
	})
}

func TestAListWithNoEndIsNotSaidToGoOnAtTheNextCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &list{pages: []load.Page{page("1", -1, `{"id":1}`), page("1", -1, `{"id":2}`)}}
		if _, err := source.load(t.Context(), newCache(t).Begin(load.Order{})); err == nil || load.IsTransient(err) {
			t.Errorf("got %v, want a lasting failure", err)
		}
	})
}

func TestARecordWithNoTimestampIsNotLostBehindANewOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		undated, read := s.records[500], s.core()
		undated.created, read.Times, read.Clients = 1<<41, read.Times[:1], nil // no bound lets it through
		time.AfterFunc(time.Second, func() {
			s.edit(func() { s.records = append(s.records, &record{id: -1, created: time.Now().Unix()}) })
		})
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
	})
}
