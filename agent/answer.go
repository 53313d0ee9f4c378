package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/sandbox"
	"cordon/zones/display"
)

// This file words the result of the tests for a model. It is short and sorted, with what needs work on top.

const (
	maxListed = 10
	// maxTraces failures come with their details, of maxTraceBytes each.
	maxTraces, maxTraceBytes = 3, 2_500
)

// answer returns the result of run_tests.
func (r *testRun) answer() string {
	parts := []string{fmt.Sprintf("Ran `%s`: %d passed, %d skipped.", r.shown, r.Passed, r.Skipped), r.failures()}
	if len(r.Broken)+len(r.BrokenReal) == 0 {
		parts[1] = "No test is known to be broken by your change."
	}
	if r.Dropped > 0 {
		title := fmt.Sprintf("Ran before your change and no longer do (%d):", r.Dropped)
		parts = append(parts, cmp.Or(bulleted(title, r.DroppedNames), title))
	}
	failing := slices.DeleteFunc(slices.Clone(r.now.Failed), func(name string) bool {
		return slices.Contains(r.Broken, name)
	})
	if slices.Sort(failing); r.BrokenBefore {
		parts = append(parts, "No test starts, even without your change, and the user has been told. "+
			"Leave that unless the task is about it. "+display.Short(r.now.Message(failing), 300))
	} else if r.Failing > 0 {
		title := fmt.Sprintf("Failed before your change too; leave them unless the task is about them (%d):", r.Failing)
		parts = append(parts, bulleted(title, r.withMessages(failing)))
	}
	if r.offline {
		parts = append(parts, sandbox.NoNetwork)
	}
	if r.Stubbed > 0 {
		title := fmt.Sprintf("Only reached a stub, which is no fault of yours (%d):", r.Stubbed)
		// Tests that only a verdict has cleared have no zone to be listed under.
		cleared := fmt.Sprintf("Failed here only for want of the concealed code, which is no fault of yours: %d.", r.Stubbed)
		parts = append(parts, cmp.Or(bulleted(title, r.byZone(r.now.Stubbed)), cleared))
	}
	if r.StoodIn > 0 {
		title := fmt.Sprintf("Relied on a stand-in, so they may end otherwise on the real code (%d):", r.StoodIn)
		parts = append(parts, cmp.Or(bulleted(title, r.byZone(r.now.StoodIn)), title))
	}
	switch {
	case r.Verdict == "" && r.Stubbed+r.StoodIn > 0:
		parts = append(parts, "There is no verdict of the real code on those. Say that they were not checked.")
	case len(r.BrokenReal) == 0:
		parts = append(parts, r.Verdict)
	}
	return paragraphs(parts...)
}

// failures returns what the change broke, with details, or "".
func (r *testRun) failures() string {
	var parts []string
	if len(r.Broken) > 0 {
		title := fmt.Sprintf("Broken by your change (%d):", len(r.Broken))
		parts = append(parts, bulleted(title, r.withMessages(r.Broken)))
		for _, name := range r.Broken[:min(len(r.Broken), maxTraces)] {
			if trace := r.now.Details[name].Trace; trace != "" {
				parts = append(parts, name+":\n"+shortened(trace))
			}
		}
		if len(parts) == 1 {
			parts = append(parts, shortened(r.excerpt))
		}
	}
	if r.Stopped != "" && len(parts) > 0 {
		parts = append(parts, "Stopped at the limit of "+r.Stopped+".")
	}
	if len(r.BrokenReal) > 0 {
		parts = append(parts, r.Verdict)
	}
	return paragraphs(parts...)
}

func (r *testRun) withMessages(names []string) (items []string) {
	for _, name := range names {
		items = append(items, strings.TrimSuffix(name+": "+display.Short(r.now.Details[name].Message, 200), ": "))
	}
	return items
}

// byZone counts tests by the zones that they reached.
func (r *testRun) byZone(tests []string) (items []string) {
	counts := map[string]int{}
	for _, name := range tests {
		for _, zone := range r.now.Details[name].Zones {
			counts[zone]++
		}
	}
	for _, zone := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, zone+": "+display.Count(counts[zone], "test"))
	}
	return items
}

// bulleted returns the title over the first items, or "" if there are none.
func bulleted(title string, items []string) string {
	lines := listed(title, items, maxListed)
	for i := 1; i < len(lines); i++ {
		lines[i] = "- " + strings.TrimPrefix(lines[i], "  ")
	}
	return strings.Join(lines, "\n")
}

// shortened keeps the start and the end of a long text, since runners put the cause at either.
func shortened(text string) string {
	if len(text) <= maxTraceBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxTraceBytes/3]+"\n[…]\n"+text[len(text)-2*maxTraceBytes/3:], "")
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
