// Package review makes reports from the tables: a client's business review, and pages of an assistant's own blocks.
// It decides what is said. Package page decides how that looks.
package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// MaxYears bounds a review's period.
const MaxYears = 3

// Request is the arguments of scalepad_report.
type Request struct {
	Client   string // a name or id; empty for a page about the whole business
	From, To string
	Title    string
	Blocks   []Block
	SaveAs   string
}

// Report is a finished page, and what it says.
type Report struct {
	File    call.File
	Summary Summary

	age time.Duration // of the oldest data
}

// Maker makes reports. It reads through the query engine, and shares its cache.
type Maker struct {
	exec     *call.Executor
	engine   *query.Engine
	renderer func() *page.Renderer
}

// New returns a Maker that has built nothing yet.
func New(exec *call.Executor, engine *query.Engine) *Maker {
	return &Maker{exec: exec, engine: engine, renderer: sync.OnceValue(page.NewRenderer)}
}

// job is what the reports of one call share.
type job struct {
	*Maker
	Request
	session *query.Session
	domains catalog.Domains
	today   time.Time
	period  dates.Period
	clients []clients.Client
	brand   func() (page.Brand, []string)

	isForAll bool // the notes of many reviews are read together, so each must name its client
}

// Make returns one report.
func (m *Maker) Make(ctx context.Context, caller access.Caller, request Request, progress query.Progress) (report *Report, err error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	err = m.engine.InSession(ctx, caller, query.Options{Key: request.key(), Progress: progress}, func(session *query.Session) (err error) {
		report, err = m.makeOne(ctx, caller, session, request)
		return err
	})
	if err == nil && report.age > load.MaxAge {
		report.Summary.Notes = append(report.Summary.Notes, fmt.Sprintf("The oldest of these figures were read %.0f minutes ago.", report.age.Minutes()))
	}
	return report, err
}

// key is equal for a request that is made again, so that it goes on from where its loads stopped.
func (r Request) key() string { return "report " + string(jsonvalue.Encode(r)) }

// isCommand reports whether the caller is the command line. A tool call always has a deadline.
func isCommand(ctx context.Context) bool {
	_, hasDeadline := ctx.Deadline()
	return !hasDeadline
}

func (m *Maker) makeOne(ctx context.Context, caller access.Caller, session *query.Session, request Request) (*Report, error) {
	j, err := m.begin(ctx, caller, session, request, request.Client != "")
	if err != nil {
		return nil, err
	}
	if request.Client == "" {
		return j.make(ctx, nil)
	}
	found, err := session.FindClient(ctx, request.Client)
	if err != nil {
		return nil, err
	}
	client := clients.Client{ID: found.ID, Name: found.Name, City: found.City()}
	warnings, err := j.checkOtherClients(client)
	if err != nil {
		return nil, err
	}
	report, err := j.make(ctx, &client)
	if err == nil {
		report.Summary.Notes = append(report.Summary.Notes, warnings...)
	}
	return report, err
}

// MakeAll makes every client's review, and calls each with one after another. It loads every table once.
func (m *Maker) MakeAll(ctx context.Context, caller access.Caller, request Request, each func(*Report) error) error {
	done := map[string]bool{}
	return m.engine.InSession(ctx, caller, query.Options{Key: request.key(), Sweep: true}, func(session *query.Session) error {
		j, err := m.begin(ctx, caller, session, request, true)
		if err != nil {
			return err
		}
		j.isForAll = true
		return j.makeRest(ctx, done, each)
	})
}

// makeRest makes the reviews of the clients whose ids are not in done, and adds them to it.
func (j *job) makeRest(ctx context.Context, done map[string]bool, each func(*Report) error) error {
	warnings := map[string][]string{}
	for _, client := range j.clients {
		var err error
		if warnings[client.ID], err = j.checkOtherClients(client); err != nil {
			return err
		}
	}
	for _, client := range j.clients {
		if done[client.ID] {
			continue
		}
		report, err := j.make(ctx, &client)
		if err == nil {
			report.Summary.Notes = append(report.Summary.Notes, warnings[client.ID]...)
			err = each(report)
		}
		if err != nil {
			return err
		}
		done[client.ID] = true
	}
	return nil
}

func (r Request) check() error {
	name := strings.ToLower(strings.TrimSpace(r.SaveAs))
	switch {
	case r.Client == "" && len(r.Blocks) == 0:
		return fault.Invalid("There is nothing to report on.").Then("Give client for a business review, or blocks for a page of your own.")
	case slices.ContainsFunc([]string{".pdf", ".docx", ".pptx", ".xlsx", ".csv"}, func(ending string) bool { return strings.HasSuffix(name, ending) }):
		return fault.Invalid("A report is an HTML page, so it cannot be saved as %s.", jsonvalue.Quote(r.SaveAs)).
			Then("End the name with .html. A browser prints the page to PDF, and scalepad_query saves spreadsheets.")
	default:
		return checkBlocks(r.Blocks)
	}
}

func (m *Maker) begin(ctx context.Context, caller access.Caller, session *query.Session, request Request, needsClients bool) (_ *job, err error) {
	j := &job{Maker: m, Request: request, session: session, domains: caller.Domains(), today: session.Today(ctx)}
	j.brand = sync.OnceValues(func() (page.Brand, []string) { return m.readBrand(ctx, caller) })
	if j.period, err = dates.NewPeriod(request.From, request.To, j.today); err != nil {
		return nil, fault.Invalid("%v.", err)
	}
	// Days that are still to come would make this period look quieter than the last.
	if today := dates.DayOf(j.today); j.period.To.After(today) {
		j.period.To = today
	}
	switch {
	case j.period.From.After(j.period.To):
		return nil, fault.Invalid("The period has not begun: from is %s.", j.period.From.Format(time.DateOnly))
	case !j.period.To.Before(j.period.From.AddDate(MaxYears, 0, 0)):
		return nil, fault.New(fault.LimitExceeded, "The period %s is longer than the limit of %d years.", j.period, MaxYears)
	case !needsClients:
		return j, nil
	}
	known, _, err := session.Directory(ctx)
	for _, client := range known {
		j.clients = append(j.clients, clients.Client{ID: client.ID, Name: client.Name, City: client.City()})
	}
	return j, err
}

// make runs all of one report's queries at once, and renders the page. The client is nil for a page about the whole business.
func (j *job) make(ctx context.Context, client *clients.Client) (*Report, error) {
	q := &reportQueries{engine: j.engine, session: j.session, today: dates.DayOf(j.today), period: j.period}
	var wanted []topic
	if client != nil {
		q.session, wanted = j.session.ForClient(client.ID).ForOutsiders(), topics()
	}

	findings, blocks := make([]finding, len(wanted)), make([]shownBlock, len(j.Blocks))
	steps := []func() error{func() error { j.brand(); return nil }}
	for i, next := range wanted {
		steps = append(steps, func() (err error) { findings[i], err = q.runTopic(ctx, next); return err })
	}
	for i, next := range j.Blocks {
		steps = append(steps, func() (err error) {
			if blocks[i], err = q.block(ctx, next, j.today.Location()); err != nil {
				return fault.From(err).In("block %d", i+1)
			}
			return nil
		})
	}
	if err := q.runAll(ctx, steps); err != nil {
		return nil, err
	}

	document := j.cover(client)
	summary := Summary{TimeZone: dates.ZoneName(j.today.Location())}
	brand, notes := j.brand()
	document.Brand, summary.Notes = brand, slices.Clone(notes)
	if client != nil {
		summary.Client, summary.Period, summary.PreviousPeriod = client.Name, j.period.String(), j.period.Previous().String()
		document.Sections = reviewSections(findings)
		summary.addFindings(findings)
		for _, found := range findings { // also of a section that is left out, as that may be for the very records in doubt
			for _, doubt := range found.doubts {
				if note := either(j.isForAll, client.Name+": ", "") + doubt; !slices.Contains(summary.Notes, note) {
					summary.Notes = append(summary.Notes, note)
				}
			}
		}
		if !j.domains.Has(catalog.LifecycleManager) {
			summary.Notes = append(summary.Notes, "Devices, backups, people and contracts are left out: Lifecycle Manager says which are hidden from the client, and it is switched off here.")
		}
	}
	for _, block := range blocks {
		document.Sections = append(document.Sections, block.section)
		summary.addBlock(block, len(blocks))
	}
	document.Footer = j.footer(document.Brand, client)
	data, err := j.renderer().Render(document)
	return &Report{File: call.File{Name: j.fileName(client), MediaType: page.MediaType, Data: data}, Summary: summary, age: q.age}, err
}

func (q *reportQueries) runAll(ctx context.Context, steps []func() error) error {
	var group errgroup.Group
	for _, step := range steps {
		group.Go(func() error { return q.engine.Contain(ctx, step) })
	}
	return group.Wait()
}

// shownName drops the id by which the tables tell two clients of one name and city apart.
func shownName(client *clients.Client) string {
	return strings.TrimSuffix(client.Name, " ("+client.ID+")")
}

func (j *job) cover(client *clients.Client) page.Page {
	period := day(j.period.From) + " to " + day(j.period.To)
	switch {
	case client != nil:
		return page.Page{Kicker: cmp.Or(j.Title, "Business review"), Title: shownName(client), Subtitle: period}
	case j.From != "" || j.To != "":
		return page.Page{Title: cmp.Or(j.Title, "Report"), Subtitle: period}
	default:
		return page.Page{Title: cmp.Or(j.Title, "Report"), Subtitle: day(j.today)}
	}
}

func (j *job) footer(brand page.Brand, client *clients.Client) []string {
	made := "Prepared"
	if brand.Name != "" {
		made += " by " + brand.Name
	}
	if client == nil {
		return []string{fmt.Sprintf("%s on %s.", made, day(j.today))}
	}
	previous := j.period.Previous()
	return []string{
		fmt.Sprintf("%s for %s on %s.", made, shownName(client), day(j.today)),
		fmt.Sprintf("Support and backup trends are compared with %s to %s. Everything else is as it stood on the day this was prepared.", day(previous.From), day(previous.To)),
	}
}

func (j *job) fileName(client *clients.Client) string {
	name := strings.TrimSpace(j.SaveAs)
	if name == "" {
		name = cmp.Or(j.Title, "Report") + " " + j.today.Format(time.DateOnly)
		if client != nil {
			name = client.Name + " review " + j.period.To.Format(time.DateOnly)
		}
		name = strings.NewReplacer("/", "-", `\`, "-").Replace(name)
	}
	if lower := strings.ToLower(name); !strings.HasSuffix(lower, ".html") && !strings.HasSuffix(lower, ".htm") {
		name += ".html"
	}
	return files.SafeName(name, "report.html")
}
