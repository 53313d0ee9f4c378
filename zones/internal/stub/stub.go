// Package stub writes the text that stands in for concealed lines in the mirror.
//
// It sees only a view with skeletons, so a stub reveals nothing more. It
// touches no file, process or network.
package stub

import (
	"slices"
	"strconv"
	"strings"

	"cordon/zones/internal/syntax"
	"cordon/zones/internal/text"
)

// Mark is in every stub's failure message, followed by the zone's Name.
const Mark = "concealed by Cordon: "

// A Zone is a run of concealed lines.
type Zone struct {
	Span       text.Span
	Name       string   // such as "shop/pricing.py:12-18"
	Signatures []string // as the marker shows them; nil for hidden
}

// Fill returns lines, a view with skeletons, with stubs in place of zones.
func Fill(path string, lines []string, zones []Zone) []string {
	out := slices.Clone(lines)
	f := syntax.Parse(path, lines)
	for _, z := range zones {
		if f.Language() != "Python" || z.Span.Empty() || strings.TrimSpace(lines[z.Span.Start]) != "def z(): pass" {
			continue
		}
		indent, fail := text.Indent(lines[z.Span.Start]), "raise NotImplementedError("+strconv.Quote(Mark+z.Name)+")"
		if slices.ContainsFunc(f.Definitions(), func(d syntax.Definition) bool { return d.Function && d.Body.Contains(z.Span) }) {
			out[z.Span.Start] = indent + fail
		}
		for i, signature := range z.Signatures {
			if head, _, ok := strings.Cut(signature, "("); ok && strings.Contains(head, "def ") && i < z.Span.Len() {
				out[z.Span.Start+i] = indent + head + "(*a, **k): " + fail
			}
		}
	}
	return out
}

// Advice warns of a zone whose stub may not keep the project building, or is "".
func Advice(path string, lines []string, z Zone) string {
	f := syntax.Parse(path, lines)
	inBody := slices.ContainsFunc(f.Definitions(), func(d syntax.Definition) bool { return d.Function && d.Body.Contains(z.Span) })
	if z.Signatures == nil && !inBody && slices.Contains([]string{"Go", "Rust", "Java", "C"}, f.Language()) {
		return "code that uses what these lines define will not build in the sandbox; lock them as interface to keep it building"
	}
	return ""
}
