package stub

import (
	"slices"
	"strings"
)

// A slot is the room that a zone leaves in a list of definitions.
type slot struct {
	start, end int
	list       *node
	zone       *zone
	signatures []string
	// spill is set when the zone only ends a definition. More may follow in it, or none.
	spill bool
}

// entries returns the statements or members of list.
func entries(list *node) (found []*node) {
	for _, c := range list.Children {
		switch {
		case !c.Named && (c.Kind == ":" && list.Kind != "field_declaration_list" || c.Kind == "{"):
			found = nil // what came before is a label or a header
		case c.Named && c.Kind != "access_specifier" && c.Field != "condition" && (c.Field != "name" || !strings.HasPrefix(list.Kind, "preproc")):
			found = append(found, c)
		}
	}
	return found
}

func (z *zone) touches(n *node) bool { return n.Start < z.end && z.start < n.End }

// fits reports whether z lies in list and leaves its closing bracket out.
func (z *zone) fits(list *node) bool {
	if closer := last(list.Children); is(closer, "}", ")") {
		return z.end <= closer.Start
	}
	return z.end <= list.End
}

// pathTo returns n and the nodes in it that are under way where z starts, outermost first.
func (f *file) pathTo(n *node, z *zone) (path []*node) {
	for n != nil {
		path = append(path, n)
		i := slices.IndexFunc(n.Children, func(c *node) bool {
			isBare := (f.lang.blocks[c.Kind] || f.lang.lists[c.Kind] != "") && len(c.Children) > 0 && c.Children[0].Named
			return z.start < c.End && (c.Start < z.start || isBare && c.Start == z.start)
		})
		if i < 0 {
			break
		}
		n = n.Children[i]
	}
	return path
}

// runs reports whether n is a list of statements that run when called, not when loaded.
func (f *file) runs(n *node) bool {
	if !f.lang.blocks[n.Kind] {
		return false
	}
	for p := n.Parent; p != nil; p = p.Parent {
		if f.lang.functions[p.Kind] && (f.lang.compiled || !f.lang.loads(f, p)) || f.isMain(p) {
			return true
		}
	}
	return false
}

// amongDefinitions conceals the entries of list that z touches. One whose start is
// visible keeps what it can, and the others make a slot.
func (f *file) amongDefinitions(list *node, z *zone) {
	var s *slot
	for _, entry := range entries(list) {
		switch {
		case !z.touches(entry):
		case entry.Start < z.start && f.enter(entry, z):
			if entry.End <= z.end {
				s = &slot{start: entry.End, end: entry.End, spill: true}
			}
		case is(entry, "ERROR", "php_tag", "text", "text_interpolation") && (entry.Start < z.start || entry.End > z.end):
		case strings.HasPrefix(entry.Kind, "preproc_if") && entry.End > z.end:
			f.guessCondition(entry, z)
			f.amongDefinitions(entry, z)
		default:
			if s == nil || s.spill {
				s = &slot{start: entry.Start}
			}
			s.end = entry.End
			if _, after := siblings(entry); len(after) > 0 && is(after[0], ",", ";") && (after[0].Kind == "," || f.lang.lists[list.Kind] != "enum") {
				s.end = after[0].End
			}
			f.lose(entry, z)
		}
	}
	if s == nil {
		return
	}
	if s.end < z.limit && strings.TrimSpace(f.source[s.end:z.limit]) == "" {
		s.end = z.limit
	}
	s.list, s.zone, s.signatures = list, z, z.Signatures[z.placed:]
	if list != f.root && !z.fits(list) && f.lang.rules != nil { // what this list cannot hold comes after its end
		if i := slices.IndexFunc(s.signatures, func(signature string) bool {
			r := f.ruleFor(f.sortOf(list), signature)
			return r == nil || r.opens != ""
		}); i >= 0 {
			s.signatures = s.signatures[:i]
		}
	}
	z.placed += len(s.signatures)
	f.slots = append(f.slots, s)
}

// lose notes what goes with entry besides the zone.
func (f *file) lose(entry *node, z *zone) {
	for _, name := range definedBy(entry) {
		f.lost[name] = z
	}
	if f.lang.compiled && (entry.End > z.limit && (z.Signatures == nil || !strings.Contains(z.Signatures[len(z.Signatures)-1], "(")) || entry.Start < z.start && len(definedBy(entry)) > 0) {
		f.advise(adviseHeader)
	}
}

// definedBy returns the outermost names that n defines, but for a skeleton's.
func definedBy(n *node) (names []string) {
	walk(n, func(c *node) bool {
		names = append(names, c.Names...)
		return len(c.Names) == 0 && c.Field != "body"
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "z" || name == "_" })
}

// enter conceals z inside entry, and reports whether that could be done.
func (f *file) enter(entry *node, z *zone) bool {
	path := f.pathTo(entry, z)
	if is(entry, "expression_statement") && len(entry.Children) == 1 && is(entry.Children[0], "string") && z.end <= entry.End {
		return true // a docstring
	}
	for i, n := range path {
		isBody := f.runs(n)
		if !isBody && f.lang.lists[n.Kind] == "" {
			continue
		}
		if !z.fits(n) && entry.End > z.end {
			break
		}
		if !isBody {
			f.amongDefinitions(n, z)
			return true
		}
		if !f.lang.compiled {
			f.lose(entry, z) // visible code may call it while loading
		}
		f.amongStatements(path[i:], z)
		return true
	}
	return f.lang.value != nil && f.lang.value(f, path, z)
}

// amongStatements conceals z in the innermost block on path that can take a stub, or else in the first.
func (f *file) amongStatements(path []*node, z *zone) {
	for i, block := range slices.Backward(path) {
		if i > 0 && (!f.runs(block) || !z.fits(block) || f.lang.refuses != nil && f.lang.refuses(f, block)) {
			continue
		}
		statements := entries(block)
		first := slices.IndexFunc(statements, z.touches)
		switch {
		case first < 0 && i == 0 && len(block.Children) > 0 && is(last(block.Children), "}"):
			// The zone starts at the closing brace, and may have held statements unless the last one ends the function.
			if end, at := last(statements), last(block.Children).Start; !is(end, "return_statement", "throw_statement") && !f.isResult(end) {
				f.insert(at, f.failure(&node{Start: at, End: at, Parent: block}, z))
			}
		case first < 0 || f.lang.cases[block.Kind] && child(block, ":") != nil && child(block, ":").End > z.start:
			continue
		case is(statements[first], "expression_statement") && len(statements[first].Children) == 1 &&
			is(statements[first].Children[0], "string") && statements[first].Start < z.start && z.end <= statements[first].End:
			// A docstring.
		default:
			f.stub(statements[first], z)
		}
		return
	}
}

// stub puts a failure in place of the statements from first to the end of z.
// A compiler needs the rest of the block gone too, since that may use what the
// zone declared. Nothing is lost by it: those statements can no longer be reached.
func (f *file) stub(first *node, z *zone) {
	if f.lang.grow != nil {
		first = f.lang.grow(f, first)
	}
	block, start, end := first.Parent, first.Start, first.End
	dropsRest := f.lang.compiled || f.lang.typed || len(all(block, "nonlocal_statement")) > 0
	for _, n := range entries(block) {
		if n.Start > first.Start && n.Start >= z.end && f.lang.hoisted != nil && f.lang.hoisted(n) && !f.isCut(n) {
			f.replace(start, end, "")
			start, end = n.End, n.End
		} else if n.Start > first.Start && (dropsRest && !is(n, "function_declaration") || n.Start < z.end || !strings.Contains(f.source[end:n.Start], "\n")) {
			end = n.End
		} else if n.Start > first.Start {
			break
		}
	}
	failure := f.failure(first, z)
	// The zone may hold labels, whose values would now take the default in silence.
	if f.lang.cases[block.Kind] && z.touches(first) && (z.Span.Len() > 1 || len(f.indentAt(z.start)) <= len(f.indentAt(block.Start))) && !f.done[block.Parent] {
		f.done[block.Parent] = true
		i := slices.IndexFunc(block.Parent.Children, func(c *node) bool { return strings.HasPrefix(f.text(c), "default") })
		if i < 0 {
			failure += " default: " + failure
		} else if body := entries(block.Parent.Children[i]); len(body) > 0 && block.Parent.Children[i] != block {
			f.replace(body[0].Start, last(body).End, f.failure(body[0], z))
		}
	}
	f.replace(start, end, failure)
}

// failure returns the statement that fails in place of at.
func (f *file) failure(at *node, z *zone) string {
	plain := f.plainFailure(z)
	if f.lang.statement != nil {
		return f.lang.statement(f, at, z, plain)
	}
	return plain
}

func (f *file) plainFailure(z *zone) string { return strings.ReplaceAll(f.lang.fail, "§", z.message) }
