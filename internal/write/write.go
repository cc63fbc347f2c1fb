// Package write is the one way in which anything is changed in ScalePad: plan, approve, apply, record.
package write

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/apply"
	"scalepad-mcp/internal/write/approve"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
)

// The limits of one call: its steps, and those of all its rows together.
const (
	MaxSteps  = 50
	MaxWrites = 50_000
)

// maxCaveatBytes keeps one note of a query from crowding the rows out of a plan.
const maxCaveatBytes = 600

const caveatPrefix = "for_each: "

// AgainArg makes a call a new write even if the journal has the same call.
const AgainArg = "again"

// Step is one write. Unless the request is Single, its arguments may refer to {{step1.id}} and {{row.column}}.
type Step struct {
	Tool      string
	Arguments map[string]any
	When      string // if given, a {{row.column}} that says which rows run the step
}

// Request is a call of scalepad_write, or of one of ScalePad's writes by its own name.
type Request struct {
	Steps   []Step
	Single  bool
	ForEach *query.Query
	Expect  *int   // if given, how many rows ForEach must give
	Undo    string // a write's id
	Resume  string // a write's id; Steps, if given, mend its own
	Confirm string // the token of a plan that was returned
	Again   bool   // start a new write; with Resume, send the steps whose outcome is unknown again
	DryRun  bool
	SaveAs  string // a file for a dry run's whole plan

	Consent  approve.Consent
	Approved string // the token of a question to which the user said yes
	Progress query.Progress
}

// One returns the request for a call of one tool by its own name.
func One(tool *catalog.Tool, arguments map[string]any) Request {
	again := arguments[AgainArg] == true || arguments[AgainArg] == "true"
	arguments = maps.Clone(arguments)
	delete(arguments, AgainArg)
	// Fetching a secret twice changes nothing.
	return Request{Steps: []Step{{Tool: tool.Name, Arguments: arguments}}, Single: true, Again: again || tool.Method == http.MethodGet}
}

func hash(parts ...any) string { return fmt.Sprintf("%.16x", sha256.Sum256(jsonvalue.Encode(parts))) }

func (r Request) stepsKey() string {
	var steps []any
	for _, step := range r.Steps {
		if steps = append(steps, catalog.ShortName(step.Tool), maps.Collect(maps.All(step.Arguments))); step.When != "" {
			steps = append(steps, step.When)
		}
	}
	return hash(steps...)
}

// key is the same for requests that ask for the same writes. The journal stores it, so its recipe must not change.
func (r Request) key() string { return hash(r.stepsKey(), r.forEach(), r.Undo, r.Resume) }

func (r Request) rowsKey() string { return hash(r.forEach()) }

func (r Request) forEach() (parts []any) {
	if r.ForEach != nil {
		parts = []any{r.ForEach.SQL}
		for _, source := range r.ForEach.Sources {
			parts = append(parts, source)
		}
	}
	return parts
}

// filesHash identifies the content of the files that for_each reads. It is empty if there is none, or one cannot be read.
func (p *Pipeline) filesHash(request Request) string {
	if request.ForEach == nil {
		return ""
	}
	var sums strings.Builder
	for _, source := range request.ForEach.Sources {
		if source.File == "" {
			continue
		}
		data, err := files.Read(p.cfg.FilesDir, source.File, sheet.MaxFileBytes+1)
		if err != nil {
			return "" // the query says why
		}
		fmt.Fprintf(&sums, "%.16x", sha256.Sum256(data))
	}
	return sums.String()
}

// Pipeline is safe for concurrent use.
type Pipeline struct {
	cfg     *config.Config
	exec    *call.Executor
	engine  *query.Engine
	tel     *telemetry.Telemetry
	journal *journal.Journal
	gate    *approve.Gate
	applier *apply.Applier
}

// New returns the pipeline of the operator's own account. It opens the journal only when a local caller first needs it.
func New(cfg *config.Config, exec *call.Executor, engine *query.Engine, tel *telemetry.Telemetry) *Pipeline {
	log := journal.New(cfg.StateDir, hash(access.Operator(cfg).Fingerprint(), cfg.BaseURL))
	p := &Pipeline{cfg: cfg, exec: exec, engine: engine, tel: tel, journal: log, gate: approve.NewGate(cfg.Confirm), applier: apply.New(cfg, exec, log, tel)}
	engine.AddTable(query.Extra{Table: Table(), Open: p.openTable})
	return p
}

// Close waits for the requests in flight, and closes the journal.
func (p *Pipeline) Close() {
	p.applier.Close()
	p.journal.Close()
}

// Awaits reports whether the question with this token is still open.
func (p *Pipeline) Awaits(token string) bool { return p.gate.Awaits(token) }

// Withdraw drops the plan of a question to which the user did not say yes.
func (p *Pipeline) Withdraw(token string) { p.gate.Withdraw(token) }

// Run answers with a plan, a question or a receipt. If the write stopped short, the error's Details are its *apply.Receipt.
func (p *Pipeline) Run(ctx context.Context, caller access.Caller, request Request) (call.Result, error) {
	if err := cmp.Or(caller.Allow(catalog.Update), request.check()); err != nil {
		return call.Result{}, err
	}
	c := apply.Call{Caller: caller, Began: time.Now(), Files: p.filesHash(request), Progress: request.Progress}
	if !request.DryRun || request.Undo+request.Resume != "" { // any other dry run needs no journal
		if err := p.takeOver(ctx, caller, request); err != nil {
			return call.Result{}, fault.From(err).Also("Nothing was sent.")
		}
	}
	if !request.DryRun {
		if result, known, err := p.continued(ctx, c, request); known {
			return result, err
		}
	}
	planner := plan.NewPlanner(p.exec, caller, request.Consent == approve.ByAsking && p.cfg.Confirm == config.ConfirmAll)
	planned, err := p.plan(ctx, c, planner, request)
	if err != nil {
		return call.Result{}, err
	}
	switch {
	case request.DryRun:
		return p.dryRun(ctx, caller, planner, planned, request.SaveAs)
	case len(planned.Write.Rows) == 0:
		return noRows(planned.Write.Caveats), nil
	}
	if p.gate.Approver(planned, request.Consent) != approve.Nobody {
		planner.Explain(ctx, planned)
		planner.Watch(ctx, planned)
	}
	switch approved, approver := p.gate.Submit(planned, request.Consent); approver {
	case approve.User:
		return call.Result{Question: &call.Question{Message: planned.Text(maxQuestionBytes), Token: planned.Token}}, nil
	case approve.Caller:
		return p.offer(planned), nil
	default:
		if p.gate.Wanted(planned) && request.Consent == approve.ByToken {
			p.tel.Confirmation(ctx, telemetry.Unasked)
		}
		return p.applier.Start(ctx, c, approved)
	}
}

func noRows(caveats []string) call.Result {
	return call.Result{Text: jsonvalue.Encode(struct {
		OK      bool           `json:"ok"`
		Summary string         `json:"summary"`
		Notes   []string       `json:"notes,omitempty"`
		Rows    map[string]int `json:"rows"`
	}{true, "for_each gave no rows, so nothing was sent.", caveats, map[string]int{"done": 0}})}
}

func (r Request) check() error {
	switch hasSteps := len(r.Steps) > 0; {
	case len(r.Steps) > MaxSteps:
		return fault.New(fault.LimitExceeded, "The batch has %d steps; the limit is %d.", len(r.Steps), MaxSteps).Then("Use for_each for many rows.")
	case r.Undo != "" && (hasSteps || r.ForEach != nil || r.Resume != ""):
		return fault.Invalid("undo cannot be combined with steps, for_each or resume.")
	case !hasSteps && r.Undo == "" && r.Resume == "" && (r.Confirm == "" || r.DryRun):
		return fault.Invalid("steps is required, unless confirm, resume or undo is given.")
	case r.DryRun && r.Resume != "" && !hasSteps && !r.Again:
		return fault.Invalid("dry_run can be combined with resume only to show mended steps, or what again would send.")
	case r.SaveAs != "" && !r.DryRun:
		return fault.Invalid("save_as writes a plan, so it needs dry_run. Nothing was sent.")
	default:
		return nil
	}
}

// continued answers a request that approves a waiting plan, or carries on a write in the journal. It reports false for one that needs a plan.
func (p *Pipeline) continued(ctx context.Context, c apply.Call, request Request) (result call.Result, known bool, err error) {
	key := request.key()
	if approved, waits := p.gate.Redeem(request.Approved, approve.User, key); waits {
		result, err = p.applier.Start(ctx, c, approved)
		return result, true, err
	}
	if request.Confirm != "" {
		result, err = p.confirmed(ctx, c, request)
		return result, true, err
	}
	if request.Resume == "" {
		if request.Again {
			return call.Result{}, false, nil
		}
		return p.applier.CarryOn(ctx, c, key)
	}
	if replans, err := p.replans(ctx, c, request); err != nil || replans {
		return call.Result{}, err != nil, err
	}
	result, err = p.applier.Resume(ctx, c, request.Resume)
	return result, true, err
}

func (p *Pipeline) confirmed(ctx context.Context, c apply.Call, request Request) (call.Result, error) {
	key := ""
	if len(request.Steps) > 0 || request.Undo != "" {
		key = request.key()
	}
	if approved, waits := p.gate.Redeem(request.Confirm, approve.Caller, key); waits {
		return p.applier.Start(ctx, c, approved)
	}
	// A token that has been used is its write's id, so the same call again carries that write on.
	if w, err := p.journal.Load(request.Confirm); err == nil && (key == "" || key == w.Key) {
		return p.applier.Resume(ctx, c, w.ID)
	}
	return call.Result{}, fault.New(fault.NotConfirmed, "confirm has expired, was replaced by a later plan, or was given for another call. Nothing was sent.").
		Then("Make the call again without it, for a new plan.")
}

func (p *Pipeline) plan(ctx context.Context, c apply.Call, planner *plan.Planner, request Request) (planned *plan.Plan, err error) {
	token := journal.NewID()
	w := &journal.Write{ID: token, Key: request.key(), StepsKey: request.stepsKey(), RowsKey: request.rowsKey(), Single: request.Single, ForEach: request.ForEach != nil, Files: c.Files}
	var basis, begun *journal.Write
	if request.DryRun && !request.Again && request.Resume == "" {
		if begun, err = p.applier.WouldCarryOn(ctx, c, request.key()); err != nil {
			return nil, err
		}
	}
	if id := cmp.Or(request.Undo, request.Resume); id != "" {
		settling := c
		settling.Undoing = request.Undo != ""
		if basis, err = p.applier.Settled(ctx, settling, id); err != nil {
			return nil, err
		}
	}
	switch {
	case begun != nil:
		planned, err = planRest(ctx, planner, begun)
	case request.Undo != "":
		planned, err = p.planUndo(ctx, planner, basis, w)
	case request.Resume != "":
		planned, err = replan(ctx, planner, basis, request)
	default:
		if err = p.addRows(ctx, c.Caller, request, w); err == nil {
			planned, err = planner.Make(ctx, w)
		}
		if err == nil {
			err = p.refuseFractions(ctx, c.Caller, request.ForEach, planned)
		}
	}
	if err != nil {
		return nil, err
	}
	sent, err := p.journal.SentSince(c.Began.Add(-apply.RepeatWindow), planned.Write.ID, planned.AddingTools())
	if err != nil && !request.DryRun { // a dry run needs no journal
		return nil, fault.From(err).Also("Nothing was sent.")
	}
	planner.NoteResent(ctx, planned, sent)
	planned.Token, planned.Call, planned.Began, planned.Again = token, request.key(), c.Began, request.Again
	if basis != nil {
		planned.Basis = &plan.Basis{ID: basis.ID, Key: basis.Key, Updated: basis.Updated}
	}
	return planned, nil
}

func (p *Pipeline) planUndo(ctx context.Context, planner *plan.Planner, original, w *journal.Write) (*plan.Plan, error) {
	earlier, err := p.journal.StandingUndo(original.ID)
	if err != nil {
		return nil, err
	}
	later, err := p.journal.ActiveSince(original.Started, original.ID)
	if err != nil {
		return nil, err
	}
	return planner.Undo(ctx, original, cmp.Or(earlier, &journal.Write{}), w, later)
}

// addRows gives w a row, with its own copy of the steps, for each row of the query, which reads fresh data.
func (p *Pipeline) addRows(ctx context.Context, caller access.Caller, request Request, w *journal.Write) (err error) {
	values := []map[string]any{nil}
	if request.ForEach != nil {
		// A wrong name is refused before any row is loaded.
		named := &journal.Write{Rows: []*journal.Row{{Steps: newSteps(request.Steps)}}}
		for at := range named.Steps() {
			if _, err := plan.Bind(ctx, p.exec, caller, named, at); err != nil {
				return err
			}
		}
		fresh := *request.ForEach
		fresh.Refresh = true
		var caveats []string
		if values, caveats, err = p.engine.Rows(ctx, caller, fresh, request.Progress); err != nil {
			return fault.From(err).In("for_each")
		}
		for _, caveat := range caveats {
			w.Caveats = append(w.Caveats, caveatPrefix+fault.Clip(caveat, maxCaveatBytes))
		}
		if request.Expect != nil && len(values) != *request.Expect {
			return p.unexpectedRows(ctx, caller, request, values, w.Caveats)
		}
	}
	if len(values)*len(request.Steps) > MaxWrites {
		return fault.New(fault.LimitExceeded, "%d rows of %d steps are more than the limit of %d writes.", len(values), len(request.Steps), MaxWrites).Then("Write fewer rows at once.")
	}
	for _, row := range values {
		w.Rows = append(w.Rows, &journal.Row{Values: row, Steps: newSteps(request.Steps)})
	}
	return nil
}

func newSteps(given []Step) (steps []*journal.Step) {
	for _, step := range given {
		request := journal.Request{Tool: step.Tool, Template: step.Arguments, TemplateKey: hash(maps.Collect(maps.All(step.Arguments))), When: step.When}
		steps = append(steps, &journal.Step{Request: request, Status: journal.NotTried})
	}
	return steps
}
