package lsp

import (
	"fmt"

	"cordon/zones"
)

// A binding is how a zone shows, given the stronger zones that overlap it and the level of its file.
type binding struct {
	// level is the zone's own, unless stronger ones bind all of its lines. It is then the weakest of those.
	level      zones.Level
	overridden bool
	// lines reach from the first to the last of the zone's lines that level binds. Its marks go there.
	lines span
}

// levelAt returns the level that binds a line.
func levelAt(r zones.Report, line int) zones.Level {
	level := r.Level
	for _, z := range r.Zones {
		if zoneSpan(z).has(line) {
			level = max(level, z.Level)
		}
	}
	return level
}

func bindingOf(r zones.Report, z zones.Zone) binding {
	stronger := zones.Report{Level: max(r.Level, z.Level)}
	for _, other := range r.Zones {
		if other.Level > stronger.Level && other.Cell == z.Cell && zoneSpan(other).overlaps(zoneSpan(z)) {
			stronger.Zones = append(stronger.Zones, other)
		}
	}
	b := binding{level: levelAt(stronger, z.Start), lines: span{z.Start, z.Start}}
	for line := z.Start + 1; line <= z.End; line++ {
		if level := levelAt(stronger, line); level < b.level {
			b.level, b.lines = level, span{line, line}
		} else if level == b.level {
			b.lines.end = line
		}
	}
	b.overridden = b.level > z.Level
	return b
}

// label returns the name of a zone, after the level that overrides it if one does.
func (b binding) label(name string) string {
	if b.overridden {
		return fmt.Sprintf("%s (overrides %s)", b.level, name)
	}
	return name
}
