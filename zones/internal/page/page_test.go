package page

import (
	"math/rand/v2"
	"testing"

	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

func TestEachLineHasTheHighestLevelOfItsZones(t *testing.T) {
	const lines = 12
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var zones []zone.Zone
		var want, got [lines]zone.Level
		for range random.IntN(5) {
			start := random.IntN(lines)
			z := zone.Zone{Span: text.Span{Start: start, End: start + random.IntN(lines-start+1)}}
			z.Level = zone.Explain + zone.Level(random.IntN(5))
			zones = append(zones, z)
			for line := z.Span.Start; line < z.Span.End; line++ {
				want[line] = max(want[line], z.Level)
			}
		}
		end := 0
		for _, seg := range segments(zones) {
			if seg.Span.Empty() || seg.Span.Start < end {
				t.Fatalf("%v is empty or out of order, for %v", seg.Span, zones)
			}
			for end = seg.Span.Start; end < seg.Span.End; end++ {
				got[end] = seg.Level
			}
		}
		if got != want {
			t.Fatalf("got %v, want %v, for %v", got, want, zones)
		}
	}
}
