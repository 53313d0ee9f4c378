package lsp

import (
	"context"
	"errors"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

// explain answers for the lines of the range, or for the explain zone that has them.
func (s *server) explain(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	var in inspection
	if in.Zones, err = c.FileZones(c.path); err != nil {
		return nil, err
	}
	for _, z := range in.zonesAt(lines) {
		if zone := zoneSpan(z); z.Level == zones.Explain && zone.has(lines.start) && zone.has(lines.end) {
			lines = zone
			break
		}
	}
	c.detach()
	text, err := s.fetchExplanation(c, lines)
	if err != nil || !c.shows() {
		return object{"text": text}, err
	}
	return s.display(c, "explanation", ".txt", documentOf(wrapped(text)))
}

func (s *server) fetchExplanation(c *invocation, lines span) (string, error) {
	ctx, progress := s.beginProgress(c, "explaining "+lines.String())
	defer progress.end()
	return agent.Explain(ctx, c.Project, c.path, lines.start, lines.end)
}

// explainSoon fetches the explanation of a new explain zone in the background, if there is a model.
func (s *server) explainSoon(c invocation, lines span) {
	if model, err := agent.Author(); err != nil || model.Check() != nil {
		return
	}
	c.request, c.token = &request{ctx: s.ctx}, nil
	s.background(func() {
		switch _, err := s.fetchExplanation(&c, lines); {
		case errors.Is(err, context.Canceled):
		case err != nil:
			s.tell(messageWarning, "no explanation of "+lines.String()+": "+err.Error())
		case c.shows():
			s.tell(messageInfo, "explained "+lines.String()+"; hover to read it")
		}
	})
}

// explanation adds what the model has said of z. It sends nothing.
func (c *card) explanation(d *document, z zones.Zone) {
	if text, _ := agent.Explanation(d.workspace.Project, d.real, z.Start, z.End); text != "" {
		c.quote("The model's explanation:", strings.Join(wrapped(text), "\n"))
	} else {
		c.parts = append(c.parts, `There is no explanation of these lines yet; the code action "explain" fetches one.`)
	}
}

// explainCommands offers to explain the explain zone at the cursor, or else the lines of the scope.
func explainCommands(in *inspection, at scope) []command {
	d, lines := in.of, at.lines
	for _, z := range in.zonesAt(at.selected) {
		if z.Level == zones.Explain && at.cursor {
			lines = zoneSpan(z)
			break
		}
	}
	if in.Level == zones.Closed || in.conceals(lines.start) && in.conceals(lines.end) {
		return nil
	}
	return []command{d.command("explain "+lines.String(), "cordon.explain", arguments{Range: rangeOf(lines)})}
}
