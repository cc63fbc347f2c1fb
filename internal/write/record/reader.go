package record

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

const (
	readsAtOnce = 8
	// listFrom is how many records are worth reading a list for.
	listFrom = 5
)

// errLong stops the reading of a list that has more pages than its caller allows.
var errLong = fault.New(fault.LimitExceeded, "The list is too long to read.")

// Reader reads from ScalePad, never from a cache. It makes each request once, so a new Reader is needed to see a change.
type Reader struct {
	exec   *call.Executor
	caller access.Caller
	memo   sync.Map // of a func() (page, error) for each request
}

// NewReader returns a reader that has read nothing.
func NewReader(exec *call.Executor, caller access.Caller) *Reader {
	return &Reader{exec: exec, caller: caller}
}

// Each runs work for 0 to n-1, a few at a time.
func Each(n int, work func(i int)) {
	var group errgroup.Group
	var panicked sync.Map
	group.SetLimit(readsAtOnce)
	for i := range n {
		group.Go(func() error {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(0, cause)
				}
			}()
			work(i)
			return nil
		})
	}
	_ = group.Wait() // no work returns an error
	if cause, did := panicked.Load(0); did {
		panic(cause) // on the caller's goroutine, where it becomes an error result
	}
}

type page struct {
	records []gjson.Result
	next    string
	total   int
}

// page fetches one page of a list, or the whole answer of any other read as one record.
func (r *Reader) page(ctx context.Context, tool string, arguments map[string]any, cursor string) (page, error) {
	fetch, _ := r.memo.LoadOrStore(tool+string(jsonvalue.Encode(arguments))+cursor, sync.OnceValues(func() (page, error) {
		source, err := r.exec.Source(ctx, r.caller, tool, arguments)
		if err != nil {
			return page{}, err
		}
		if source.Tool().Operation().Records == "" {
			response, err := r.exec.Send(ctx, source)
			if err != nil {
				return page{}, err
			}
			return page{records: []gjson.Result{gjson.ParseBytes(response.Body)}}, nil
		}
		fetched, err := r.exec.Page(ctx, source, cursor)
		read := page{next: fetched.Next, total: fetched.Total}
		for _, raw := range fetched.Records {
			read.records = append(read.records, gjson.Parse(raw))
		}
		return read, err
	}))
	return fetch.(func() (page, error))()
}

// scan shows each of a source's records to visit, until that returns false. It gives up on a list of more than maxPages.
func (r *Reader) scan(ctx context.Context, source *catalog.Source, arguments map[string]any, maxPages int, visit func(gjson.Result) bool) error {
	seen := map[string]bool{}
	for cursor := ""; !seen[cursor]; {
		seen[cursor] = true
		read, err := r.page(ctx, source.Tool, arguments, cursor)
		if err != nil {
			return err
		}
		for _, record := range read.records {
			items := []gjson.Result{record}
			if source.At != "" {
				items = record.Get(source.At).Array()
			}
			for _, item := range items {
				if !visit(item) {
					return nil
				}
			}
		}
		if cursor = read.next; cursor == "" {
			return nil
		}
		if len(seen) >= maxPages || len(read.records) > 0 && read.total/len(read.records) > maxPages {
			return errLong
		}
	}
	return fault.New(fault.Upstream, "The pages of %s go round in a circle.", source.Tool)
}

// One reads a record by itself, or finds it in its list where ScalePad has no other way.
func (r *Reader) One(ctx context.Context, ref Ref) Record {
	source := cmp.Or(ref.Kind.One, ref.Kind.All)
	record := Record{kind: ref.Kind, Listed: ref.Kind.One == nil}
	switch {
	case strings.HasPrefix(ref.ID, "{"):
		record.Err = fault.Invalid("It is not named by its id.")
	case source.Key != "":
		record.Err = r.scan(ctx, source, ref.fill(source.Arguments), math.MaxInt, func(row gjson.Result) bool {
			if row.Get(source.Key).String() == ref.ID {
				record.own = row
			}
			return !record.own.Exists()
		})
		if record.Err == nil && !record.own.Exists() {
			record.Err = fault.New(fault.NotFound, "ScalePad has no such %s.", ref.Kind.Noun)
		}
	default:
		var read page
		if read, record.Err = r.page(ctx, source.Tool, ref.fill(source.Arguments), ""); record.Err == nil {
			record.answer = read.records[0]
			record.own = record.answer.Get(cmp.Or(source.At, "@this"))
		}
	}
	if record.Err == nil && !record.isRecognised() {
		record.Err = fault.New(fault.Upstream, "The answer of %s does not look like one %s.", source.Tool, ref.Kind.Noun)
	}
	if rest := ref.Kind.Rest; ref.Rest && record.Err == nil && record.Get(rest.Key).String() != "" {
		owner := Ref{Arguments: map[string]any{"client_id": record.Get(ref.Kind.ClientID).String()}}
		_ = r.scan(ctx, rest, owner.fill(rest.Arguments), maxListPages, func(row gjson.Result) bool { // if it fails, those values are not known
			found := row.Get(rest.Key).String() == record.Get(rest.Key).String()
			if found {
				record.answer = gjson.Parse(`{"rest":` + row.Raw + "}")
			}
			return !found
		})
	}
	return record
}

// Siblings returns the ids of the records that share one answer, such as a quote's lines. The result is not nil.
func (r *Reader) Siblings(ctx context.Context, ref Ref) ([]string, error) {
	ids, source := []string{}, ref.Kind.One
	if err := r.scan(ctx, source, ref.fill(source.Arguments), 1, func(row gjson.Result) bool {
		ids = append(ids, row.Get(source.Key).String())
		return true
	}); err != nil {
		return nil, err
	}
	return ids, nil
}

// Route says where a record may be read from.
type Route uint8

// The routes.
const (
	Cheapest Route = iota // its list, if that takes fewer requests
	ByItself
	ByList // its list, and by itself only if that lacks it
)

// Wanted is a record to read.
type Wanted struct {
	Ref
	Route Route
}

// All reads many records, from their lists where that is allowed and takes fewer requests.
func (r *Reader) All(ctx context.Context, wanted []Wanted) []Record {
	byList := map[string][]int{}
	var lists []string
	for i, want := range wanted {
		if all := want.Kind.All; all != nil && want.Route != ByItself {
			list := all.Tool + string(jsonvalue.Encode(want.fill(all.Arguments)))
			if byList[list] == nil {
				lists = append(lists, list)
			}
			byList[list] = append(byList[list], i)
		}
	}
	records := make([]Record, len(wanted))
	Each(len(lists), func(i int) { r.fromList(ctx, wanted, byList[lists[i]], records) })
	Each(len(wanted), func(i int) {
		if records[i].kind == nil {
			records[i] = r.One(ctx, wanted[i].Ref)
		}
	})
	return records
}

// fromList looks for the wanted records at these places in their list, and fills in those that it finds.
func (r *Reader) fromList(ctx context.Context, wanted []Wanted, places []int, records []Record) {
	first, missing := wanted[places[0]], map[string][]int{}
	for _, i := range places {
		missing[wanted[i].ID] = append(missing[wanted[i].ID], i)
	}
	maxPages := len(missing)
	if first.Route == ByList || first.Kind.One == nil {
		maxPages = math.MaxInt
	} else if len(missing) < listFrom {
		return
	}
	all := first.Kind.All
	err := r.scan(ctx, all, first.fill(all.Arguments), maxPages, func(row gjson.Result) bool {
		id := row.Get(all.Key).String()
		for _, i := range missing[id] {
			records[i] = Record{kind: wanted[i].Kind, Listed: true, own: row}
		}
		delete(missing, id)
		return len(missing) > 0
	})
	if kind := fault.KindOf(err); err == nil || errors.Is(err, errLong) || first.Route != ByList && kind != fault.Unauthorized && kind != fault.NotSubscribed {
		return
	}
	for _, places := range missing {
		for _, i := range places {
			records[i] = Record{kind: wanted[i].Kind, Listed: true, Err: err}
		}
	}
}
