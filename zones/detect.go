package zones

import (
	"context"

	"cordon/zones/internal/locks"
)

// A ClosedGroup has the files and folders that are closed by default for one cause.
type ClosedGroup locks.ClosedGroup

// Detect returns what Cordon conceals though nobody locked it: a report on each file that has copies or secrets, with
// no other zones, and the paths that are closed by default. It reads every file that has changed since the last call.
func (p *Project) Detect(ctx context.Context) ([]Report, []ClosedGroup, error) {
	reports, closed, err := p.user.Detect(ctx)
	return each(reports, p.asReport), each(closed, func(g locks.ClosedGroup) ClosedGroup { return ClosedGroup(g) }), err
}

// CountCopies says how many copies there are of what is concealed at or under path, which may be a pattern, as in
// "13 copies in 11 files". It returns "" if there are none. It reads every file.
func (p *Project) CountCopies(ctx context.Context, path string) (string, error) {
	return p.user.CountCopies(ctx, path)
}
