package zones

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"

	"cordon/zones/internal/proposal"
	"cordon/zones/internal/state"
)

// An encodedProposal is the last one that this process wrote. Comparing bytes is far quicker than decoding them.
type encodedProposal struct {
	*proposal.Proposal
	data []byte
}

func (p *Project) loadProposal() (*proposal.Proposal, error) {
	name := p.stateName(proposalName)
	data, _ := os.ReadFile(filepath.Join(p.state.Dir, name))
	if last := p.lastProposal.Load(); last != nil && bytes.Equal(last.data, data) {
		return last.Clone(), nil
	}
	pending := &proposal.Proposal{}
	return pending, p.state.Load(name, pending)
}

func (p *Project) saveProposal(pending *proposal.Proposal) error {
	return p.state.Locked(func() error {
		w, err := p.putProposal(pending)
		if err != nil {
			return err
		}
		return p.state.Commit(w)
	})
}

// putProposal returns the write that saves pending, unless another has been saved since it was loaded.
func (p *Project) putProposal(pending *proposal.Proposal) (state.Write, error) {
	if saved, err := p.loadProposal(); err != nil || saved.Serial != pending.Serial {
		return state.Write{}, cmp.Or(err, errProposalChanged)
	}
	next := *pending
	if next.Prune(); len(next.Files) == 0 {
		return p.state.Drop(p.stateName(proposalName)), nil
	}
	next.Serial = rand.Text()
	w := p.state.Put(p.stateName(proposalName), next)
	p.lastProposal.Store(&encodedProposal{next.Clone(), w.Data})
	return w, nil
}
