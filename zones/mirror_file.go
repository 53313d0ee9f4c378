package zones

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/mirror"
	"cordon/zones/internal/page"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/stub"
	"cordon/zones/internal/text"
)

// mirrorFile returns the view of a file as bytes, with stubs where it has
// markers. Stubs take a parse, so it returns errSame if they were made for this very page.
func (r *reading) mirrorFile(change *proposal.File, made string) (out mirror.File, err error) {
	f, saved := &viewed{change: change}, &ledger.Entry{}
	if change.From != "" {
		if f.source, err = r.source(change.From); err != nil || f.source.closed() || !f.source.exists() {
			return out, err
		}
		if saved = f.source.saved; saved.Unreadable != nil && !f.source.open {
			return r.mirrorBinary(f.source)
		}
	}
	if err := r.render(f); err != nil {
		return out, err
	}
	if len(f.page.Concealed()) > 0 {
		if out.Page = digest(program(), f.page.Rows); out.Page == made {
			return out, errSame
		}
	}
	lines := f.page.Filled(func(seg page.Segment) []string { return seg.Skeleton() })
	var stubs []stub.Zone
	for _, seg := range f.page.Concealed() {
		name := fmt.Sprintf("%s:%d-%d", change.Name, seg.Span.Start+1, seg.Span.End)
		stubs = append(stubs, stub.Zone{Span: seg.Span, Name: name, Signatures: seg.Signatures})
		out.Markers, out.Concealed = out.Markers+1, out.Concealed+seg.Span.Len()
	}
	if len(stubs) > 0 {
		// The stubs are those of the file's present language, whatever the model renames it to.
		lines = stub.Fill(r.mask(change.From), lines, stubs)
	}
	if f.page.Legacy {
		for i, line := range lines {
			lines[i] = text.Unescape(line)
		}
	}
	for _, token := range slices.Sorted(maps.Keys(f.base.Masks)) {
		mask := f.base.Masks[token]
		if !mask.Word {
			mask.Value = "" // no secret is written to the cache folder
		}
		out.Masks = append(out.Masks, mask)
	}
	if len(stubs) == 0 {
		out.Data, err = encodeLike(saved, lines)
	} else {
		// Even the ends of concealed lines stay behind.
		visible := 0
		for _, seg := range f.base.Concealed() {
			if seg.Span.Has(visible) {
				visible = seg.Span.End
			}
		}
		if f.source.open && !slices.Equal(f.source.Lines, saved.Lines) || saved.Unreadable != nil {
			out.Data = []byte(strings.Join(lines, "\n"))
		} else {
			out.Data, err = saved.Decoded.Like(lines, visible)
		}
	}
	out.Mode = modeOf(saved)
	return out, err
}

// encodeLike returns lines with the encoding and the line ends of the saved file, if there is one.
func encodeLike(saved *ledger.Entry, lines []string) ([]byte, error) {
	if !saved.Exists || saved.Unreadable != nil {
		return []byte(strings.Join(lines, "\n")), nil
	}
	if slices.Equal(saved.Lines, lines) {
		return saved.Data, nil
	}
	var edits []text.Edit
	for _, h := range diff.Lines(saved.Lines, lines) {
		edits = append(edits, text.Edit{Old: h.Old, New: h.New.Of(lines)})
	}
	return saved.Decoded.Encode(edits)
}

// mirrorBinary returns a file that has no view if it is plain data, in which nothing would be concealed or masked.
func (r *reading) mirrorBinary(f *source) (out mirror.File, err error) {
	data := f.saved.Data
	if !errors.Is(f.saved.Unreadable, text.ErrBinary) || len(f.Zones) > 0 || !mirror.Fixture(f.name, data) {
		return out, nil
	}
	index, err := r.index()
	if err != nil {
		return out, err
	}
	m, err := r.masker()
	if err != nil {
		return out, err
	}
	content := strings.ReplaceAll(string(data), "\x00", "") // which is enough to read UTF-16
	// Any short value turns up in enough random bytes.
	const telling = 6
	holds := func(value string) bool { return len(value) >= telling && strings.Contains(content, value) }
	if slices.ContainsFunc(m.known, holds) || slices.ContainsFunc(r.view.words, holds) || len(index.find(&ledger.File{Lines: text.Split(content)})) > 0 {
		return out, nil
	}
	return mirror.File{Data: data, Mode: modeOf(f.saved)}, nil
}
