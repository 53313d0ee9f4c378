package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets garbage pile up while memory is cheap: syntax trees are slow to
// scan, and a collection delays a keystroke. The server gives memory back when idle.
func paceCollector() {
	debug.SetGCPercent(250)
	limitMemory(struct{}{})
}

// limitMemory sets a soft limit that leaves room for what is live, and does so again after the next collection.
func limitMemory(none struct{}) {
	const cheap = 280 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(cheap, int64(live[0].Value.Uint64())*7/4))
	runtime.AddCleanup(new(*byte), limitMemory, none)
}
