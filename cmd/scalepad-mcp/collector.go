package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// minHeadroom is the least that may be allocated between two collections. The live heap is usually
	// so small that Go's default, which waits for it to double, would collect many times a second.
	minHeadroom = 16 << 20
	// minHeap is Go's minimum heap size: it treats a smaller heap as this large when it plans a collection.
	minHeap = 4 << 20
)

// paceCollector sets GOGC now and after each collection, so that a small heap gets minHeadroom
// and a large one Go's default. GOMEMLIMIT still caps both.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*minHeadroom/max(live[0].Value.Uint64(), minHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
