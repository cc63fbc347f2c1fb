package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
)

const (
	chartLimit  = 1 << 30
	chartMemory = "GOMEMLIMIT=682MiB" // as the chart sets it for that limit

	crossJoin = "SELECT count(*) FROM devices a, devices b, devices c WHERE a.name || b.name <> c.name"
	hugeSort  = "SELECT a.name || b.serial || a.model AS text FROM devices a, devices b ORDER BY text"
)

func tenantKey(kind string, number int) string { return fmt.Sprintf("bench-%s-%d", kind, number) }

// crowd is a group of callers, each of which repeats a request until it is stopped.
type crowd struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newCrowd() *crowd {
	ctx, cancel := context.WithCancel(context.Background())
	return &crowd{ctx: ctx, cancel: cancel}
}

func (c *crowd) add(callers int, pause time.Duration, work func(ctx context.Context, caller int)) {
	for caller := range callers {
		c.running.Go(func() {
			for c.ctx.Err() == nil {
				work(c.ctx, caller)
				select {
				case <-time.After(pause):
				case <-c.ctx.Done():
				}
			}
		})
	}
}

func (c *crowd) stop() {
	c.cancel()
	c.running.Wait()
}

// refusals counts the answers that turned a caller away for lack of room.
type refusals struct{ all, withRetryAfter atomic.Int64 }

func (r *refusals) note(response *http.Response, start []byte) {
	if response.StatusCode == http.StatusServiceUnavailable || bytes.Contains(start, []byte("RateLimited")) {
		r.all.Add(1)
		if response.Header.Get("Retry-After") != "" {
			r.withRetryAfter.Add(1)
		}
	}
}

// stall sends a request on its own connection, reads the start of the answer, and leaves the rest unread.
// If missing is above zero, it declares a body that is longer by that many bytes, and never sends the last one.
func (r *refusals) stall(ctx context.Context, p *process, call request, missing int) {
	outgoing, err := p.client.(*httpClient).prepare(call)
	if err != nil {
		return
	}
	conn, err := net.Dial("tcp", outgoing.URL.Host)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if missing > 0 {
		outgoing.ContentLength += int64(missing)
		outgoing.Body = io.NopCloser(io.MultiReader(outgoing.Body, io.LimitReader(spaces{}, int64(missing-1))))
	}
	go func() { _ = outgoing.Write(conn) }()                       // the answer, or its lack, tells what happened
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // closing the body would read it
	if err != nil {
		return
	}
	start := make([]byte, 4096)
	n, short := io.ReadFull(response.Body, start)
	if r.note(response, start[:n]); short == nil && call.uri != "" {
		select {
		case <-time.After(15 * time.Second):
		case <-ctx.Done():
		}
	}
}

type spaces struct{}

func (spaces) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = ' '
	}
	return len(buffer), nil
}

// probe repeats a call for so long, and returns how long each answer took and how many were errors.
func probe(p *process, r request, length time.Duration) (took []time.Duration, failed int) {
	for end := time.Now().Add(length); len(took) == 0 || time.Now().Before(end); time.Sleep(length / 100) {
		sent := time.Now()
		if _, err := fetch(p, r); err != nil {
			failed++
		}
		took = append(took, time.Since(sent))
	}
	return took, failed
}

func (b *bench) scaledTime(d time.Duration) time.Duration {
	return time.Duration(float64(d) * min(b.scale, 1))
}

func (b *bench) besideCrossJoins() error {
	const target, hogs = 500 * time.Millisecond, 4
	return b.onSandbox(b.estates()[0], func(ours contender, _ *sandbox.Server) error {
		return b.withOne(ours, overHTTP, func(p *process) error {
			small := sql("SELECT count(*) FROM clients")
			if _, err := fetch(p, small); err != nil {
				return err
			}
			alone, _ := probe(p, small, b.scaledTime(time.Second))
			others, turnedAway := newCrowd(), &refusals{}
			defer others.stop()
			others.add(2*hogs, 0, func(ctx context.Context, caller int) {
				turnedAway.stall(ctx, p, sql(crossJoin).as(tenantKey("hog", caller%hogs)), 0)
			})
			time.Sleep(b.scaledTime(3 * time.Second))
			beside, failed := probe(p, small, b.scaledTime(15*time.Second))
			b.row(fmt.Sprintf("A query of %s ms beside %d tenants' cross joins", millis(median(alone)), hogs),
				fmt.Sprintf("%s ms at worst, %s ms the median of %d", millis(slices.Max(beside)), millis(median(beside)), len(beside)),
				verdict("500 ms", failed == 0 && slices.Max(beside) < target))
			return nil
		})
	})
}

// everyLimit fills the caches first, and then has each kind of greedy caller try again and again.
func (b *bench) everyLimit() error {
	const loaders, readers = 12, 25
	devices := max(b.scaled(50_000), 400)
	msp := sandbox.New(sandbox.Options{Devices: devices, Clients: min(150, devices/20), RateLimit: sandbox.Unlimited})
	file := bytes.Repeat([]byte("%PDF-1.7\n\xff"), max(b.scaled(2_000_000), 10_000))
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch key := r.Header.Get("X-Api-Key"); {
		case strings.Contains(key, "reader"):
			respond(w, "application/pdf", file)
		case key == apiKey: // the bystander, who must not wait for the sandbox
			b.upstream.Config.Handler.ServeHTTP(w, r)
		case strings.Contains(key, "waiter"):
			<-r.Context().Done()
		default:
			msp.ServeHTTP(w, r)
		}
	}))
	defer upstream.Close()
	return b.withOne(b.ours.with("SCALEPAD_BASE_URL="+upstream.URL, "MCP_TIME_ZONE=UTC", chartMemory, defaultResultLimit), overHTTP, func(p *process) error {
		for tenant := range min(loaders, b.scaled(loaders)) {
			if _, err := fetch(p, sql("SELECT max(name), max(serial), max(model) FROM devices").as(tenantKey("loader", tenant))); err != nil {
				return err
			}
		}
		var links []string
		for reader := range readers {
			var answer bytes.Buffer
			if err := p.send(call("scalepad_lm_initiatives_pdf_get", object{"initiative_id": "i"}).as(tenantKey("reader", reader)), &answer); err != nil {
				return err
			}
			links = append(links, gjson.GetBytes(answer.Bytes(), "result.content.1.uri").Str)
		}
		if slices.Contains(links, "") {
			return errors.New("a download gave no link")
		}

		greedy, turnedAway := newCrowd(), &refusals{}
		defer greedy.stop()
		each := func(kind string, callers, missing int, ask func(caller int) request) {
			greedy.add(min(callers, b.scaled(callers)), time.Second, func(ctx context.Context, caller int) {
				turnedAway.stall(ctx, p, ask(caller).as(tenantKey(kind, caller)), missing)
			})
			time.Sleep(b.scaledTime(2 * time.Second))
		}
		list := func(int) request { return call(hardwareTool, object{}) }
		each("waiter", 600, 0, list)
		each("loader", 30, 0, func(int) request { return sql(hugeSort) })
		each("reader", readers, 0, func(caller int) request { return request{uri: links[caller]} })
		each("sender", 250, 4_000_000, list)

		took, failed := probe(p, call(hardwareTool, object{"page_size": 1}), b.scaledTime(45*time.Second))
		_, peak, err := residentBytes(p.pid())
		refused, advised := turnedAway.all.Load(), turnedAway.withRetryAfter.Load()
		b.row("Every limit at once: full caches, 30 loads with huge sorts, 25 unread downloads of 20 MB, 250 unfinished bodies of 4 MB, 600 calls that hang",
			fmt.Sprintf("peak %s MB; %d refusals, %d with Retry-After; a bystander's %d calls: %d failed, median %s ms", megabytes(peak), refused, advised, len(took), failed, millis(median(took))),
			verdict("1 GiB", peak < chartLimit))
		return err
	})
}
