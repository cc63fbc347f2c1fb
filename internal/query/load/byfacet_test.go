package load_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
)

// The rate limit lets 250 requests through in 29.5 s.
func TestAListWithFacetsLoadsNearThePaceOfTheRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pages = 250
		s, start := evenList(20*pages), time.Now()
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.faceted()), s.records)
		if s.sent() > pages*5/4 || time.Since(start) > 44*time.Second {
			t.Errorf("%d requests for %d pages, in %s", s.sent(), pages, time.Since(start))
		}
	})
}

func TestAFacetThatDoesNotDivideTheListLosesNoRecord(t *testing.T) {
	refusing := func(status int, picks func(load.Part) bool) func(*scalePad, load.Read) load.Read {
		return func(_ *scalePad, read load.Read) load.Read {
			return failing(read, func(part load.Part) error {
				if picks(part) {
					return &fault.Error{Kind: fault.Unauthorized, Status: status}
				}
				return nil
			})
		}
	}
	ignoring := func(kept func(load.Part) load.Part) func(*scalePad, load.Read) load.Read {
		return func(s *scalePad, read load.Read) load.Read {
			read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
				return s.page(ctx, kept(part), cursor)
			}
			return read
		}
	}
	for name, spoil := range map[string]func(*scalePad, load.Read) load.Read{
		"a value is not listed":   func(s *scalePad, read load.Read) load.Read { s.records[900].kinds[0] = 9; return read },
		"a filter is withheld":    refusing(http.StatusForbidden, func(part load.Part) bool { return len(part.Among) > 1 }),
		"the sort is withheld":    refusing(http.StatusPaymentRequired, func(part load.Part) bool { return part.Sort != "" }),
		"the filters are ignored": ignoring(func(load.Part) load.Part { return load.Part{} }),
		"the sort is ignored":     ignoring(func(part load.Part) load.Part { part.Sort = ""; return part }),
	} {
		synctest.Test(t, func(t *testing.T) {
			const pages = 100
			s := evenList(20 * pages)
			if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, spoil(s, s.faceted())), s.records); s.sent() > pages*3/2 {
				t.Errorf("%s: %d requests for %d pages", name, s.sent(), pages)
			}
		})
	}
}

func TestARecordThatMovesToAPartThatWasReadIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(5000)
		read := s.faceted()
		for _, r := range s.records[10:] { // which leaves one short part, that is read early
			r.kinds[0] = min(r.kinds[0], 2)
		}
		last := s.records[len(s.records)-1]
		last.kinds = [2]int{1, 0}
		time.AfterFunc(12*time.Second, func() { s.edit(func() { last.kinds[0] = 3 }) })
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
	})
}

func TestARecordThatTakesAnothersPlaceInAPartThatWasReadIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(5000)
		read := s.faceted()
		for i, r := range s.records {
			if r.kinds[0] = min(r.kinds[0], 2); i < 50 { // one part of three pages, that is read early
				r.kinds[0] = 3
			}
		}
		first, last := s.records[0], s.records[len(s.records)-1]
		last.kinds = [2]int{1, 0}
		time.AfterFunc(12*time.Second, func() { s.edit(func() { first.kinds[0], last.kinds[0] = 2, 3 }) })
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
	})
}
