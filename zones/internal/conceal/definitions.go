package conceal

import (
	"hash/maphash"
	"strings"

	"cordon/zones/internal/project"
	"cordon/zones/internal/syntax"
)

// parsedDefinitions are those of one text. They are stale once the file has another.
type parsedDefinitions struct {
	text        uint64
	definitions []syntax.Definition
}

// Definitions returns those of d. The slice must not be changed.
func (c *Concealer) Definitions(name string, d project.Document) []syntax.Definition {
	sum := maphash.String(seed, strings.Join(d.Lines, "\n"))
	if last, ok := c.definitions.Load(d.Abs); ok && last.(parsedDefinitions).text == sum {
		return last.(parsedDefinitions).definitions
	}
	found := c.RealTrees(name).Parse(d.Lines).Definitions()
	c.definitions.Store(d.Abs, parsedDefinitions{sum, found})
	return found
}
