package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A target is a path, made absolute, with lines if it has any.
type target struct {
	path       string
	start, end int
}

var lineRange = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?$`)

func parseTarget(arg string) (t target, err error) {
	if strings.TrimSpace(arg) == "" {
		return t, usage("the path is empty")
	}
	colon := strings.LastIndex(arg, ":")
	if _, missing := os.Lstat(arg); missing != nil && colon > len(filepath.VolumeName(arg)) {
		m := lineRange.FindStringSubmatch(arg[colon+1:])
		if m != nil {
			t.start, _ = strconv.Atoi(m[1])
			t.end, _ = strconv.Atoi(cmp.Or(m[2], m[1]))
		}
		if t.start < 1 || t.end < t.start {
			return t, usage("%q is not a range of lines: give FILE:START-END or FILE:LINE, counting from 1", arg[colon+1:])
		}
		arg = arg[:colon]
	}
	t.path, err = filepath.Abs(arg)
	return t, err
}

func place(path string, start, end int) string {
	if start == end {
		return fmt.Sprintf("%s:%d", path, start)
	}
	return fmt.Sprintf("%s:%d-%d", path, start, end)
}
