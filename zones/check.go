package zones

import (
	"fmt"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/check"
	"cordon/zones/internal/git"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/store"
)

// A Check is the verdict on a change in git, whoever made it. It holds no text of any file.
type Check struct {
	// Breaches are sentences that start with a path from the top of the repository.
	// Accepted counts the further ones that the user has accepted.
	Breaches []string
	Accepted int

	project *Project
	change  *check.Change
	open    []check.Breach
}

// Check judges the working tree, or the index if staged, by the zones and rules
// of the revision base, which is HEAD if empty. It writes nothing.
func (p *Project) Check(base string, staged bool) (*Check, error) {
	top := git.Top(p.Root())
	if top == "" {
		return nil, fmt.Errorf("%s is not in a git repository, so there is no change to check", p.root)
	}
	change, err := check.Read(top, base, staged)
	if err != nil {
		return nil, err
	}
	c := &Check{project: p, change: change}
	c.open, c.Accepted, err = change.Judge()
	for _, b := range c.open {
		if !b.Span.Empty() {
			b.Path += fmt.Sprintf(":%d-%d", b.Span.Start+1, b.Span.End)
		}
		c.Breaches = append(c.Breaches, b.Path+": "+b.What)
	}
	return c, err
}

// Accept records in the store that the user consents to exactly these breaches,
// and brings all records up to date, so that a clone with no history can place them.
func (c *Check) Accept() error {
	p := c.project
	reports, err := p.List(".", false) // which also finds the zones that have moved
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, r := range reports {
		names[p.root.Abs(r.Path)] = true
	}
	for _, abs := range p.root.Sources() {
		names[abs] = true
	}
	for abs := range names {
		if err := p.ledger.Update(func(tx *ledger.Tx) (err error) {
			if e := tx.Load(abs); e.Exists && e.Fault == nil && len(anchor.NewText(abs, e.Lines).Conflicts()) == 0 {
				_, err = tx.Publish(abs, e.File)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return p.ledger.Update(func(tx *ledger.Tx) (err error) {
		if err = c.change.Restock(); err == nil {
			tx.Writes, err = c.change.Accept(store.Store(git.Top(p.Root())), c.open)
		}
		return err
	})
}
