package lsp

import (
	"fmt"

	"cordon/zones"
)

const (
	severityError = iota + 1
	severityWarning
	severityInformation
	severityHint
)

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

// diagnostics marks only the first line of a zone: editors underline the whole range.
func (s *server) diagnostics(in *inspection) []diagnostic {
	d, list := in.of, []diagnostic{}
	add := func(r textRange, severity int, code, format string, args ...any) {
		list = append(list, diagnostic{r, severity, code, "cordon", printable(fmt.Sprintf(format, args...))})
	}
	hints := s.client.wants("diagnostic")
	switch top := d.find(1, ""); {
	case in.err != nil:
		add(top, severityError, "fault", "%v", in.err)
	case in.Lost:
		add(top, severityError, "lost", "This file is closed to the model: %s. Code actions do the same: select the lines and re-lock them, or drop the zone.", in.Why)
	case in.Fault:
		add(top, severityError, "fault", "This file is closed to the model: %s", in.Why)
	case in.Level != zones.Free && hints:
		add(top, severityHint, "file", "%s", fileLabel(in))
	}
	for _, z := range in.Zones {
		switch first := d.find(z.Start, ""); {
		case z.CopyOf != "":
			add(first, severityInformation, "copy", "Concealed as a copy of locked code in %s: %s. Keep or release it with a code action.", z.CopyOf, zoneSpan(z))
		case z.Altered:
			add(first, severityWarning, "altered", "This readonly zone (%s) has changed since it was locked. Undo the change, or accept it with a code action.", zoneSpan(z))
		case hints:
			add(first, severityHint, "zone", "%s: %s", z.Level, zoneSpan(z))
		}
	}
	for _, secret := range in.Secrets {
		add(d.find(secret.Line, secret.Value), severityInformation, "secret", "Masked as a secret: the model gets %s.", secret.Token)
	}
	if held := s.heldFor(d); held != nil {
		add(d.find(held.line, ""), severityWarning, "filter", "%s %s", held.question, howToAnswer)
	}
	return list
}
