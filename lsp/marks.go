package lsp

import (
	"fmt"

	"cordon/zones"
)

type inlayHint struct {
	Position    position `json:"position"`
	Label       string   `json:"label"`
	Tooltip     string   `json:"tooltip"`
	PaddingLeft bool     `json:"paddingLeft"`
}

type codeLens struct {
	Range   textRange `json:"range"`
	Command command   `json:"command"`
}

func (s *server) inlayHints(_ *request, p documentParams) (any, error) {
	hints := []inlayHint{}
	if d := s.source(p.TextDocument.URI); d != nil {
		for _, hint := range s.hintsFor(s.glance(d)) {
			if p.Range == (textRange{}) || (span{lineOf(p.Range.Start), lineOf(p.Range.End)}).has(lineOf(hint.Position)) {
				hints = append(hints, hint)
			}
		}
	}
	return hints, nil
}

// hintsFor brackets each zone, at the ends of its first and last lines.
func (s *server) hintsFor(in *inspection) (hints []inlayHint) {
	if !s.client.wants("inlayHint") {
		return nil
	}
	add := func(line int, label string, level zones.Level) {
		hints = append(hints, inlayHint{in.of.endOf(line), label, level.Meaning(), true})
	}
	if in.Level != zones.Free {
		add(1, "■ "+in.Level.String()+" file", in.Level)
	}
	for _, z := range in.Zones {
		if z.Start == z.End {
			add(z.Start, "■ "+zoneName(z), z.Level)
			continue
		}
		add(z.Start, "▼ "+zoneName(z), z.Level)
		add(z.End, "▲ "+zoneName(z), z.Level)
	}
	return hints
}

func (s *server) codeLenses(_ *request, p documentParams) (any, error) {
	lenses := []codeLens{}
	switch d := s.document(p.TextDocument.URI); {
	case d == nil:
	case d.real == "":
		lenses = append(lenses, s.diffLenses(d)...)
	default:
		lenses = append(lenses, s.lensesFor(s.glance(d))...)
	}
	return lenses, nil
}

// lensesFor names each zone. A stray click on one only shows what the model sees, and never unlocks.
func (s *server) lensesFor(in *inspection) (lenses []codeLens) {
	d := in.of
	for _, c := range s.workCommands(d) {
		if c.Command == "cordon.cancel" || c.Command == "cordon.review" {
			lenses = append(lenses, lensAt(1, c))
		}
	}
	if !s.client.wants("codeLens") {
		return lenses
	}
	for _, z := range in.Zones {
		title := fmt.Sprintf("%s · %s", zoneName(z), plural(zoneSpan(z).size(), "line"))
		if z.Note != "" {
			title += " · " + brief(z.Note)
		}
		lenses = append(lenses, lensAt(z.Start, d.command(title, "cordon.view", arguments{})))
	}
	return lenses
}

func lensAt(line int, c command) codeLens {
	start := rangeOf(span{line, line}).Start
	return codeLens{textRange{start, start}, c}
}

func titles(lenses []codeLens) (list []string) {
	for _, lens := range lenses {
		list = append(list, fmt.Sprint(lens.Range, lens.Command.Title))
	}
	return list
}

// redrawMarks has the editor ask for hints and lenses again. It does not wait for the editor.
func (s *server) redrawMarks() {
	can := s.client.Capabilities.Workspace
	for method, supported := range map[string]bool{
		"workspace/inlayHint/refresh": can.InlayHint.RefreshSupport,
		"workspace/codeLens/refresh":  can.CodeLens.RefreshSupport,
	} {
		if supported {
			s.background(func() { _ = s.call(s.ctx, method, nil, nil) })
		}
	}
}
