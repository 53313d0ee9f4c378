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

// hover never sends a request to a model.
func (s *server) hover(r *request, p documentParams) (any, error) {
	d := s.source(p.TextDocument.URI)
	if d == nil {
		return nil, nil
	}
	line := lineOf(p.Position)
	in := s.known(r, d)
	if in.conceals(line) && in.page == nil && in.Level != zones.Closed {
		in = s.inspect(d)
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
		if z.Level == zones.Explain && in.Level != zones.Closed {
			c.explanation(d, z)
		}
	}
	if in.conceals(line) && in.page != nil {
		for _, row := range in.page.Rows {
			if (span{row.Start, row.End}).has(line) {
				c.quote("The model gets:", row.Text)
			}
		}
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
