package syntax

import (
	"slices"
	"strings"

	"cordon/zones/internal/text"
)

// maxTrials bounds the parses spent on one skeleton.
const maxTrials = 800

// Skeleton returns span.Len() lines that stand in for span so that the file
// still parses. They are made of the span's indentation, its landmarks (what it
// leaves open or closes) and, between those, the first of the language's stock
// phrases that the surrounding code accepts. No name or value gets in, and for
// a span with no landmarks the choice never looks at the lines themselves.
//
// Where no phrase fits, the skeleton keeps the landmarks and does not parse.
// With no tree, the lines are blank.
func (f *File) Skeleton(span text.Span) []string {
	lines := make([]string, max(span.Len(), 0))
	span = f.clip(span)
	if span.Empty() || !f.parsed() {
		return lines
	}
	if known, ok := f.skeletons.Load(span); ok {
		copy(lines, known.([]string))
		return lines
	}
	zone := f.regionOf(span)
	d := draft{lang: f.lang, count: span.Len(), indent: f.indentFor(span), marks: f.landmarks(zone), frame: f.frameOf(zone)}
	at := zone.start
	for _, mark := range d.marks {
		d.gaps = append(d.gaps, f.source[at:max(at, mark.start)])
		at = max(at, mark.end)
	}
	d.gaps = append(d.gaps, f.source[min(at, zone.end-1):zone.end-1])
	d.fill()
	f.skeletons.Store(span, d.lines())
	copy(lines, d.lines())
	return lines
}

// indentFor returns the indentation of span's first line that is not blank.
// Where indentation is syntax, that of a comment says nothing about the slot.
func (f *File) indentFor(span text.Span) string {
	indent := ""
	if i := slices.IndexFunc(span.Of(f.lines), func(line string) bool { return strings.TrimSpace(line) != "" }); i >= 0 {
		indent = indentOf(f.lines[span.Start+i])
	}
	zone := f.regionOf(span)
	if next := f.tokenAfter(zone.start); f.lang.indented && next != nil && next.start >= zone.start {
		if code := indentOf(f.lines[f.lineAt(next.start)]); zone.has(next.start) || len(code) > len(indent) {
			return code
		}
	}
	return indent
}

// A draft is a skeleton in the making: gaps[0], marks[0], gaps[1] and so on.
// The gaps start as the real text, which parses, so that each can be replaced
// and tried alone. fill leaves none of the real text.
type draft struct {
	lang   *language
	frame  frame
	count  int
	indent string
	marks  []landmark
	gaps   []string
	trials int
}

// fill replaces every gap with a phrase. The second round makes each choice
// again with only phrases around it, so that no real text has the last word.
func (d *draft) fill() {
	var failed []int
	for range min(len(d.gaps), 2) {
		failed = nil
		for i := len(d.gaps) - 1; i >= 0; i-- {
			if !d.choose(i) {
				failed = append(failed, i)
			}
		}
	}
	for _, i := range failed {
		d.gaps[i] = d.spell(i, "")
		if len(d.marks) == 0 {
			d.gaps[i] = d.spell(i, d.lang.phrases[0])
		} else if i > 0 && strings.HasPrefix(strings.TrimSpace(d.marks[i-1].text), "#if") {
			d.gaps[i] = d.spell(i, "z") // or the next line would be taken for its condition
		}
	}
}

// choose sets gap i to the first phrase that parses, if there is one. It
// prefers a phrase that keeps the kinds of the lists that the zone sits in and opens.
func (d *draft) choose(i int) bool {
	best, found := d.gaps[i], false
	defer func() { d.gaps[i] = best }()
	for n, phrase := range d.options(i) {
		if d.trials++; d.trials > maxTrials || d.frame.hopeless || found && n > len(d.lang.phrases)+len(commonPhrases) {
			break
		}
		d.gaps[i] = d.spell(i, phrase)
		body := d.join()
		if len(d.marks) == 0 {
			body = strings.Join(d.lines(), "\n")
		}
		if found && strings.TrimSpace(phrase) == "" {
			continue
		}
		parses, sameList := d.frame.try(d.lang, body, d.opened(i))
		if parses && (sameList || !found) {
			best, found = d.gaps[i], true
		}
		if parses && sameList {
			break
		}
	}
	return found
}

// opened returns the bracket that gap i leads up to, if it opens a list.
func (d *draft) opened(i int) bracket {
	if i == len(d.marks) {
		return bracket{}
	}
	offset := len(d.gaps[i])
	for k, mark := range d.marks[:i] {
		offset += len(d.gaps[k]) + len(mark.text)
	}
	return bracket{offset, d.marks[i].list}
}

// options lists the phrases for gap i, best first.
func (d *draft) options(i int) []string {
	var options []string
	if i < len(d.marks) && (d.marks[i].text == "{" || d.marks[i].text == ":") {
		options = append(options, "if (z)") // it takes an else, should one be added
	}
	if i < len(d.marks) && d.marks[i].opens && d.marks[i].text == "(" {
		options = append(options, "z")
	}
	if i > 0 && d.marks[i-1].indent != nil && !d.marks[i-1].opens {
		options = append(options, "except z: pass") // only a handler gets a line and leaves nothing open
	}
	if d.mayBeEmpty(i) {
		options = append(options, "")
	}
	phrases := slices.Concat(d.lang.phrases[:1], entryPhrases, d.lang.phrases[1:], commonPhrases)
	options = append(options, phrases...)
	if i > 0 && d.marks[i-1].opens && !d.marks[i-1].isKeyword() {
		return append(options, "") // nothing is under way that needs an ending
	}
	endings := slices.Concat(d.lang.endings, commonEndings)
	options = append(append(options, endings...), "")
	for _, ending := range slices.Concat(commonEndings[:2], d.lang.endings, commonEndings[2:]) { // the likeliest before the trials run out
		for _, phrase := range phrases {
			options = append(options, ending+" "+phrase)
		}
	}
	return options
}

// mayBeEmpty reports whether gap i is best left empty. It is not if the
// skeleton would then have no token, or an indented block no statement.
func (d *draft) mayBeEmpty(i int) bool {
	if i > 0 && d.marks[i-1].silent && d.marks[i-1].opens || i < len(d.marks) && d.marks[i].silent && !d.marks[i].opens {
		return true // it is in a comment
	}
	if i == 0 && len(d.marks) > 0 && d.marks[0].indent != nil {
		return len(*d.marks[0].indent) >= len(d.indent)
	}
	if i > 0 && d.marks[i-1].indent != nil {
		return false // it starts a statement
	}
	return slices.ContainsFunc(d.marks, func(m landmark) bool { return !m.silent && m.indent == nil })
}

func (m landmark) isKeyword() bool { return m.text != "" && isWordByte(m.text[len(m.text)-1]) }

// spell gives a phrase the spacing and indentation of gap i.
func (d *draft) spell(i int, phrase string) string {
	indent, lead := d.indent, d.indent
	for _, mark := range d.marks[:i] {
		if lead = " "; mark.indent != nil {
			indent, lead = *mark.indent, ""
		}
	}
	if phrase == "" && i > 0 && !d.marks[i-1].isKeyword() {
		return ""
	}
	if phrase != "" {
		phrase += " "
	}
	return lead + strings.ReplaceAll(strings.ReplaceAll(phrase, "\n ", "\n"), "\n", "\n"+indent)
}

func (d *draft) join() string {
	var b strings.Builder
	for i, gap := range d.gaps {
		b.WriteString(gap)
		if i < len(d.marks) {
			b.WriteString(d.marks[i].text)
		}
	}
	return strings.TrimRight(b.String(), " ")
}

// lines fits the draft into exactly count lines.
func (d *draft) lines() []string {
	var lines []string
	for line := range strings.SplitSeq(d.join(), "\n") {
		switch line = strings.TrimRight(line, " \t"); {
		case line == "":
		case len(lines) < d.count:
			lines = append(lines, line)
		default:
			lines[d.count-1] += " " + strings.TrimSpace(line)
		}
	}
	padding := ""
	if len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1], `\`) {
		padding = d.indent + `\`
	}
	for len(lines) < d.count {
		lines = append(lines, padding)
	}
	return lines
}
