package zones

import (
	"errors"
	"slices"
	"strings"

	"cordon/zones/internal/secrets"
)

// A Finding is something in typed text that the user may not mean to send.
type Finding struct {
	// Kind is "secret", "listed word", "concealed code" or "diagnostic".
	Kind string
	Text string
	// Path is the file that concealed code is from.
	Path string
}

// A Choice is the user's answer to findings.
type Choice int

// The choices. With no answer, nothing is sent.
const (
	Cancel Choice = iota
	Mask
	Send
)

// ErrCancelled says that the user chose not to send what they typed.
var ErrCancelled = errors.New("cancelled: nothing was sent")

// Screened is typed text that has been through Screen, which alone can make one.
type Screened struct{ text string }

func (s Screened) String() string { return s.text }

// Screen searches what the user typed for secrets, listed words and concealed
// code, and calls ask if there are any. Text that a model wrote must never
// come here: the answer would confirm its guesses.
func (v *View) Screen(typed string, ask func([]Finding) Choice) (Screened, error) {
	typed = strings.ToValidUTF8(typed, "\uFFFD")
	s, err := v.project.survey(v.words)
	if err != nil {
		return Screened{}, err
	}
	index, err := s.index()
	if err != nil {
		return Screened{}, err
	}
	m, err := s.masker()
	if err != nil {
		return Screened{}, err
	}
	var findings []Finding
	masked := typed
	for _, q := range slices.Backward(index.FindTyped(typed)) {
		findings = slices.Insert(findings, 0, Finding{"concealed code", typed[q.Start:q.End], index.origins[q.Source]})
		masked = masked[:q.Start] + "[concealed code]" + masked[q.End:]
	}
	lines := strings.Split(masked, "\n")
	found := m.secret(secrets.Find("", lines))
	for i, line := range lines {
		var masks []secrets.Mask
		lines[i], masks = m.Line(line, found)
		v.served.learn(masks)
		for _, mask := range masks {
			finding := Finding{Kind: "secret", Text: mask.Value}
			if mask.Word {
				finding.Kind = "listed word"
			}
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	if len(findings) == 0 {
		return Screened{typed}, nil
	}
	switch ask(findings) {
	case Mask:
		return Screened{strings.Join(lines, "\n")}, nil
	case Send:
		return Screened{typed}, nil
	}
	return Screened{}, ErrCancelled
}

// ScreenDiagnostic is Screen for another tool's message, which may quote
// concealed code in any form. So if the project conceals anything, the whole
// message is one finding, and Mask leaves it out.
func (v *View) ScreenDiagnostic(message string, ask func([]Finding) Choice) (Screened, error) {
	s, err := v.project.survey(v.words)
	if err != nil {
		return Screened{}, err
	}
	index, err := s.index()
	if err != nil {
		return Screened{}, err
	}
	if len(index.origins) == 0 {
		return v.Screen(message, ask)
	}
	switch ask([]Finding{{Kind: "diagnostic", Text: message}}) {
	case Mask:
		return Screened{"(the user has withheld the message)"}, nil
	case Send:
		return Screened{strings.ToValidUTF8(message, "\uFFFD")}, nil
	}
	return Screened{}, ErrCancelled
}
