// Package syntax answers questions about the structure of a source file.
package syntax

import "cordon/zones/internal/text"

// A File is the lines of one source file.
type File struct{}

// A Definition is a named function, type, constant or variable.
type Definition struct {
	Name     string
	Span     text.Span
	Body     text.Span
	Function bool
}

// Parse prepares lines for the methods of File.
func Parse(path string, lines []string) *File { return &File{} }

// Language is the name of the file's language, or "" with no grammar.
func (f *File) Language() string { return "" }

// Definitions lists the file's definitions.
func (f *File) Definitions() []Definition { return nil }

// Signatures lists the signatures in span.
func (f *File) Signatures(span text.Span) (signatures []string, ok bool) { return nil, false }

// Skeleton gives lines to stand in for span.
func (f *File) Skeleton(span text.Span) []string { return make([]string, span.Len()) }

// Context describes what encloses span.
func (f *File) Context(span text.Span) string { return "" }
