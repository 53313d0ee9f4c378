package lsp

import (
	"fmt"
	"slices"
	"strings"

	"cordon/zones"
)

// A card is the text of a hover. All that Cordon did not write itself goes in through quote.
type card struct {
	markdown bool
	parts    []string
}

func (c *card) heading(level zones.Level, of string) {
	name := level.String()
	if c.markdown {
		name = "**" + name + "**"
	}
	c.parts = append(c.parts, fmt.Sprintf("Cordon: %s, %s. %s", name, of, level.Meaning()))
}

func (c *card) quote(label, content string) {
	if content == "" {
		return
	}
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	if content = strings.Join(lines, "\n"); c.markdown {
		content = fenced(content)
	}
	c.parts = append(c.parts, label+"\n"+content)
}

// marker returns the row that the model gets for a line, if that is known: from
// in, or from the last inspection if typing has left every zone as it was.
func (s *server) marker(in *inspection, line int) string {
	if last := s.lastInspection(in.of); in.page == nil && last != nil && len(last.Zones) == len(in.Zones) {
		shift := 0
		for i, z := range in.Zones {
			was := last.Zones[i]
			if z.Level != was.Level || z.Note != was.Note || !slices.Equal(in.of.rowsOf(zoneSpan(z)), last.of.rowsOf(zoneSpan(was))) {
				return ""
			}
			if zoneSpan(z).has(line) {
				shift = was.Start - z.Start
			}
		}
		in, line = last, line+shift
	}
	if in.page != nil {
		for _, row := range in.page.Rows {
			if (span{row.Start, row.End}).has(line) {
				return row.Text
			}
		}
	}
	return ""
}

// hover never sends a request to a model.
func (s *server) hover(r *request, p documentParams) (any, error) {
	d := s.source(p.TextDocument.URI)
	if d == nil {
		return nil, nil
	}
	line := lineOf(p.Position)
	in := s.known(r, d)
	concealed, marker := in.conceals(line) && in.Level != zones.Closed, s.marker(in, line)
	if concealed && marker == "" {
		in = s.inspectBriefly(d)
		concealed, marker = in.conceals(line) && in.Level != zones.Closed, s.marker(in, line)
	}
	c := card{markdown: slices.Contains(s.client.Capabilities.TextDocument.Hover.ContentFormat, "markdown")}
	if in.Level != zones.Free {
		c.heading(in.Level, "the whole file")
		c.quote("Why:", in.Why)
	}
	for _, z := range in.zonesAt(span{line, line}) {
		c.heading(z.Level, zoneSpan(z).String())
		c.quote("A copy of locked code in:", z.CopyOf)
		c.quote("Note for the model:", z.Note)
		c.quote("Private note:", z.PrivateNote)
		if z.Level == zones.Explain && in.Level != zones.Closed && !s.isReading(d.workspace) {
			c.explanation(d, z)
		}
	}
	if concealed && marker != "" {
		c.quote("The model gets:", marker)
	} else if concealed && in.err == nil {
		c.parts = append(c.parts, "The project is still being read; hover again to see the model's marker.")
	}
	if len(c.parts) == 0 {
		return nil, nil
	}
	kind := "plaintext"
	if c.markdown {
		kind = "markdown"
	}
	return object{"contents": object{"kind": kind, "value": strings.Join(c.parts, "\n\n")}}, nil
}
