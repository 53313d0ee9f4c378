package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestEachNumberIsDoneOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		times := make([]int, n)
		Each(n, func(i int) { times[i]++ })
		if !slices.Equal(times, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d: %v", n, times)
		}
	}
}

func TestAPanicOnAnyProcessorReachesTheCaller(t *testing.T) {
	const workers = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	for failing := range workers {
		var cause any
		var all sync.WaitGroup
		all.Add(workers)
		func() {
			defer func() { cause = recover() }()
			Each(workers, func(i int) {
				all.Done()
				if all.Wait(); i == failing {
					panic("the cause")
				}
			})
		}()
		if !strings.HasPrefix(fmt.Sprint(cause), "the cause") {
			t.Errorf("part %d: got %v", failing, cause)
		}
	}
}
