package stub

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A rule declares again what a signature shows.
type rule struct {
	in     string // the sorts of list where it applies
	match  string
	unless string // how a signature starts that does not match after all
	// text is expanded with the match. § is the failing statement and ¶ the message.
	text string
	// make, if set, gives the text from the match's groups.
	make func(f *file, s *slot, m []string) string
	// opens is the sort of list that following signatures go into, until one has no rule there. closes ends it.
	opens, closes string
	advice        string

	sorts              set
	pattern, exception *regexp.Regexp
}

func rules(all ...rule) []rule {
	for i, r := range all {
		all[i].sorts, all[i].pattern = words(r.in), regexp.MustCompile("^(?:"+r.match+")$")
		all[i].exception = regexp.MustCompile("^(?:" + cmp.Or(r.unless, "$") + ")")
	}
	return all
}

// sortOf returns the sort of a list of definitions.
func (f *file) sortOf(list *node) string {
	if list == f.root {
		return "top"
	}
	return cmp.Or(f.lang.lists[list.Parent.Kind+"."+list.Field], f.lang.lists[list.Kind])
}

// ruleFor returns the first rule for signature in a list of this sort, or nil.
func (f *file) ruleFor(sort, signature string) *rule {
	for i, r := range f.lang.rules {
		if r.sorts[sort] && r.pattern.MatchString(signature) && !r.exception.MatchString(signature) {
			return &f.lang.rules[i]
		}
	}
	return nil
}

// declare returns the definitions that the signatures of s show, on one line.
// Signatures do not say how they nest: each goes into the innermost list that can hold it.
func (f *file) declare(s *slot) string {
	type list struct{ sort, closes string }
	open := []list{{sort: f.sortOf(s.list)}}
	var parts []string
	closeTo := func(depth int) {
		for ; len(open) > depth; open = open[:len(open)-1] {
			parts = append(parts, open[len(open)-1].closes)
		}
	}
	for _, signature := range s.signatures {
		for depth, l := range slices.Backward(open) {
			r := f.ruleFor(l.sort, signature)
			if r == nil {
				continue
			}
			closeTo(depth + 1)
			expand := func(template string) string { return r.pattern.ReplaceAllString(signature, template) }
			text := expand(r.text)
			if r.make != nil {
				text = r.make(f, s, r.pattern.FindStringSubmatch(signature))
			}
			if parts = append(parts, text); r.opens != "" {
				open = append(open, list{r.opens, expand(r.closes)})
			}
			f.advise(r.advice)
			break
		}
	}
	closeTo(1)
	return strings.NewReplacer("§", f.plainFailure(s.zone), "¶", s.zone.message, "…", f.lang.elided).Replace(strings.Join(parts, " "))
}

// A nest is a block in which a zone may hold definitions, which no signature shows.
type nest struct {
	block *node
	zone  *zone
}

// finishCompiled fills the slots of a language that has no value that fails by itself.
func finishCompiled(f *file) {
	for _, s := range f.slots {
		for _, signature := range s.signatures { // what is declared again is not lost, unless its rule says so
			for name, z := range f.lost {
				if z == s.zone && strings.Contains(signature, " "+name+"(") {
					delete(f.lost, name)
				}
			}
		}
		text := f.declare(s)
		if s.spill && text != "" {
			text = f.lang.separator + text
		}
		if f.lang.slot != nil {
			text = f.lang.slot(f, s, text)
		}
		if s.zone.Signatures == nil && !s.spill {
			f.advise(adviseInterface)
			f.loseUnbound(f.suspect(), f.root)
		}
		f.replace(s.start, s.end, text)
	}
	for _, n := range f.nests {
		f.loseUnbound(n.zone, n.block)
	}
	f.stubUses()
}

var constantName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)

// loseUnbound puts down to z the functions and constants that scope uses and
// the file does not define, if the language and the file leave them no other source.
func (f *file) loseUnbound(z *zone, scope *node) {
	if f.lang.imports == nil || f.lang.imports.MatchString(f.source) {
		return
	}
	for _, n := range f.unbound() {
		if name := f.text(n); contains(scope, n) && (scope == f.root || f.lost[name] == nil) && (constantName.MatchString(name) || n.Field == "function" || n.Field == "name" && is(n.Parent, "method_invocation")) {
			f.lost[name] = z
		}
	}
}

// placeholder notes that name gets a value that is not the real one, and returns a number that no other has.
func (f *file) placeholder(name string, z *zone) int {
	f.lost[name] = z
	f.advise(adviseValue)
	f.serial++
	return f.serial
}

// emptyValue conceals z in the value of a compiled definition. It empties the
// literal that holds z or, with none, declares the definition from its visible start.
func emptyValue(f *file, path []*node, z *zone) bool {
	entry := path[0]
	if is(entry, "preproc_def", "preproc_function_def", "macro_definition") && entry.End > z.limit {
		f.lose(entry, z)
		return entry.Kind != "macro_definition"
	}
	for _, n := range path {
		if empty, ok := f.lang.literals[n.Kind]; ok && (z.end <= n.End || entry.End <= z.end) {
			for _, name := range definedBy(entry) {
				f.placeholder(name, z)
			}
			f.replace(n.Start, n.End, "{"+empty)
			f.insert(n.End, "}")
			return true
		}
	}
	for _, n := range path {
		if equals := child(n, "="); equals != nil && equals.End <= z.start {
			z.Signatures = append([]string{strings.Join(strings.Fields(f.source[entry.Start:equals.Start]), " ")}, z.Signatures...)
			break
		}
	}
	return false
}

// split cuts s at the commas outside brackets.
func split(s string) (parts []string) {
	depth, start := 0, 0
	for i, c := range s + "," {
		switch {
		case strings.ContainsRune("([{<", c):
			depth++
		case strings.ContainsRune(")]}", c) || c == '>' && i > 0 && s[i-1] != '=' && s[i-1] != '-':
			depth--
		case c == ',' && depth == 0 && i > start:
			parts, start = append(parts, strings.TrimSpace(s[start:i])), i+1
		}
	}
	return parts
}
