// Package zone says what a zone is: a level, a record by which it is found, and a place.
package zone

import (
	"fmt"
	"strings"
)

// A Level is what the model may do with some lines. Where zones overlap, the greater one wins.
type Level int

// The levels, from the weakest. Closed applies to whole paths only.
const (
	Free Level = iota
	Explain
	Confirm
	ReadOnly
	Interface
	Hidden
	Closed
)

var levels = [...]struct{ name, meaning string }{
	Free:      {"free", "The model reads these lines and may propose changes to them."},
	Explain:   {"explain", "The model reads these lines, may propose changes to them, and explains them."},
	Confirm:   {"confirm", "The model reads these lines. Each change to them needs your separate consent."},
	ReadOnly:  {"readonly", "The model reads these lines and cannot change them."},
	Interface: {"interface", "The model gets only the names and signatures in these lines, and cannot change them."},
	Hidden:    {"hidden", "The model can neither read nor change these lines."},
	Closed:    {"closed", "This path does not exist for the model."},
}

func (l Level) String() string { return levels[l].name }

// Meaning tells a user what l does, in one or two sentences.
func (l Level) Meaning() string { return levels[l].meaning }

// Concealed reports whether the model cannot read lines at l.
func (l Level) Concealed() bool { return l >= Interface }

// Protected reports whether the model cannot change lines at l.
func (l Level) Protected() bool { return l >= ReadOnly }

// MarshalText gives the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText takes a level's name, in any letter case and with or without a hyphen.
func (l *Level) UnmarshalText(name []byte) error {
	want := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(name))), "-", "")
	for level := Explain; level <= Closed; level++ {
		if level.String() == want {
			*l = level
			return nil
		}
	}
	return fmt.Errorf("%q is not a level: use hidden, interface, readonly, confirm or explain", name)
}
