package stub

import (
	"regexp"
	"slices"
	"strings"
)

// A naming says where a language binds names. A place is "kind.field": the
// parent's kind, and what the name is to it.
type naming struct {
	patterns set // nodes that pass their own place on to the names in them
	binds    set // places that bind a name
	ignores  set // places that neither bind nor use one
	scopes   set
	ordered  bool // a local is in scope only after its declaration
}

// placeOf returns the place of the name n, and the node that gives it.
func (m naming) placeOf(n *node) (string, *node) {
	for m.patterns[n.Parent.Kind] && !m.binds[n.Parent.Kind+"."+n.Field] && n.Field != "right" {
		n = n.Parent
	}
	return n.Parent.Kind + "." + n.Field, n.Parent
}

// resolve returns, of the names that are not cut, the uses that nothing in
// a function or class binds, and the names bound outside of those.
func (f *file) resolve() (uses []*node, global set) {
	type binding struct {
		scope *node
		name  string
	}
	m, from, global := f.lang.naming, map[binding]int{}, set{}
	for _, n := range all(f.root, "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "package_identifier") {
		place, holder := m.placeOf(n)
		if m.ignores[place] || f.isCut(n) {
			continue
		}
		if !m.binds[place] {
			uses = append(uses, n)
			continue
		}
		scope := above(n, m.scopes)
		if scope == holder && n.Field == "name" && !strings.HasSuffix(holder.Kind, "expression") {
			scope = above(scope, m.scopes)
		}
		b := binding{scope, f.text(n)}
		if _, seen := from[b]; scope == nil {
			global[b.name] = true
		} else if !seen && m.ordered && holder != scope {
			from[b] = holder.End
		} else if !seen {
			from[b] = 0
		}
	}
	return slices.DeleteFunc(uses, func(n *node) bool {
		nearest := above(n, m.scopes)
		for scope := nearest; scope != nil && n.Kind != "package_identifier"; scope = above(scope, m.scopes) {
			if at, ok := from[binding{scope, f.text(n)}]; ok && at <= n.Start && (scope == nearest || scope.Kind != "class_definition") {
				return true
			}
		}
		return false
	}), global
}

var signatureName = regexp.MustCompile(`([\pL\pN_$]+) ?(?:$|[,:=<\[]| extends| implements)`)

// suspect returns a zone that stands for all that may define an unbound name.
func (f *file) suspect() *zone {
	var names []string
	for _, s := range f.slots { // by preference a hidden zone that holds whole definitions
		if s.zone.Signatures == nil && !s.spill && (s.list == f.root || f.lang.compiled) {
			names = append(names, s.zone.Name)
		}
	}
	if len(names) == 0 {
		for _, s := range f.slots {
			names = append(names, s.zone.Name)
		}
	}
	return &zone{message: f.lang.quote(Mark + strings.Join(slices.Compact(names), " or "))}
}

// unbound returns the first use of each name that visible code uses, and neither it nor a signature defines.
func (f *file) unbound() (first []*node) {
	uses, seen := f.resolve()
	for _, s := range f.slots {
		for _, signature := range s.signatures {
			for _, m := range signatureName.FindAllStringSubmatch(strings.SplitN(signature, "(", 2)[0], -1) {
				seen[m[1]] = true
			}
		}
	}
	for _, n := range uses {
		if name := f.text(n); !seen[name] && !f.lang.builtin.MatchString(name) {
			seen[name], first = true, append(first, n)
		}
	}
	return first
}

// stubUses makes each statement that uses a lost name fail, since a compiled
// language has no value that fails by itself. What is defined by one is lost too.
func (f *file) stubUses() {
	uses, _ := f.resolve()
	for again := true; again; {
		again = false
		for _, n := range uses {
			z := f.lost[f.text(n)]
			if z == nil || above(n, f.lang.functions) != nil {
				continue
			}
			for p := n.Parent; p != nil && f.lang.lists[p.Kind] == "" && !f.done[n]; p = p.Parent {
				for _, name := range p.Names {
					f.lost[name], f.done[n], again = z, true, true
				}
			}
		}
	}
	for _, n := range uses {
		if z := f.lost[f.text(n)]; z != nil && !f.isCut(n) && (n.Field == "function" || !f.compilerRuns(n)) {
			use := &zone{start: n.Start, end: n.End, message: z.message}
			path := f.pathTo(f.root, use)
			if i := slices.IndexFunc(path, f.runs); i >= 0 {
				f.amongStatements(path[i:], use)
			}
		}
	}
}

// guardLoading wraps what visible code computes from a lost name while the file
// loads, so that it gives a stub where it would have failed.
func (f *file) guardLoading(wrap func(z *zone, value *node) (before, after string)) {
	holders := words("assignment assignment_expression variable_declarator expression_statement")
	uses, _ := f.resolve()
	for _, n := range uses {
		z, holder := f.lost[f.text(n)], above(n, holders)
		if z == nil || holder == nil || f.done[holder] || above(n, f.lang.naming.scopes) != nil || slices.ContainsFunc(f.pathTo(f.root, &zone{start: n.Start}), f.runs) {
			continue
		}
		value := last(slices.DeleteFunc(slices.Clone(holder.Children), func(c *node) bool { return !c.Named }))
		if !contains(value, n) || value == n || value.Field == "type" || is(value, "augmented_assignment") || len(all(value, "await", "named_expression")) > 0 {
			continue
		}
		if before, after := wrap(z, value); before != "" {
			f.done[holder] = true
			f.insert(value.Start, before)
			f.insert(value.End, after)
			f.lose(holder, z)
		}
	}
}

// findHome picks the first blank line between top-level statements that is in no zone.
func (f *file) findHome(zones []Zone) {
	for _, n := range f.root.Children {
		if is(n, "future_import_statement") {
			f.home = -1
		}
		if f.home >= 0 || !strings.HasPrefix(f.source[n.End:], "\n\n") {
			continue
		}
		line := strings.Count(f.source[:n.End], "\n") + 1
		if !slices.ContainsFunc(zones, func(z Zone) bool { return z.Span.Has(line) || z.Span.Has(line+1) && z.Span.Has(line-1) }) {
			f.home = n.End + 1
		}
	}
}

// hasHome reports whether the home is left, now that the slots are known.
func (f *file) hasHome() bool {
	return f.home >= 0 && !slices.ContainsFunc(f.slots, func(s *slot) bool { return s.start < f.home && f.home < s.end })
}
