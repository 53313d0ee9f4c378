package syntax

import (
	"slices"
	"strings"

	"cordon/zones/internal/text"
)

// A Definition is a named function, type, constant, variable or field.
type Definition struct {
	Name     string    // qualified, with dots in every language: "Cart.total"
	Span     text.Span // whole lines, with decorators and without leading comments
	Body     text.Span // the lines wholly inside the body; may be empty
	Function bool      // a function or method
}

// Definitions lists the file's definitions in source order, outer before
// inner. Local functions and types are among them; local variables are not.
func (f *File) Definitions() []Definition {
	if !f.parsed() {
		return nil
	}
	return slices.Clone(f.definitions())
}

func (f *File) findDefinitions() (all []Definition) {
	var walk func(n *node, prefix string)
	walk = func(n *node, prefix string) {
		if n.def != nil && (n.is(roleFunction|roleType) || !n.isLocal()) {
			outer := prefix
			if n.def.receiver != nil {
				outer += f.text(n.def.receiver.region) + "."
			}
			for _, name := range n.def.names {
				d := Definition{Name: outer + f.nameOf(name), Span: f.linesOf(n), Function: n.is(roleFunction)}
				d.Body = f.bodyOf(n, d.Span)
				all = append(all, d)
				prefix = d.Name + "."
			}
		}
		for _, child := range n.children {
			walk(child, prefix)
		}
	}
	walk(f.root, "")
	return all
}

// nameOf spells a name. C and C++ bury it in a declarator, and it may be qualified.
func (f *File) nameOf(n *node) string {
	for strings.HasSuffix(n.kind, "declarator") {
		i := slices.IndexFunc(n.children, func(c *node) bool { return c.field == "declarator" })
		if i < 0 {
			i = slices.IndexFunc(n.children, func(c *node) bool { return c.named })
		}
		if i < 0 {
			break
		}
		n = n.children[i]
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(f.text(n.region)), " "), "::", ".")
}

// isLocal reports whether anything but types and scopes lies between n and the
// root. What a query does not vouch for counts as local.
func (n *node) isLocal() bool {
	for p := n.parent; p != nil && p.parent != nil; p = p.parent {
		if p.is(roleFunction) || !p.is(roleType|roleScope|roleWrapper) && !p.isTypeBody() {
			return true
		}
	}
	return false
}

func (n *node) isTypeBody() bool { return n.parent.is(roleType) && n.parent.def.body == n }

// isGroup reports whether the wrapper n brackets its definitions, as Go's `const (` does.
func (n *node) isGroup() bool { return n.children[len(n.children)-1].kind == ")" }

// linesOf returns the lines of the definition n with its wrappers and decorators.
func (f *File) linesOf(n *node) text.Span {
	for n.parent.is(roleWrapper) && len(n.parent.children) > 0 && !n.parent.isGroup() {
		n = n.parent
	}
	first := n
	for first.previous().is(roleDecorator) {
		first = first.previous()
	}
	for rest := n.parent.children[after(n.parent.children, n.end):]; len(rest) > 0 && rest[0].is(roleClause); rest = rest[1:] {
		n = rest[0]
	}
	return text.Span{Start: f.lineAt(first.start), End: f.lineAt(n.end-1) + 1}
}

func (f *File) bodyOf(n *node, whole text.Span) text.Span {
	none := text.Span{Start: whole.End, End: whole.End}
	body := n.def.body
	if body == nil || body.start == body.end {
		return none
	}
	if body.kind == "{" { // the grammar has no node for the braces and what they hold
		return ordered(f.lineAt(body.start)+1, f.lineAt(body.parent.end-1), none)
	}
	if len(body.children) > 0 && body.children[0].kind == "{" {
		return ordered(f.lineAt(body.start)+1, f.lineAt(body.end-1), none)
	}
	header := f.tokenBefore(body.start)
	if header == nil {
		return none
	}
	end := f.lineAt(body.end-1) + 1
	if last := f.tokenBefore(n.end); last.is(roleClose) && last.start >= body.end {
		end = f.lineAt(last.start)
	}
	return ordered(f.lineAt(header.end-1)+1, end, none)
}

func ordered(start, end int, otherwise text.Span) text.Span {
	if start > end {
		return otherwise
	}
	return text.Span{Start: start, End: end}
}
