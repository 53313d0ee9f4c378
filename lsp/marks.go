package lsp

import (
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"cordon/zones"
	"cordon/zones/display"
)

func (s *server) inlayHints(_ *request, p *protocol.InlayHintParams) (any, error) {
	var hints []protocol.InlayHint
	if d := s.documents.source(string(p.TextDocument.URI)); d != nil {
		hints = s.editor.hints(s.documents.estimate(d))
	}
	asked := span{lineOf(p.Range.Start), lineOf(p.Range.End)}
	return slices.DeleteFunc(hints, func(hint protocol.InlayHint) bool {
		return p.Range != (protocol.Range{}) && !asked.has(lineOf(hint.Position))
	}), nil
}

// hints returns the inlay hints that bracket each zone, at the ends of its first and last lines.
func (c *settings) hints(in *inspection) (hints []protocol.InlayHint) {
	if !c.wantsHints {
		return nil
	}
	add := func(line int, label string, level zones.Level) {
		hints = append(hints, protocol.InlayHint{
			Position: in.document.endOf(line), PaddingLeft: new(true),
			Label: protocol.String(label), Tooltip: protocol.String(level.Meaning()),
		})
	}
	if in.Level != zones.Free {
		add(1, "■ "+in.Level.String()+" file", in.Level)
	}
	for _, z := range in.Zones {
		b := bindingOf(in.Report, z)
		name := b.label(zoneName(z))
		if b.lines.size() == 1 {
			add(b.lines.start, "■ "+name, b.level)
			continue
		}
		add(b.lines.start, "▼ "+name, b.level)
		add(b.lines.end, "▲ "+name, b.level)
	}
	return hints
}

func (s *server) codeLenses(_ *request, p *protocol.CodeLensParams) (any, error) {
	switch d := s.documents.get(string(p.TextDocument.URI)); {
	case d == nil:
		return []protocol.CodeLens{}, nil
	case d.real == "":
		return diffLenses(d), nil
	default:
		return s.editor.lenses(s.documents.estimate(d)), nil
	}
}

// lenses returns the code lenses that name each zone. A click on one only shows what the model sees, and never unlocks.
func (c *settings) lenses(in *inspection) (lenses []protocol.CodeLens) {
	d := in.document
	if work := workCommands(d); len(work) > 0 {
		lenses = append(lenses, lensAt(1, work[0]))
	}
	if !c.wantsLenses {
		return lenses
	}
	for _, z := range in.Zones {
		b := bindingOf(in.Report, z)
		title := fmt.Sprintf("%s · %s", b.label(zoneName(z)), display.Count(zoneSpan(z).size(), "line"))
		if z.Note != "" {
			title += " · " + brief(z.Note)
		}
		lenses = append(lenses, lensAt(b.lines.start, d.command(title, "cordon.view", arguments{})))
	}
	return lenses
}

func lensAt(line int, c command) protocol.CodeLens {
	return protocol.CodeLens{Range: startOf(line), Command: c}
}

// diagnostics returns the diagnostics of a document. They mark only the first line
// of a zone, since editors underline the whole range.
func (c *settings) diagnostics(in *inspection) (list []protocol.Diagnostic) {
	const (
		fault, warning = protocol.DiagnosticSeverityError, protocol.DiagnosticSeverityWarning
		info, hint     = protocol.DiagnosticSeverityInformation, protocol.DiagnosticSeverityHint
	)
	d := in.document
	add := func(r protocol.Range, severity protocol.DiagnosticSeverity, code protocol.String, format string, args ...any) {
		list = append(list, protocol.Diagnostic{
			Range: r, Severity: severity, Code: code, Source: protocol.NewOptional("cordon"),
			Message: protocol.String(display.Line(fmt.Sprintf(format, args...))),
		})
	}
	switch top := d.find(1, ""); {
	case in.err != nil:
		add(top, fault, "fault", "%v", in.err)
	case in.Lost:
		add(top, fault, "lost", "This file is closed to the model: %s", in.Why)
	case in.Fault:
		add(top, fault, "fault", "This file is closed to the model: %s", in.Why)
	case in.Level == zones.Free || !c.wantsDiagnostics:
	case in.Why != "":
		add(top, hint, "file", "This file is %s: %s", in.Level, in.Why)
	case in.Rule != "" && in.Rule != in.Path:
		add(top, hint, "file", "This file is %s, as all of %s is", in.Level, in.Rule)
	default:
		add(top, hint, "file", "This file is %s", in.Level)
	}
	for _, z := range in.Zones {
		switch first := d.find(z.Start, ""); {
		case isCopy(z):
			add(first, info, "copy", "Concealed as a copy of locked code in %s: %s. "+
				"Keep or release it with a code action.", z.CopyOf, zoneSpan(z))
		case z.Altered:
			add(first, warning, "altered", "This readonly zone (%s) has changed since it was locked. "+
				"Undo the change, or accept it with a code action.", zoneSpan(z))
		case c.wantsDiagnostics:
			b := bindingOf(in.Report, z)
			add(d.find(b.lines.start, ""), hint, "zone", "%s: %s", b.label(z.Level.String()), zoneSpan(z))
		}
	}
	for _, secret := range in.Secrets {
		add(d.find(secret.Line, secret.Value), info, "secret", "Masked as a secret: the model gets %s.", secret.Token)
	}
	if held := heldIn(d); held != nil {
		add(d.find(held.line, ""), warning, "filter", "%s %s", held.question, howToAnswer)
	}
	return list
}
