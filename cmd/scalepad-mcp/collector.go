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
	// largeHeadroom is the most, unless half the live heap is more. A large query would otherwise double its memory.
	largeHeadroom = 48 << 20
	// minHeap is Go's minimum heap size: it treats a smaller heap as this large when it plans a collection.
	minHeap = 4 << 20
)

// paceCollector sets GOGC now and after each collection, so that the heap may grow by its own size,
// within these bounds. GOMEMLIMIT still caps it.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	heap := max(live[0].Value.Uint64(), minHeap)
	headroom := max(minHeadroom, min(heap, largeHeadroom), heap/2)
	debug.SetGCPercent(int(100 * headroom / heap))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
