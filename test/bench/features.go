package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// feature is one job of the server's, on a small input and on one ten times as large.
type feature struct {
	name      string
	transport string
	server    contender
	sizes     [2]workload
}

func (b *bench) features() error {
	b.table("Features", "Milliseconds per call, one at a time, in the 2026 era. Growth is the CPU on the large input over that on the small one, which is a tenth of its size.",
		"feature", "input", "CPU", "p50", "growth")
	features := []feature{
		{"search", overHTTP, b.ours, [2]workload{searching(1), searching(10)}},
		{"select", overHTTP, b.ours, [2]workload{b.selecting(mediumPage), b.selecting(largePage)}},
		{"page cutting", overHTTP, b.ours.with(defaultResultLimit), [2]workload{b.cutting(largePage), b.cutting(hugePage)}},
		{"batch", overStdio, b.ours, [2]workload{batching(2), batching(20)}},
		{"file, linked", overHTTP, b.ours, [2]workload{downloading(100_000), downloading(1_000_000)}},
		{"file, saved", overStdio, b.ours, [2]workload{downloading(100_000), downloading(1_000_000)}},
	}
	for _, f := range features {
		if err := b.withOne(f.server, f.transport, func(p *process) error { return b.featureRows(p, f) }); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func (b *bench) featureRows(p *process, f feature) error {
	var small cost
	for i, w := range f.sizes {
		costs, err := b.compare([]*process{p}, w, 1)
		if err != nil {
			return err
		}
		growth := ""
		if i == 0 {
			small = costs[0]
		} else {
			growth = times(ratio(costs[0].cpu, small.cpu))
		}
		b.row(f.name, w.name, millis(costs[0].cpu), millis(costs[0].latency(50)), growth)
	}
	return nil
}

// holds returns a check that a result has a value at each path.
func holds(paths ...string) func(string) error {
	return func(text string) error {
		for _, path := range paths {
			if gjson.Get(text, path).Type == gjson.Null {
				return fmt.Errorf("the answer has no %s: %.300s", path, text)
			}
		}
		return nil
	}
}

func searching(repeats int) workload {
	words := strings.Fields("laptops warranty expiring customer quarterly meeting overdue risks failed backup " +
		"renewal agreement technician licence quote supplier policy evidence vendor roadmap budget goal ticket contact site invoice " +
		"assessment control audit server")[:3*repeats]
	return workload{
		name: fmt.Sprintf("%d words", len(words)), perRound: 200, check: holds("tools.0.name"),
		request: call("scalepad_search", object{"query": strings.Join(words, " ")}),
	}
}

func (b *bench) selecting(pageBytes int) workload {
	whole, page := b.upstream.page(pageBytes)
	arguments := object{"page_size": gjson.Get(whole.arguments, "page_size").Int(), "select": []string{"id", "name", "client.name"}}
	return workload{name: kilobytes(len(page)), request: call(hardwareTool, arguments), perRound: 50, check: holds("data.0.client.name")}
}

func (b *bench) cutting(pageBytes int) workload {
	r, page := b.upstream.page(pageBytes)
	return workload{name: kilobytes(len(page)), request: r, perRound: 20, check: holds("data.0.id", "next_cursor")}
}

func batching(steps int) workload {
	step := object{"tool": bareWriteTool, "arguments": object{"agenda_sync_enabled": true}}
	return workload{
		name: fmt.Sprintf("%d steps", steps), perRound: 50, check: holds("ok"),
		request: call("scalepad_write", object{"steps": slices.Repeat([]object{step}, steps)}),
	}
}

func downloading(size int) workload {
	return workload{
		name: kilobytes(size), perRound: 5, check: holds("file_name"),
		request: call("scalepad_lm_initiatives_pdf_get", object{"initiative_id": strconv.Itoa(size)}),
	}
}
