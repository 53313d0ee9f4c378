package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Web is the [web] table.
type Web struct {
	// Sites may be fetched from unasked. One that starts with "*." stands for all names under the rest.
	Sites []string `toml:"sites"`
}

var siteForm = regexp.MustCompile(`^(\*\.[a-z0-9-]+\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d+)?$`)

// tidy takes sites as people paste them.
func (w *Web) tidy() error {
	for i, site := range w.Sites {
		w.Sites[i] = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(site)), "https://"), "/"), ":443")
		if !siteForm.MatchString(w.Sites[i]) {
			return fmt.Errorf(`the site %q under [web] is not a host's name in ASCII; write it as "docs.python.org" or "*.readthedocs.io", with no path`, site)
		}
	}
	return nil
}

// Allows reports whether host is listed. It is in lower case, and has a port unless that is 443.
func (w Web) Allows(host string) bool {
	return slices.ContainsFunc(w.Sites, func(site string) bool {
		under, wild := strings.CutPrefix(site, "*")
		return host == site || wild && strings.HasSuffix(host, under)
	})
}
