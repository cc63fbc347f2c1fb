package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/sandbox"
)

const (
	pageTime    = 900 * time.Millisecond
	pageRecords = 200
	// limitPace is the least time for each request under the default rate limit, when an answer takes pageTime.
	limitPace = (5*time.Second + pageTime) / 50

	countAll      = "SELECT count(DISTINCT device_id) FROM devices"
	countByClient = "SELECT sum(n) FROM (SELECT count(*) n FROM devices GROUP BY client)"
	countByType   = "SELECT sum(n) FROM (SELECT count(*) n FROM devices GROUP BY client, type)"
)

func loadRows() []section {
	return []section{
		{"devices", (*bench).loadDevices},
		{"replicas", (*bench).loadOnReplicas},
		{"warranties", (*bench).loadWarranties},
		{"follow-up", (*bench).followUpCPU},
		{"tickets", (*bench).loadTickets},
		{"tenants", (*bench).loadForManyTenants},
		{"cross-joins", (*bench).besideCrossJoins},
		{"limits", (*bench).everyLimit},
	}
}

func (b *bench) load() error {
	b.table("Large accounts", "Each row runs once, in new processes. Where it names a page time, the sandbox takes that long, and both sides keep the default rate limit.",
		"what", "measured", "target")
	for _, row := range b.loadRows {
		if err := row.run(b); err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	return nil
}

func sql(text string) request { return call("scalepad_query", object{"sql": text}) }

func (b *bench) pageTime() time.Duration { return b.scaledTime(pageTime) }

// onSlowSandbox is onSandbox with slow pages, and the default rate limit on both sides.
func (b *bench) onSlowSandbox(options sandbox.Options, work func(contender, *sandbox.Server) error) error {
	options.Clients, options.MinLatency = min(150, max(options.Devices/20, 15)), b.pageTime()
	msp, err := sandbox.Start(options)
	if err != nil {
		return err
	}
	defer msp.Close()
	msp.Data()
	return work(b.ours.with("SCALEPAD_BASE_URL="+msp.URL, "SCALEPAD_RATE_LIMIT=50", "MCP_TIME_ZONE=UTC", defaultResultLimit), msp)
}

// effort is what it took to get an answer.
type effort struct {
	calls, requests int
	elapsed         time.Duration
	count           int // the answer's first cell
}

func (e effort) String() string {
	return fmt.Sprintf("calls: %d, %.1f s, requests: %d", e.calls, e.elapsed.Seconds(), e.requests)
}

// persist makes a call on each server in turn, and repeats it for as long as the answer says to call again.
func persist(servers []*process, msp *sandbox.Server, r request) (e effort, _ error) {
	const mostCalls = 100
	before, started := msp.RequestCount(), time.Now()
	var answer bytes.Buffer
	for e.calls < mostCalls {
		if err := servers[e.calls%len(servers)].send(r, &answer); err != nil {
			return e, err
		}
		e.calls++
		if note := gjson.Get(gjson.GetBytes(answer.Bytes(), "result.content.0.text").Str, "note").Str; note != "Incomplete" && note != "RateLimited" {
			break
		}
	}
	text, err := payload(answer.Bytes())
	e.requests, e.elapsed, e.count = msp.RequestCount()-before, time.Since(started), int(gjson.Get(text, "rows.0.0").Int())
	return e, err
}

func persistFor(want int, servers []*process, msp *sandbox.Server, r request) (effort, error) {
	e, err := persist(servers, msp, r)
	if err == nil && e.count != want {
		err = fmt.Errorf("the query counted %d records, not %d", e.count, want)
	}
	return e, err
}

func (b *bench) loadDevices() error { return b.devicesOn(1, "") }

func (b *bench) loadOnReplicas() error {
	program, err := exec.LookPath("valkey-server")
	if errors.Is(err, exec.ErrNotFound) {
		b.row("The same on three replicas", "left out: it needs valkey-server", "")
		return nil
	}
	address, err := freeAddress()
	if err != nil {
		return err
	}
	store := &process{cmd: exec.Command(program, "--bind", "127.0.0.1", "--port", strconv.Itoa(address.Port), "--save", "", "--dir", b.folder), exited: make(chan struct{})}
	if err := store.launch(); err != nil {
		return err
	}
	defer store.kill()
	if err := store.awaitListening(address); err != nil {
		return err
	}
	return b.devicesOn(3, "redis://"+address.String())
}

func (b *bench) devicesOn(replicas int, store string) error {
	devices := max(b.scaled(50_000), 400)
	return b.onSlowSandbox(sandbox.Options{Devices: devices}, func(ours contender, msp *sandbox.Server) error {
		all := make([]contender, replicas)
		for i := range all {
			all[i] = ours.with("MCP_CACHE_URL="+store, "MCP_REDIS_URL="+store)
		}
		return b.withRunning(all, overHTTP, era2026, func(servers []*process) error {
			first, err := persistFor(devices, servers, msp, sql(countByClient))
			if err != nil {
				return err
			}
			next, err := persistFor(devices, servers[len(servers)-1:], msp, sql(countByType))
			if err != nil {
				return err
			}
			what, pages := fmt.Sprintf("%d devices, pages of %s", devices, b.pageTime()), devices/pageRecords
			if replicas > 1 {
				what = "The same on three replicas, round robin"
			}
			pace, requests := ratio(first.elapsed, time.Duration(pages)*limitPace), ratio(first.requests, pages)
			b.row(what, fmt.Sprintf("%s; %s the limit's pace, %s the pages. Follow-up requests: %d", first, times(pace), times(requests), next.requests),
				verdict("1 call, 1.5×, 1.25×, none", first.calls == 1 && pace <= 1.5 && requests <= 1.25 && next.requests == 0))
			return nil
		})
	})
}

// loadWarranties needs Lifecycle Manager's list of devices too, which can only be split a client at a time.
func (b *bench) loadWarranties() error {
	devices := max(b.scaled(50_000), 400)
	return b.onSlowSandbox(sandbox.Options{Devices: devices}, func(ours contender, msp *sandbox.Server) error {
		return b.withOne(ours, overHTTP, func(p *process) error {
			e, err := persistFor(devices, []*process{p}, msp, sql("SELECT sum(n) FROM (SELECT count(*) n FROM devices GROUP BY warranty)"))
			if err == nil {
				b.row(fmt.Sprintf("%d devices with their warranties, from two products", devices), e.String(), "")
			}
			return err
		})
	})
}

func (b *bench) followUpCPU() error {
	const target = 50 * time.Millisecond
	devices := b.estates()[1]
	return b.onSandbox(devices, func(ours contender, msp *sandbox.Server) error {
		return b.withOne(ours, overHTTP, func(p *process) error {
			if _, err := persistFor(devices, []*process{p}, msp, sql(countByType)); err != nil {
				return err
			}
			var used []time.Duration
			for _, kind := range []string{"SERVER", "WORKSTATION", "VIRTUAL", "NETWORK", "MOBILE"} {
				_, _, cpu, err := timed(p, sql("SELECT client, count(*) FROM devices WHERE type = '"+kind+"' GROUP BY client ORDER BY 2 DESC LIMIT 5"))
				if err != nil {
					return err
				}
				used = append(used, cpu)
			}
			b.row(fmt.Sprintf("A follow-up on %d devices", devices), millis(median(used))+" ms of CPU, the median of five", verdict("50 ms", median(used) <= target))
			return nil
		})
	})
}

func (b *bench) loadTickets() error {
	tickets := b.scaled(500_000)
	return b.onSlowSandbox(sandbox.Options{Devices: max(b.scaled(12_000), 400), Tickets: tickets}, func(ours contender, msp *sandbox.Server) error {
		return b.withOne(ours, overHTTP, func(p *process) error {
			quarter, err := persist([]*process{p}, msp, sql("SELECT count(*) FROM tickets WHERE opened_at >= quarter_start(-3) AND opened_at < quarter_start(-2)"))
			if err != nil {
				return err
			}
			pages := quarter.count/pageRecords + 1
			b.row(fmt.Sprintf("One quarter of %d tickets, which has %d", tickets, quarter.count), fmt.Sprintf("%s for its %d pages", quarter, pages),
				verdict("that quarter alone", quarter.requests <= pages*5/4+10))

			all, err := persistFor(len(msp.Data().Tickets), []*process{p}, msp, sql("SELECT count(*) FROM tickets"))
			_, peak, unread := residentBytes(p.pid())
			if err = cmp.Or(err, unread); err == nil {
				b.row(fmt.Sprintf("%d tickets, pages of %s", tickets, b.pageTime()), fmt.Sprintf("%s; peak %s MB", all, megabytes(peak)), verdict("finishes", true))
			}
			return err
		})
	})
}

func (b *bench) loadForManyTenants() error {
	const tenants = 30
	devices := max(b.scaled(50_000), 400)
	return b.onSlowSandbox(sandbox.Options{Devices: devices}, func(ours contender, msp *sandbox.Server) error {
		return b.withOne(ours.with(chartMemory), overHTTP, func(p *process) error {
			var group errgroup.Group
			started := time.Now()
			for tenant := range tenants {
				group.Go(func() error {
					_, err := persistFor(devices, []*process{p}, msp, sql(countAll).as(tenantKey("loader", tenant)))
					return err
				})
			}
			err := group.Wait()
			_, peak, unread := residentBytes(p.pid())
			if err = cmp.Or(err, unread); err != nil {
				return err
			}
			requests := ratio(msp.RequestCount(), tenants*devices/pageRecords)
			b.row(fmt.Sprintf("%d tenants load %d devices each, at once", tenants, devices),
				fmt.Sprintf("%.1f s, %s the pages; peak %s MB", time.Since(started).Seconds(), times(requests), megabytes(peak)), verdict("1.25×", requests <= 1.25))
			return nil
		})
	})
}
