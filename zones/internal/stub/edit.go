package stub

import (
	"cmp"
	"slices"
	"strings"

	"cordon/zones/internal/syntax"
)

type node = syntax.Node

// An edit replaces bytes with text and as many line ends as keep the count.
type edit struct {
	start, end int
	text       string
}

func (f *file) replace(start, end int, text string) {
	f.edits = append(f.edits, edit{start, end, text})
}

func (f *file) insert(at int, text string) { f.replace(at, at, text) }

// isCut reports whether an edit or a slot takes all of n away.
func (f *file) isCut(n *node) bool {
	return slices.ContainsFunc(f.edits, func(e edit) bool { return e.start <= n.Start && n.End <= e.end }) ||
		slices.ContainsFunc(f.slots, func(s *slot) bool { return s.start <= n.Start && n.End <= s.end })
}

// apply makes the edits. One that starts inside another only extends it.
func (f *file) apply() []string {
	slices.SortStableFunc(f.edits, func(a, b edit) int {
		return cmp.Or(a.start-b.start, min(a.end-a.start, 1)-min(b.end-b.start, 1), b.end-a.end)
	})
	var b strings.Builder
	at := 0
	for _, e := range f.edits {
		if e.start < at {
			e = edit{at, max(at, e.end), ""}
		}
		ends := strings.Count(f.source[e.start:e.end], "\n")
		parts := strings.SplitN(e.text, "\n", ends+1)
		parts[len(parts)-1] = strings.ReplaceAll(parts[len(parts)-1], "\n", " ")
		b.WriteString(f.source[at:e.start] + strings.Join(parts, "\n") + strings.Repeat("\n", ends+1-len(parts)))
		at = e.end
	}
	return strings.Split(strings.TrimSuffix(b.String()+f.source[at:], "\n"), "\n")
}

// text returns the source of n, or "" for nil.
func (f *file) text(n *node) string {
	if n == nil {
		return ""
	}
	return f.source[n.Start:n.End]
}

// indentAt returns the indentation of the line that holds offset.
func (f *file) indentAt(offset int) string {
	line := f.source[strings.LastIndexByte(f.source[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// A set holds kinds of node, or names.
type set map[string]bool

func words(s string) set {
	all := set{}
	for word := range strings.FieldsSeq(s) {
		all[word] = true
	}
	return all
}

func is(n *node, kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// walk visits n and, wherever visit says so, the children of what it visited.
func walk(n *node, visit func(*node) bool) {
	if visit(n) {
		for _, c := range n.Children {
			walk(c, visit)
		}
	}
}

// all returns the nodes of these kinds in n, in source order.
func all(n *node, kinds ...string) (found []*node) {
	walk(n, func(c *node) bool {
		if is(c, kinds...) {
			found = append(found, c)
		}
		return true
	})
	return found
}

// child returns the first child of n with this field or kind, or nil.
func child(n *node, name string) *node {
	if n != nil {
		for _, c := range n.Children {
			if c.Field == name || c.Kind == name {
				return c
			}
		}
	}
	return nil
}

// above returns the nearest ancestor of n that has one of the kinds, or nil.
func above(n *node, kinds set) *node {
	for n = n.Parent; n != nil && !kinds[n.Kind]; {
		n = n.Parent
	}
	return n
}

// siblings returns the children of n's parent that come before and after n.
func siblings(n *node) (before, after []*node) {
	if n.Parent == nil {
		return nil, nil
	}
	i := slices.Index(n.Parent.Children, n)
	return n.Parent.Children[:i], n.Parent.Children[i+1:]
}

func last(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[len(nodes)-1]
}

func contains(outer, inner *node) bool { return outer.Start <= inner.Start && inner.End <= outer.End }
