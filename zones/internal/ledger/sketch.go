package ledger

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"

	"cordon/zones/internal/store"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A Sketch is where the zones of a file are, so that a new process need not decode
// the file's store and memory. It has no text, and counts only while all three are unchanged.
type Sketch struct {
	// Key names the three, and ends in a checksum of the rest.
	Key     string
	Records []zone.Record
	Spans   []text.Span
	Exact   bool
}

func (s Sketch) sum() string {
	return fmt.Sprint(" ", crc32.ChecksumIEEE(fmt.Append(nil, s.Records, s.Spans, s.Exact)))
}

// Offer gives Load the sketches, by path, that an earlier process made. They must not change afterwards.
func (l *Ledger) Offer(sketches map[string]Sketch) { l.offered.Store(&sketches) }

// Sketch returns that of e, if it was loaded after an Offer and a sketch can say all that is known of it.
func (e *Entry) Sketch() (s Sketch, ok bool) {
	if e.key == "" || len(e.Lost)+len(e.Authored)+len(e.Masks)+len(e.Released) > 0 {
		return s, false
	}
	s.Exact = e.Exact
	for _, z := range e.Zones {
		if z.Span.Empty() || z.Local || z.Private+z.From != "" || len(z.Past)+len(z.Was) > 0 || !slices.Equal(z.Text, z.Span.Of(e.Lines)) {
			return s, false
		}
		s.Records, s.Spans = append(s.Records, z.Record), append(s.Spans, z.Span)
	}
	s.Key = e.key + s.sum()
	return s, true
}

// recall fills in the zones of e from a sketch, and reports whether there was one that counts.
func (l *Ledger) recall(abs string, e *Entry, stores []store.Store, stamps []fs.FileInfo) bool {
	offered, memory := l.offered.Load(), stamps[1]
	if offered == nil || !e.Exists || e.Unreadable != nil || Recent(memory, e.read) {
		return false
	}
	// Tools that unpack or copy may keep a size and a time. Only Cordon writes the memory.
	key := fmt.Sprint(memory.Size(), memory.ModTime().UnixNano(), len(e.Data), crc32.ChecksumIEEE(e.Data))
	for i, s := range stores {
		info := stamps[2+i]
		if info == nil {
			continue
		} else if !info.Mode().IsRegular() || info.Size() > text.MaxBytes {
			return false
		}
		source, _ := s.Rel(abs)
		records, err := os.ReadFile(s.Abs(store.ZonesFile(source)))
		if err != nil {
			return false
		}
		key += fmt.Sprint(" ", s, len(records), crc32.ChecksumIEEE(records))
	}
	e.key = key
	s := (*offered)[abs]
	if s.Key != key+s.sum() {
		return false
	}
	e.Exact = s.Exact
	for i, span := range s.Spans {
		e.Zones = append(e.Zones, zone.Zone{Record: s.Records[i], Span: span, Text: slices.Clone(span.Of(e.Lines))})
	}
	return true
}
