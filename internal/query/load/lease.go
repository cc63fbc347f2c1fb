package load

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"scalepad-mcp/internal/value/jsonvalue"
)

const (
	leaseLife = 5 * time.Second // after which another replica takes over from one that died
	renewEach = time.Second
	askEach   = 100 * time.Millisecond
	// pagesAtOnce keeps one command to about a megabyte, and so within the store's timeout.
	pagesAtOnce = 32
)

// lease is the right to load one read, which one replica has at a time.
type lease struct {
	store    *Store
	entry    *entry
	name, id string
	seal     seal
	stop     context.CancelFunc
	renewing sync.WaitGroup
}

// manifest is the first item of a stored set. Its pages follow.
type manifest struct {
	Load           string // the lease's id, which each page is bound to
	Rows, Repeats  int
	Pages, Bytes   int
	Fields         []Field
	Overflow       bool
	Started, Ended time.Time
}

func (s *Store) lease(secret []byte, key string, e *entry) *lease {
	return &lease{store: s, entry: e, name: readName(secret, key), id: rand.Text(), seal: newSeal(secret, "read "+key)}
}

// acquire waits until no other replica loads the read, and shows that one's progress meanwhile. The caller must release it.
func (l *lease) acquire(ctx context.Context, oldestStart time.Time) error {
	for {
		held, reply := l.ask(oldestStart)
		if held {
			break
		}
		var reported progress
		if text, err := l.seal.open("progress", reply); err == nil && json.Unmarshal(text, &reported) == nil {
			l.entry.update(func() {
				if reported.Pages != l.entry.Pages {
					l.entry.progress, l.entry.movedAt = reported, time.Now()
				}
			})
		}
		select {
		case <-time.After(askEach):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	l.entry.update(func() { l.entry.progress, l.entry.paceFrom = progress{}, time.Now() })
	ctx, l.stop = context.WithCancel(ctx)
	l.renewing.Go(func() { l.renew(ctx) })
	return nil
}

// ask takes or renews the lease; lease.lua describes the reply. While the store is down, every replica holds it.
func (l *lease) ask(oldestStart time.Time) (held bool, reply []byte) {
	e := l.entry
	e.cache.mu.Lock()
	own, waiting := e.progress, e.users > 0
	e.cache.mu.Unlock()
	values, err := redis.Values(l.store.redis.Run(l.store.take, l.name+":lease", l.name+":replaced",
		l.id, e.started.UnixMilli(), oldestStart.UnixMilli(), leaseLife.Milliseconds(), l.seal.close("progress", jsonvalue.Encode(own)), waiting,
		MaxAge.Milliseconds()))
	if err == nil {
		_, err = redis.Scan(values, &held, &reply)
	}
	return held || err != nil, reply
}

// renew keeps the lease, and keeps the load going for the calls that wait on other replicas.
func (l *lease) renew(ctx context.Context) {
	for ticks := time.Tick(renewEach); ; {
		select {
		case <-ticks:
			switch held, reply := l.ask(time.Time{}); {
			case held && string(reply) == "1":
				l.entry.update(func() { l.entry.keepAlive() })
			case !held && string(reply) == "replaced":
				l.entry.drop() // as after a refresh on this replica: it goes on only for the calls that already wait
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (l *lease) release() {
	l.stop()
	l.renewing.Wait()
	_, _ = l.store.redis.Run(l.store.release, l.name+":lease", l.id)
}

func pagePlace(load string, number int) string { return load + strconv.Itoa(number) }

// publish stores a set. If it stops halfway, the pages are fewer than the manifest says, and nobody uses them.
func (l *lease) publish(ctx context.Context, set *Set) {
	const overhead = 100 // for each item: the seal's, and the store's own
	s, life := l.store, MaxAge.Milliseconds()
	head := l.seal.close("manifest", jsonvalue.Encode(manifest{
		Load: l.id, Rows: set.Rows, Repeats: set.Repeats, Pages: len(set.pages), Bytes: set.bytes,
		Fields: set.Shape.Fields, Overflow: set.Shape.Overflow, Started: set.Started, Ended: set.Ended,
	}))
	bytes := len(head) + set.bytes + overhead*(len(set.pages)+10)
	if bytes > s.limit {
		return
	}
	reserved, _ := redis.Bool(s.redis.Run(s.reserve, l.name+":lease", l.name, l.name+":ended", endsName, sizesName,
		l.id, bytes, s.limit, life, set.Ended.UnixMilli()))
	if !reserved {
		return
	}
	_, err := s.redis.Run(s.push, l.name, life, head)
	number := 0
	for pages := range slices.Chunk(set.pages, pagesAtOnce) {
		if err != nil || ctx.Err() != nil {
			return
		}
		arguments := []any{l.name, life}
		for _, page := range pages {
			arguments = append(arguments, l.seal.close(pagePlace(l.id, number), page))
			number++
		}
		_, err = s.redis.Run(s.push, arguments...)
	}
}

// fetch returns the stored set, or nil if it is missing, not wanted, or not whole and untouched.
func (l *lease) fetch(codec *codec, isWanted func(*Set) bool) *Set {
	var head manifest
	first := l.items(0, 1)
	if len(first) == 0 {
		return nil
	}
	if text, err := l.seal.open("manifest", first[0]); err != nil || json.Unmarshal(text, &head) != nil {
		return nil
	}
	set := &Set{Rows: head.Rows, Repeats: head.Repeats, Started: head.Started, Ended: head.Ended, codec: codec, bytes: head.Bytes}
	set.Shape.Merge(Shape{Fields: head.Fields, Overflow: head.Overflow})
	if !isWanted(set) || l.entry.claim.Resize(set.size()) != nil {
		return nil
	}
	for len(set.pages) < head.Pages {
		items := l.items(1+len(set.pages), min(pagesAtOnce, head.Pages-len(set.pages)))
		if len(items) == 0 {
			return nil
		}
		for _, sealed := range items {
			page, err := l.seal.open(pagePlace(head.Load, len(set.pages)), sealed)
			if err != nil {
				return nil
			}
			set.pages = append(set.pages, page)
		}
	}
	return set
}

func (l *lease) items(from, count int) [][]byte {
	items, _ := redis.ByteSlices(l.store.redis.Run(l.store.pages, l.name, from, from+count-1))
	return items
}
