package call

import (
	"context"

	"scalepad-mcp/internal/scalepad"
)

// Writer sends writes, which the Executor itself refuses to send.
type Writer struct{ exec *Executor }

// TakeWriter returns the executor's only Writer. It goes to the part that applies
// approved plans, so that no other can write. A second call is a bug, and panics.
func (e *Executor) TakeWriter() *Writer {
	if e.writerTaken.Swap(true) {
		panic("the Writer has been taken")
	}
	return &Writer{e}
}

// Send makes the request once, and returns ScalePad's whole answer.
func (w *Writer) Send(ctx context.Context, call *Call) (*scalepad.Response, error) {
	return w.exec.send(ctx, call)
}

// Shape turns the answer into the result that the call's own tool gives.
func (w *Writer) Shape(call *Call, response *scalepad.Response) (Result, error) {
	return w.exec.resultOf(call, response)
}
