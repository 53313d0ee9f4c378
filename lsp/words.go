package lsp

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"cordon/zones"
)

func (s span) String() string {
	if s.start == s.end {
		return fmt.Sprint("line ", s.start)
	}
	return fmt.Sprintf("lines %d-%d", s.start, s.end)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func zoneName(z zones.Zone) string {
	if z.CopyOf != "" {
		return z.Level.String() + " copy"
	}
	return z.Level.String()
}

// fileLabel says what level the whole file has, and why.
func fileLabel(in *inspection) string {
	label := "This file is " + in.Level.String()
	switch {
	case in.Why != "":
		return label + ": " + in.Why
	case in.Rule != "" && in.Rule != in.Path:
		return label + ", as all of " + in.Rule + " is"
	}
	return label
}

// printable spells out the characters that could break a line or disguise the text around them.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// shortened returns s as one line of at most limit characters.
func shortened(s string, limit int) string {
	runes := []rune(printable(strings.Join(strings.Fields(s), " ")))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// wrapped returns the lines of some prose, broken at spaces to fit a hover.
func wrapped(s string) (lines []string) {
	const width = 80
	for line := range strings.Lines(s) {
		line = strings.TrimRight(line, "\r\n")
		for len(line) > width && strings.LastIndex(line[:width], " ") > 0 {
			cut := strings.LastIndex(line[:width], " ")
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return lines
}

// brief returns s as part of a title.
func brief(s string) string { return shortened(s, 50) }

// unlinked keeps text from becoming a link, which VS Code makes even in a plain message, and which can run a command.
func unlinked(s string) string { return strings.ReplaceAll(s, "](", "] (") }

var backticks = regexp.MustCompile("`+")

// fenced returns Markdown that shows s as it is.
func fenced(s string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(s, -1) {
		fence = max(fence, run+"`")
	}
	return fence + "text\n" + s + "\n" + fence
}
