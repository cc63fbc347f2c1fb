package tables

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
)

// Account is one caller's way to ScalePad. It checks the caller's rights, and must be safe for concurrent use.
type Account interface {
	// Read returns every record of a read.
	Read(ctx context.Context, tool string, arguments map[string]any) (*load.Set, error)
	// Loaded reports whether Read would make no request.
	Loaded(ctx context.Context, tool string, arguments map[string]any) bool
	// Count returns how many records a read has, or -1 if ScalePad does not say.
	Count(ctx context.Context, tool string, arguments map[string]any) (int, error)
	Zone(ctx context.Context) (*time.Location, error)
	// Tenant is whom the memory for the caller's facts counts against.
	Tenant() memory.Owner
	// Contain turns a panic of work into an error.
	Contain(ctx context.Context, work func() error) error
}

// Session loads tables for one call, which sees one list of clients and one "today". It is safe for concurrent use.
type Session struct {
	account Account
	memo    tenantMemo
	now     time.Time

	calendar  once[*calendar]
	zoneErr   atomic.Pointer[error]
	directory once[*directory]
	rosters   map[catalog.Domain]*once[*roster]
}

// NewSession returns a session that has read nothing yet.
func NewSession(account Account, memo *Memo) *Session {
	return &Session{
		account: account, memo: tenantMemo{memo, account.Tenant()}, now: time.Now(),
		rosters: map[catalog.Domain]*once[*roster]{catalog.LifecycleManager: {}, catalog.ControlMap: {}},
	}
}

// Now returns the moment at which the session began.
func (s *Session) Now() time.Time { return s.now }

// Zone returns the caller's time zone. The first call may make a request. If that fails it returns UTC, and sets ZoneErr.
func (s *Session) Zone(ctx context.Context) *time.Location { return s.days(ctx).zone }

// ZoneErr returns why the zone could not be read. Nothing that the session has worked out may be used then.
func (s *Session) ZoneErr() error {
	if err := s.zoneErr.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Session) days(ctx context.Context) *calendar {
	days, _ := s.calendar.get(func() (*calendar, error) {
		zone, err := s.account.Zone(ctx)
		s.zoneErr.Store(&err)
		return &calendar{zone: zone, today: dayText(s.now.In(zone))}, nil
	})
	return days
}

// once keeps the first value that was made without an error.
type once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (o *once[T]) get(create func() (T, error)) (_ T, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.value, err = create()
		o.done = err == nil
	}
	return o.value, err
}

func versionOf(set *load.Set) string {
	if set == nil {
		return ""
	}
	return strconv.FormatUint(set.Version, 10)
}
