package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"cordon/zones/display"
)

// maxCandidates is how many earlier requests are read in search of the previous one of a conversation.
const maxCandidates = 100

// Added returns what request id added to the previous request of its conversation, as text for a person.
// Cordon's own words start at the margin. The request's text is indented, and escaped as by display.Line.
func (j *Journal) Added(id int) (string, error) {
	entries, body, err := j.upTo(id)
	if err != nil {
		return "", err
	}
	e, now := entries[len(entries)-1], contentsOf(body)
	previous, before := previousOf(entries, now)
	added, gone := without(slices.Concat(now.turns, now.frame), slices.Concat(before.turns, before.frame))

	lines := []string{strings.TrimSuffix(fmt.Sprintf("Request %d, %s", e.ID, e.Label()), ", "),
		fmt.Sprintf("Sent to %s at %s: %s.", cmp.Or(e.Model, e.URL), e.Time.Local().Format(time.DateTime), e.Status)}
	switch {
	case len(body) == 0:
		lines = append(lines, "It had no text.")
	case previous == 0:
		lines = append(lines, "All of it is new.")
	case gone == 0:
		lines = append(lines, fmt.Sprintf("It repeats request %d, and adds this.", previous))
	default:
		lines = append(lines, fmt.Sprintf("It repeats request %d but for %s, and adds this.",
			previous, display.Count(gone, "part")))
	}
	for _, p := range added {
		lines = append(lines, "", p.heading)
		for line := range strings.Lines(p.text) {
			lines = append(lines, "    "+strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
	for i, line := range lines {
		lines[i] = display.Line(line) + "\n"
	}
	return strings.Join(lines, ""), nil
}

// previousOf finds the request that the last entry, whose contents are now, continues. id is 0 if there is none.
// It goes by the bytes, which is all that is known of a wrapped agent's conversations: of the shorter
// requests that open in the same way, it takes the latest of those that have the most turns in common.
func previousOf(entries []Entry, now contents) (id int, before contents) {
	last, read, most := entries[len(entries)-1], 0, 0
	for _, e := range slices.Backward(entries[:len(entries)-1]) {
		if !now.answered || read == maxCandidates {
			break
		} else if e.Kind != Request || e.Purpose != last.Purpose || e.Agent != last.Agent || e.Folder != last.Folder {
			continue
		}
		read++
		body, _, _ := Bytes(e) // Without its bytes it is no candidate, and more is shown.
		c := contentsOf(body)
		if len(c.turns) == 0 || len(c.turns) >= len(now.turns) || c.turns[0] != now.turns[0] {
			continue
		}
		_, gone := without(now.turns, c.turns)
		if shared := len(c.turns) - gone; shared > most {
			id, before, most = e.ID, c, shared
		}
		if gone == 0 {
			break
		}
	}
	return id, before
}

// without returns the parts of now that before lacks, and counts those of before that now lacks.
func without(now, before []part) (added []part, gone int) {
	left := map[part]int{}
	for _, p := range before {
		left[p]++
	}
	for _, p := range now {
		if left[p]--; left[p] < 0 {
			added = append(added, p)
		}
	}
	return added, len(before) - (len(now) - len(added))
}
