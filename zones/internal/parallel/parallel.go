// Package parallel spreads work over the processors. A panic in any part reaches
// the caller, where the server can turn it into an error, once all parts have ended.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// Start runs do beside the caller. If do panics, so does the first call of wait.
func Start(do func()) (wait func()) {
	ended := make(chan string, 1)
	go func() {
		defer close(ended)
		defer func() {
			if cause := recover(); cause != nil {
				ended <- fmt.Sprintf("%v\n%s", cause, debug.Stack())
			}
		}()
		do()
	}()
	return func() {
		if cause, panicked := <-ended; panicked {
			panic(cause)
		}
	}
}

// Each calls do for each number below n.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		defer Start(work)()
	}
	work()
}
