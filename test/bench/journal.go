package main

// A write whose plan reads nothing, so that all it adds to a request is its plan and its journal.
const (
	bareWriteTool  = "scalepad_lm_meetings_sync_settings_update"
	bareWriteRoute = "PUT /cs/v1/meetings/sync/settings"
)

// journal compares a write with a small read in one process. Each makes one request, so the difference is what the journal costs.
func (b *bench) journal() error {
	b.table("The journal", "Milliseconds per call on stdio, one at a time. A write waits for the disk once.",
		"call", "CPU", "p50", "p99", "p50 over the read's")
	read, _ := b.upstream.page(smallPage)
	workloads := []workload{
		{name: "a read", request: read, perRound: 100, check: holds("data")},
		{name: "a journaled write", request: call(bareWriteTool, object{"agenda_sync_enabled": true}), perRound: 100, check: holds("write_id")},
	}
	return b.withOne(b.ours, overStdio, func(p *process) error {
		var first cost
		for i, w := range workloads {
			costs, err := b.compare([]*process{p}, w, 1)
			if err != nil {
				return err
			}
			if i == 0 {
				first = costs[0]
			}
			b.row(w.name, millis(costs[0].cpu), millis(costs[0].latency(50)), millis(costs[0].latency(99)), millis(costs[0].latency(50)-first.latency(50)))
		}
		return nil
	})
}
