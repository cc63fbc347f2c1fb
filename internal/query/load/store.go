package load

import (
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"scalepad-mcp/internal/redisstore"
)

// StoreBytes bounds the sets of all tenants in the shared store.
const StoreBytes = 512 << 20

// The store's indexes of all sets: when each is to be dropped, and its size.
const endsName, sizesName = redisstore.Prefix + "cache:ends", redisstore.Prefix + "cache:sizes"

var (
	//go:embed lease.lua
	leaseScript string
	//go:embed reserve.lua
	reserveScript string
	//go:embed prolong.lua
	prolongScript string
)

// Store shares finished sets with the other replicas, sealed under keys derived from each tenant's credentials.
// It is only a cache: whatever is wrong with it, the answer is to load from ScalePad. So its methods return no errors.
type Store struct {
	redis *redisstore.Store
	limit int

	take, reserve, prolong, release, push, pages, put, remove, times *redisstore.Script
}

// OpenStore connects in the background to a store that is to hold at most limit bytes.
// It calls report whenever the store comes up (nil) or goes down (the cause).
func OpenStore(url string, limit int, report func(error)) *Store {
	ping := redisstore.NewScript(0, `return 1`)
	return &Store{
		redis:   redisstore.Open(url, func(run redisstore.Runner) error { _, err := run(ping); return err }, report),
		limit:   limit,
		take:    redisstore.NewScript(2, leaseScript),
		reserve: redisstore.NewScript(5, reserveScript),
		prolong: redisstore.NewScript(2, prolongScript),
		release: redisstore.NewScript(1, `if redis.call('HGET', KEYS[1], 'holder') == ARGV[1] then redis.call('DEL', KEYS[1]) end`),
		push:    redisstore.NewScript(1, `redis.call('RPUSH', KEYS[1], unpack(ARGV, 2)) redis.call('PEXPIRE', KEYS[1], ARGV[1])`),
		pages:   redisstore.NewScript(1, `if redis.call('TYPE', KEYS[1]).ok == 'list' then return redis.call('LRANGE', KEYS[1], ARGV[1], ARGV[2]) end return {}`),
		put:     redisstore.NewScript(1, `redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])`),
		remove:  redisstore.NewScript(1, `return redis.call('GETDEL', KEYS[1])`),
		times:   redisstore.NewScript(2, `return redis.call('MGET', KEYS[1], KEYS[2])`),
	}
}

func (s *Store) close() { s.redis.Close() }

func readName(secret []byte, key string) string { return storeName(secret, "read "+key) }

func revokedName(secret []byte, account string) string { return storeName(secret, "revoked "+account) }

// lastEvents returns when the read's stored set ended, and when its credentials were last refused. Either may be long ago.
func (s *Store) lastEvents(secret []byte, read Read) (ended, revoked time.Time) {
	times, err := redis.Int64s(s.redis.Run(s.times, readName(secret, read.Key)+":ended", revokedName(secret, read.Account)))
	if err != nil {
		return time.Time{}, time.Time{}
	}
	return time.UnixMilli(times[0]), time.UnixMilli(times[1])
}

func (s *Store) notBefore(secret []byte, read Read) time.Time {
	ended, revoked := s.lastEvents(secret, read)
	if ended.After(revoked) {
		return ended
	}
	return revoked
}

func (s *Store) holds(secret []byte, read Read) bool {
	ended, revoked := s.lastEvents(secret, read)
	return ended.After(revoked) && time.Since(ended) < MaxAge
}

// revoke rounds the time up, so that it covers a set that ended within the same millisecond.
func (s *Store) revoke(secret []byte, account string) {
	_, _ = s.redis.Run(s.put, revokedName(secret, account), time.Now().UnixMilli()+1, MaxResumedAge.Milliseconds())
}

// keep gives the stored sets of these reads another MaxAge.
func (s *Store) keep(secret []byte, keys []string) {
	const atOnce = 1000 // which keeps one command within the store's timeout
	for some := range slices.Chunk(keys, atOnce) {
		arguments := []any{endsName, sizesName, MaxAge.Milliseconds()}
		for _, key := range some {
			arguments = append(arguments, readName(secret, key))
		}
		if _, err := s.redis.Run(s.prolong, arguments...); err != nil {
			return
		}
	}
}

func bookmarkName(order Order) string {
	return fmt.Sprintf("bookmark %d %s", order.Freshness, order.Key)
}

func (s *Store) putBookmark(order Order, since time.Time) bool {
	what := bookmarkName(order)
	sealed := newSeal(order.Secret, what).close("since", since.AppendFormat(nil, time.RFC3339Nano))
	_, err := s.redis.Run(s.put, storeName(order.Secret, what), sealed, MaxAge.Milliseconds())
	return err == nil
}

func (s *Store) takeBookmark(order Order) (time.Time, bool) {
	what := bookmarkName(order)
	sealed, _ := redis.Bytes(s.redis.Run(s.remove, storeName(order.Secret, what)))
	text, _ := newSeal(order.Secret, what).open("since", sealed)
	since, err := time.Parse(time.RFC3339Nano, string(text))
	return since, err == nil
}
