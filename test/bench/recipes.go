package main

import (
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/recipes"
)

const fewerBytesTarget = 100

// tally is what a job cost an assistant and ScalePad.
type tally struct{ calls, requests, bytes int }

func (t tally) String() string { return fmt.Sprintf("%d / %d / %d", t.calls, t.requests, t.bytes) }

// assistant calls the server, and keeps count.
type assistant struct {
	server *process
	msp    *sandbox.Server
	tally
}

func (a *assistant) call(tool string, arguments any) (gjson.Result, error) {
	before := a.msp.RequestCount()
	text, err := fetch(a.server, call(tool, arguments))
	a.calls, a.requests, a.bytes = a.calls+1, a.requests+a.msp.RequestCount()-before, a.bytes+len(text)
	return gjson.Parse(text), err
}

func (b *bench) recipes() error {
	devices := b.estates()[0]
	b.table("Recipes", fmt.Sprintf("Tool calls / upstream requests / result bytes, on %d devices with the default result limit. "+
		"Paging reads the fewest lists that hold the answer, through the plain tools at their largest page size, and leaves the joining to the assistant.", devices),
		"recipe", "rows", "one query", "paging", "fewer bytes", "target")
	return b.onSandbox(devices, func(ours contender, msp *sandbox.Server) error {
		for _, job := range recipeJobs() {
			// A process of its own, so that no recipe finds another's records loaded.
			if err := b.withOne(ours, overHTTP, func(p *process) error { return b.recipeRow(job, p, msp) }); err != nil {
				return fmt.Errorf("%s: %w", job.recipe, err)
			}
		}
		return nil
	})
}

// recipeJob is a recipe, and the fewest lists that an assistant would have to read to get the same answer without it.
type recipeJob struct {
	recipe string
	lists  map[string]object // the arguments, by tool
}

func recipeJobs() []recipeJob {
	filter := func(field string, value any) object { return object{catalog.FilterArg: object{field: value}} }
	return []recipeJob{
		{"servers-without-backup", map[string]object{"scalepad_core_hardware_assets_list": filter("type", "in:SERVER,VIRTUAL"), "scalepad_br_backups_list_devices": {}}},
		{"warranties-ending", map[string]object{"scalepad_lm_hardware_list": {}}},
		{"old-machines", map[string]object{"scalepad_lm_hardware_list": {}}},
		{"unused-seats", map[string]object{"scalepad_lm_saas_assets_list": {}}},
		{"workload", map[string]object{
			"scalepad_core_tickets_list": filter("status.current", "in:NEW,UNASSIGNED,TRIAGE,ASSIGNED,SCHEDULED,IN_PROGRESS,ESCALATED,WAITING_CLIENT,WAITING_VENDOR,CLIENT_RESPONDED,REOPENED"),
			"scalepad_core_members_list": {},
		}},
	}
}

func (b *bench) recipeRow(job recipeJob, p *process, msp *sandbox.Server) error {
	querying, paging := assistant{server: p, msp: msp}, assistant{server: p, msp: msp}
	answer, err := querying.call(recipes.Tool, recipes.Named(job.recipe).Arguments())
	if err != nil {
		return err
	}
	for tool, arguments := range job.lists {
		if err := paging.pageThrough(tool, arguments); err != nil {
			return err
		}
	}
	rows := strconv.Itoa(int(answer.Get("rows.#").Int()))
	if !answer.Get("complete").Bool() {
		rows += ", cut at the result limit"
	}
	fewer := ratio(paging.bytes, querying.bytes)
	b.row(job.recipe, rows, querying.String(), paging.String(), fmt.Sprintf("%.0f×", fewer), verdict("100×", fewer >= fewerBytesTarget))
	return nil
}

func (a *assistant) pageThrough(name string, arguments object) error {
	if tool, _ := catalog.Load().Lookup(name); tool.Operation().MaxPageSize > 0 {
		arguments[catalog.PageSizeArg] = tool.Operation().MaxPageSize
	}
	for {
		page, err := a.call(name, arguments)
		next := page.Get("next_cursor").Str
		if err != nil || next == "" {
			return err
		}
		arguments[catalog.CursorArg] = next
	}
}
