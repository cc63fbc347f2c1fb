package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
)

// sourceProgress is how far a source got.
type sourceProgress struct {
	Name        string      `json:"name"`
	Whole       bool        `json:"whole"`
	Rows        int         `json:"rows"`
	Of          int         `json:"of,omitempty"`
	SecondsLeft int         `json:"seconds_left,omitempty"`
	ReadsDone   int         `json:"reads_done,omitempty"`
	Reads       int         `json:"reads,omitempty"`
	FailedRows  []failedRow `json:"failed_rows,omitempty"`
}

type failedRow struct {
	Row  json.RawMessage `json:"row"`
	Kind fault.Kind      `json:"note"`
}

// stopped returns the error for a query that failed while loading. It says how far each source got.
func (r *Reader) stopped(sources []*source, err error) error {
	failure := r.Unfinished(err)
	if slices.ContainsFunc(sources, func(src *source) bool { return src.err != nil }) {
		reports := make([]sourceProgress, len(sources))
		var summaries []string
		for i, src := range sources {
			if reports[i] = src.progress(); !reports[i].Whole {
				summaries = append(summaries, reports[i].String())
			}
		}
		failure.Details = map[string]any{"sources": reports}
		failure.Message += " No answer is given from part of the data: " + strings.Join(summaries, "; ") + "."
	}
	return failure
}

// Unfinished returns the error to report for a failed Read. If a retry would resume the load, the error
// is Incomplete, and says how far the loads are and how long they will take.
func (r *Reader) Unfinished(err error) *fault.Error {
	failure := *fault.From(err)
	if !load.IsTransient(err) || failure.Kind == fault.Cancelled {
		return &failure
	}
	now := r.job.Status()
	ranOutOfTime := now.Running && errors.Is(err, context.DeadlineExceeded)
	if ranOutOfTime {
		failure = *fault.New(fault.Incomplete, "The records are still loading: %s.", howFar(now))
	}
	if now.Done && errors.Is(err, context.DeadlineExceeded) { // a Timeout would blame ScalePad
		failure = *fault.New(fault.RateLimited, "The records are loaded, but the call ran out of time before its SQL was done.").
			Then("Call again: the records are kept.")
	}
	switch {
	case (ranOutOfTime || now.Advanced && errors.Is(err, context.DeadlineExceeded)) && now.Left > load.MaxResumedAge:
		failure.Kind, failure.Next = fault.LimitExceeded, "That is longer than a load may take. Filter the records, for example by client or date."
	case !r.job.Interrupt():
		if ranOutOfTime {
			failure.Kind, failure.Next = fault.LimitExceeded, "A write must read its records within one call. Filter them, for example by client or date, or raise MCP_CALL_TIMEOUT."
		}
	case ranOutOfTime && now.Unbegun > 0:
		failure.Resumable, failure.Next = true, "Make the same call again now: what was loaded is kept for 5 minutes, and only a call begins the other reads."
	case ranOutOfTime:
		failure.Resumable, failure.Next = true, "Make the same call again within 5 minutes: the load goes on meanwhile."
	case now.Advanced:
		failure = *failure.Because(err)
		failure.Kind, failure.Resumable = fault.Incomplete, true
		failure.Next = "Make the same call again: what was loaded is kept, and it goes on from there."
	}
	return &failure
}

// Outage returns ScalePad's own failure behind an error, or nil. Unfinished reports one as Incomplete if any load
// of the session got further, even another product's.
func Outage(err error) *fault.Error {
	if err == nil {
		return nil
	}
	failure := fault.From(err)
	if cause := failure.Unwrap(); failure.Resumable && cause != nil {
		failure = fault.From(cause)
	}
	if failure.Kind == fault.Upstream || failure.Status >= http.StatusInternalServerError {
		return failure
	}
	return nil
}

// RanOutOfTime reports whether a statement lacked only time, and the loads made progress. So repeating the call
// for as long as this holds comes to an end, even while a product is down.
func RanOutOfTime(err error) bool {
	return err != nil && fault.From(err).Resumable && Outage(err) == nil
}

func howFar(now load.Status) string {
	switch {
	case now.Unbegun > 0:
		return fmt.Sprintf("%d so far, with reads not yet begun: %d", now.Rows, now.Unbegun)
	case now.Expected <= now.Rows || now.Left <= 0:
		return fmt.Sprintf("%d so far", now.Rows)
	case now.Left < 2*time.Minute:
		return fmt.Sprintf("%d of %d so far, and about %.0f s to go", now.Rows, now.Expected, math.Ceil(now.Left.Seconds()))
	default:
		return fmt.Sprintf("%d of %d so far, and about %.0f minutes to go", now.Rows, now.Expected, now.Left.Minutes())
	}
}

func (src *source) progress() sourceProgress {
	now := sourceProgress{Name: src.Name, Whole: src.err == nil}
	for _, next := range src.reads {
		if next.set != nil {
			now.Rows += next.set.Rows
			now.ReadsDone++
		}
		if partial, ok := errors.AsType[*load.Partial](next.err); ok {
			now.Rows += partial.Rows
			if partial.Expected > partial.Rows && src.forEach == nil {
				now.Of, now.SecondsLeft = partial.Expected, int(math.Ceil(partial.Left.Seconds()))
			}
		}
		if kind := fault.KindOf(next.err); next.row != nil && isFaultOfRow(kind) && len(now.FailedRows) < maxFailedReads {
			now.FailedRows = append(now.FailedRows, failedRow{Row: next.row, Kind: kind})
		}
	}
	if now.Reads = len(src.reads); src.forEach == nil {
		now.ReadsDone, now.Reads = 0, 0
	}
	return now
}

// isFaultOfRow reports whether a read failed by itself, and was not merely cancelled or timed out with the call.
func isFaultOfRow(kind fault.Kind) bool {
	return !slices.Contains([]fault.Kind{fault.OK, fault.Cancelled, fault.Timeout, fault.RateLimited, fault.LimitExceeded}, kind)
}

func (s sourceProgress) String() string {
	switch {
	case s.Reads > 0:
		return fmt.Sprintf("%s has the records of %d of its %d for_each rows", s.Name, s.ReadsDone, s.Reads)
	case s.Of > 0:
		return fmt.Sprintf("%s has %d of %d records", s.Name, s.Rows, s.Of)
	default:
		return fmt.Sprintf("%s stopped at %d records", s.Name, s.Rows)
	}
}
