package telemetry

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// LogQueueBytes is how much of the log may wait for a slow reader: about 10,000 audit lines.
	LogQueueBytes = 4 << 20

	// batchPause lets the lines of a busy server gather, so that they share one system call.
	batchPause = 5 * time.Millisecond

	// logFlushTimeout is the longest that a stalled reader can delay the exit.
	logFlushTimeout = time.Second
)

// logQueue writes lines in the background, so that a reader that stalls or has gone holds up no call.
// Lines that do not fit, or cannot be written, are dropped whole and counted.
type logQueue struct {
	out     io.Writer
	dropped *atomic.Int64

	mu      sync.Mutex
	pending []byte
	drained chan struct{} // closed when the writer has caught up; nil while none runs
}

// Write queues one whole line. It never blocks or fails.
func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending)+len(line) > LogQueueBytes {
		q.dropped.Add(1)
		return len(line), nil
	}
	q.pending = append(q.pending, line...)
	if q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
	return len(line), nil
}

func (q *logQueue) drain() {
	for batch := q.take(nil); batch != nil; batch = q.take(batch) {
		if written, err := q.out.Write(batch); err != nil {
			q.dropped.Add(int64(bytes.Count(batch[written:], []byte("\n"))))
		}
		time.Sleep(batchPause)
	}
}

// take returns the pending lines, and reuses the buffer that has just been written. If none are pending
// it returns nil, and the writer must stop.
func (q *logQueue) take(spent []byte) []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.pending
	if len(batch) == 0 {
		close(q.drained)
		q.pending, q.drained = nil, nil
		return nil
	}
	q.pending = spent[:0]
	return batch
}

// flush waits until every line is written, for at most logFlushTimeout.
func (q *logQueue) flush() {
	q.mu.Lock()
	drained := q.drained
	q.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(logFlushTimeout):
		}
	}
}
