package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// workload is one request, sent over and over.
type workload struct {
	name     string
	request  request
	perRound int                // requests in a round; the warm-up, which lets Node compile its hot code, is three rounds
	check    func(string) error // judges the first answer's payload; may be nil
}

// cost is what a server spent on a workload.
type cost struct {
	cpu       time.Duration   // per request
	latencies []time.Duration // sorted
}

func (c cost) latency(percentile int) time.Duration {
	return c.latencies[(len(c.latencies)-1)*percentile/100]
}

// compare runs the workload on each server in turn, round after round, so that whatever else the machine does falls on all alike.
// CPU is read before the first round and after the last, which counts a collector that works on between rounds.
func (b *bench) compare(servers []*process, w workload, concurrency int) ([]cost, error) {
	count := b.scaled(w.perRound)
	sizes, costs := make([]int, len(servers)), make([]cost, len(servers))
	for i, p := range servers {
		var err error
		if sizes[i], err = verify(p, w); err != nil {
			return nil, err
		}
		if _, err = load(p, w.request, sizes[i], 3*count, concurrency); err != nil {
			return nil, err
		}
	}
	before, err := cpuTimes(servers)
	if err != nil {
		return nil, err
	}
	for round := range b.rounds {
		for turn := range servers {
			i := (round + turn) % len(servers)
			latencies, err := load(servers[i], w.request, sizes[i], count, concurrency)
			if err != nil {
				return nil, err
			}
			costs[i].latencies = append(costs[i].latencies, latencies...)
		}
	}
	after, err := cpuTimes(servers)
	for i := range costs {
		costs[i].cpu = (after[i] - before[i]) / time.Duration(b.rounds*count)
		slices.Sort(costs[i].latencies)
	}
	return costs, err
}

func cpuTimes(servers []*process) (times []time.Duration, err error) {
	for _, p := range servers {
		used, readErr := cpuTime(p.pid())
		times, err = append(times, used), errors.Join(err, readErr)
	}
	return times, err
}

// verify judges one answer in full, before any load, and returns its size on the wire.
func verify(p *process, w workload) (size int, err error) {
	var answer bytes.Buffer
	var text string
	if err = p.send(w.request, &answer); err == nil {
		text, err = payload(answer.Bytes())
	}
	if err == nil && w.check != nil {
		err = w.check(text)
	}
	if err != nil {
		return 0, fmt.Errorf("%s, %s: %w", p.name, w.name, err)
	}
	return answer.Len(), nil
}

// load sends the request count times. Each answer must be as long as the verified one, give or take an id: errors are cheap to serve.
func load(p *process, r request, size, count, concurrency int) ([]time.Duration, error) {
	const slack = 16
	latencies := make([]time.Duration, count)
	var taken atomic.Int64
	var workers errgroup.Group
	for range concurrency {
		workers.Go(func() error {
			var answer bytes.Buffer
			for i := taken.Add(1) - 1; i < int64(count); i = taken.Add(1) - 1 {
				sent := time.Now()
				if err := p.send(r, &answer); err != nil {
					return fmt.Errorf("%s: %w", p.name, err)
				}
				latencies[i] = time.Since(sent)
				if answer.Len() < size-slack || answer.Len() > size+slack {
					return fmt.Errorf("%s answered %d bytes, not %d: %.300s", p.name, answer.Len(), size, &answer)
				}
			}
			return nil
		})
	}
	return latencies, workers.Wait()
}

// timed returns the payload of one request, the time that it took, and the server's CPU meanwhile.
func timed(p *process, r request) (text string, elapsed, cpu time.Duration, err error) {
	before, errBefore := cpuTime(p.pid())
	sent := time.Now()
	text, err = fetch(p, r)
	elapsed = time.Since(sent)
	after, errAfter := cpuTime(p.pid())
	return text, elapsed, after - before, errors.Join(err, errBefore, errAfter)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
