package tool

import (
	"context"
	"math"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/apply"
)

// Result is what the caller gets, unless it holds a Question. Its parts are the text and then the files.
type Result struct {
	Text     []byte       // JSON, which must make sense without the files
	Files    []File       // for a remote caller; a local one gets them saved
	Links    []Link       // in place of the files that are too large to attach
	Err      *fault.Error // what Text reports, for an error result; nil for a success
	Question *Question    // nothing was sent: ask, and after an explicit yes call again with Approved
	Again    []byte       // the call ran out of time, and these arguments carry it on
}

// File is a download.
type File = call.File

// Question is put to the user before a write.
type Question = call.Question

// Outcome returns fault.OK, or the kind of the error.
func (r Result) Outcome() fault.Kind {
	if r.Err == nil {
		return fault.OK
	}
	return r.Err.Kind
}

// Size returns the bytes of all the parts.
func (r Result) Size() int {
	size := len(r.Text)
	for _, file := range r.Files {
		size += len(file.Data)
	}
	return size
}

// Failure renders an error as a tool result, with the trace id.
func Failure(ctx context.Context, err error) Result {
	return failureWithin(ctx, err, math.MaxInt)
}

func failureWithin(ctx context.Context, err error, limit int) Result {
	telemetry.NoteFailure(ctx, err)
	memory.NoteFailure(ctx, err)
	failure := *fault.From(err)
	failure.Message = fault.Clip(failure.Message, limit/4)
	text := jsonvalue.Encode(struct {
		OK bool `json:"ok"`
		*fault.Error
		TraceID string `json:"trace_id,omitempty"`
	}{Error: &failure, TraceID: telemetry.TraceID(ctx)})
	return Result{Text: []byte(page.Shrink(string(text), limit, "Raise MCP_MAX_RESULT_BYTES to see it all.")), Err: &failure}
}

// again returns the arguments that carry on a call which ran out of time.
func again(request Request, failure *fault.Error) []byte {
	if !failure.Resumable {
		return nil
	}
	if receipt, isWrite := failure.Details.(*apply.Receipt); isWrite {
		return jsonvalue.Encode(map[string]string{"resume": receipt.Resume})
	}
	return request.Arguments
}
