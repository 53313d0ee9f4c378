package lsp

import (
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"cordon/zones"
	"cordon/zones/display"
)

// A card is the text of a hover. All text that Cordon did not write itself goes in through quote.
type card struct {
	markdown bool
	// binds is the level that binds the line.
	binds zones.Level
	parts []string
}

// heading opens the part on a zone or a whole file. Only the level that binds the line is explained.
func (c *card) heading(level zones.Level, of string) {
	name := level.String()
	if level < c.binds {
		c.parts = append(c.parts, fmt.Sprintf("Also %s, %s; here %s overrides it.", name, of, c.binds))
		return
	}
	if c.markdown {
		name = "**" + name + "**"
	}
	c.parts = append(c.parts, fmt.Sprintf("Cordon: %s, %s. %s", name, of, level.Meaning()))
}

func (c *card) quote(label, content string) {
	if content == "" {
		return
	}
	if content = display.Text(content); c.markdown {
		content = fenced(content)
	}
	c.parts = append(c.parts, label+"\n"+content)
}

// marker returns the row that the model gets for a line, or "" if that is not known. The row
// comes from in, or from the last inspection if typing has left every zone as it was.
func (ds *documents) marker(in *inspection, line int) string {
	if last := ds.lastInspection(in.document); in.page == nil && last != nil && len(last.Zones) == len(in.Zones) &&
		in.Level != zones.Interface {
		shift := 0
		for i, z := range in.Zones {
			was := last.Zones[i]
			sameText := slices.Equal(in.document.rowsOf(zoneSpan(z)), last.document.rowsOf(zoneSpan(was)))
			if z.Level != was.Level || z.Note != was.Note || z.Docs != was.Docs || !sameText {
				return ""
			}
			if zoneSpan(z).has(line) {
				shift = was.Start - z.Start
			}
		}
		in, line = last, line+shift
	}
	if in.page != nil && !in.page.Notebook { // A notebook's page counts other lines.
		for _, row := range in.page.Rows {
			if (span{row.Start, row.End}).has(line) {
				return row.Text
			}
		}
	}
	return ""
}

// hover describes the zones at a line. It never sends a request to a model.
func (s *server) hover(r *request, p *protocol.HoverParams) (any, error) {
	d := s.documents.source(string(p.TextDocument.URI))
	if d == nil {
		return nil, nil
	}
	line := lineOf(p.Position)
	in := s.documents.inspectionFor(r, d)
	concealed, marker := in.conceals(line) && in.Level != zones.Closed, s.documents.marker(in, line)
	if concealed && marker == "" {
		in = s.documents.inspectBriefly(d)
		concealed, marker = in.conceals(line) && in.Level != zones.Closed, s.documents.marker(in, line)
	}
	c := card{markdown: s.editor.showsMarkdown, binds: levelAt(in.Report, line)}
	wholeFile := func() {
		c.heading(in.Level, "the whole file")
		c.quote("Why:", in.Why)
	}
	if in.Level != zones.Free && in.Level == c.binds {
		wholeFile()
	}
	here := zonesAt(in.Zones, span{line, line})
	slices.SortStableFunc(here, func(a, b zones.Zone) int { return int(b.Level - a.Level) })
	for _, z := range here {
		c.heading(z.Level, zoneSpan(z).String())
		c.quote("Only the value of the key:", z.Key)
		if z.Docs && z.Level == c.binds {
			c.parts = append(c.parts, "It gets their documentation too.")
		}
		c.quote("A copy of locked code in:", z.CopyOf)
		c.quote("Note for the model:", z.Note)
		c.quote("Private note:", z.PrivateNote)
		c.quote("Stand-in, which runs in the sandbox:", z.StandIn)
		if z.Level == zones.Explain && !c.binds.Concealed() && !d.workspace.isLoading() {
			c.explanation(d, z)
		}
	}
	if in.Level != zones.Free && in.Level < c.binds {
		wholeFile()
	}
	if concealed && marker != "" {
		c.quote("The model gets:", marker)
	} else if concealed && in.err == nil && in.page == nil {
		c.parts = append(c.parts, "The project is still being read; hover again to see the model's marker.")
	}
	if len(c.parts) == 0 {
		return nil, nil
	}
	kind := protocol.MarkupKindPlainText
	if c.markdown {
		kind = protocol.MarkupKindMarkdown
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: kind, Value: strings.Join(c.parts, "\n\n")}}, nil
}
