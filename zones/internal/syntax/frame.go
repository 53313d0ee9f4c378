package syntax

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// A frame is the code around a zone, cut down to what decides whether a
// stand-in parses there. That makes a trial cheap, and blind to errors far away.
type frame struct {
	before, after string
	list          string       // the kind of the innermost brackets around the zone, or ""
	bracket       sitter.Point // where they open in before
}

func (f *File) frameOf(zone region) frame {
	var cuts []region
	f.prune(f.root, zone, &cuts)
	kept := func(r region) string {
		var b strings.Builder
		for _, cut := range cuts {
			if r.contains(cut) {
				b.WriteString(f.source[r.start:cut.start])
				r.start = cut.end
			}
		}
		return b.String() + f.text(r)
	}
	fr := frame{before: kept(region{0, zone.start}), after: kept(region{zone.end - 1, len(f.source)})}
	for n := f.root; n != nil && n.end > zone.end-1; n = find(n.children, zone.start) {
		if len(n.children) > 0 && n.parent != nil && n.start < zone.start && strings.Contains("([{", n.children[0].kind) {
			lead := kept(region{0, n.start})
			fr.list = n.kind
			fr.bracket = sitter.Point{Row: uint32(strings.Count(lead, "\n")), Column: uint32(len(lead) - 1 - strings.LastIndexByte(lead, '\n'))}
		}
	}
	return fr
}

// prune lists, in order, the entries of the lists under n that a trial can do
// without: all but the ends of each list and the zone's neighbours.
func (f *File) prune(n *node, zone region, cuts *[]region) {
	var entries []int
	if n.is(roleBlock | roleList) {
		for i, child := range n.children {
			if child.named && (child.field == "" || child.field == "member") {
				entries = append(entries, i)
			}
		}
	}
	spare := map[int]bool{}
	for k, i := range entries {
		entry := n.children[i]
		near := region{n.children[entries[max(k-1, 0)]].start, n.children[entries[min(k+1, len(entries)-1)]].end}
		needed := k == 0 || k == len(entries)-1 || near.overlaps(zone)
		spare[i] = !entry.overlaps(zone) && (!needed || f.isFaulty(entry))
	}
	for i := 0; i < len(n.children); i++ {
		child := n.children[i]
		if !spare[i] {
			if !zone.contains(child.region) {
				f.prune(child, zone, cuts)
			}
			continue
		}
		cut := child.region
		if i+1 < len(n.children) && strings.Contains(",;", n.children[i+1].kind) {
			i++
			cut.end = n.children[i].end
		}
		if line := f.lineAt(cut.start); cut.start == f.offsets[line]+len(indentOf(f.lines[line])) && f.source[cut.end] == '\n' {
			cut = region{f.offsets[line], cut.end + 1}
		}
		*cuts = append(*cuts, cut)
	}
}

func (f *File) isFaulty(n *node) bool {
	for _, fault := range f.faults {
		if n.contains(fault.region) {
			return true
		}
	}
	return false
}

// try reports whether body parses in the frame, and whether the brackets
// around it are then still the same kind of list.
func (fr frame) try(l *language, body string) (parses, sameList bool) {
	tree, err := l.parse(fr.before + body + fr.after)
	if err != nil {
		return false, false
	}
	defer tree.Close()
	root := tree.RootNode()
	if root.HasError() {
		return false, false
	}
	end := sitter.Point{Row: fr.bracket.Row, Column: fr.bracket.Column + 1}
	return true, fr.list == "" || root.NamedDescendantForPointRange(fr.bracket, end).Type() == fr.list
}
