// Package brief sums up one client across all five products, in a result short enough to read whole.
// Every figure is a SELECT over the tables, so it agrees with what scalepad_query answers.
package brief

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// MaxBytes bounds a brief, unless MCP_MAX_RESULT_BYTES is smaller.
const MaxBytes = 12_000

// Maker makes briefs. It shares the query engine's cache.
type Maker struct {
	engine   *query.Engine
	maxBytes int
}

// New returns a Maker.
func New(engine *query.Engine, cfg *config.Config) *Maker {
	return &Maker{engine: engine, maxBytes: min(MaxBytes, cfg.MaxResultBytes)}
}

// Request asks for a brief.
type Request struct {
	Client   string // an id or a name
	From, To string // days, or empty
	Refresh  bool
}

// assumed describes the part of the period that the request left to the default.
func (r Request) assumed() string {
	switch hasFrom, hasTo := strings.TrimSpace(r.From) != "", strings.TrimSpace(r.To) != ""; {
	case hasFrom && hasTo:
		return ""
	case hasFrom:
		return "to today"
	case hasTo:
		return "from the start of that quarter"
	default:
		return "the last full quarter"
	}
}

// Brief is the result of one call.
type Brief struct {
	Text         []byte // JSON
	IsUnfinished bool   // a section ran out of time, and the same request goes on from there
}

// Make returns the brief.
func (m *Maker) Make(ctx context.Context, caller access.Caller, request Request, progress query.Progress) (Brief, error) {
	if err := caller.Allow(catalog.Read); err != nil {
		return Brief{}, err
	}
	session := m.engine.Open(caller, query.Options{Key: "brief " + string(jsonvalue.Encode(request)), Refresh: request.Refresh, Progress: progress})
	defer session.Close()
	made, err := m.make(ctx, session, caller, request)
	if err == nil && !made.IsUnfinished {
		session.Answered()
	}
	return made, err
}

func (m *Maker) make(ctx context.Context, session *query.Session, caller access.Caller, request Request) (Brief, error) {
	account, err := readAccount(ctx, session, caller.Domains())
	if err != nil {
		return Brief{}, err
	}
	client, err := tables.Choose(account.clients, account.listedBy, request.Client)
	if err != nil {
		return Brief{}, err
	}
	today := account.Today(ctx)
	period, err := dates.NewPeriod(request.From, request.To, today)
	if err != nil {
		return Brief{}, fault.Invalid("%v.", err)
	}

	wanted := slices.DeleteFunc(topics(), func(t topic) bool { return !caller.Domains().Has(t.product) })
	sections := make([]section, len(wanted))
	var group sync.WaitGroup
	for i, next := range wanted {
		group.Go(func() {
			found, err := m.buildSection(ctx, account, client, period, next)
			if err != nil {
				found = failure(err)
			}
			found.name = next.name
			sections[i] = found
		})
	}
	profile, err := newClientQueries(account.ForClient(client.ID), period).profile(ctx, client, account.listedBy)
	group.Wait()
	var unfinished error
	for _, next := range sections {
		unfinished = cmp.Or(unfinished, next.unfinished)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			err = cmp.Or(unfinished, err)
		}
		return Brief{}, err
	}
	text, err := newDocument(profile, period, request.assumed(), today, catalog.AllDomains&^caller.Domains()).render(sections, m.maxBytes)
	return Brief{Text: text, IsUnfinished: unfinished != nil}, err
}

// buildSection makes one section. If that fails, its secondary product may be the one that is down, so it is tried again without it.
func (m *Maker) buildSection(ctx context.Context, account *account, client *tables.Client, period dates.Period, subject topic) (found section, err error) {
	if err := account.failures[subject.product]; err != nil {
		return found, err
	}
	try := func(session *query.Session, clientID string) error {
		return m.engine.Contain(ctx, func() (err error) {
			found, err = newClientQueries(session.ForClient(clientID), period).buildSection(ctx, subject)
			return err
		})
	}
	err, lacksSecondary := try(account.Session, client.ID), account.failures[subject.secondary] != nil
	if subject.secondary != 0 && !lacksSecondary && (isDown(err) || fault.KindOf(err) == fault.Unauthorized) {
		session := account.Within(catalog.AllDomains &^ catalog.Domains(subject.secondary))
		same, retryErr := sameClient(ctx, session, client)
		if same != nil {
			retryErr = try(session, same.ID)
		}
		if same != nil && retryErr == nil || query.RanOutOfTime(retryErr) {
			err, lacksSecondary = retryErr, true
		}
	}
	if lacksSecondary {
		found.notes = append(found.notes, subject.secondary.Title()+" could not be read, so "+subject.withoutSecondary+".")
	}
	return found, err
}
