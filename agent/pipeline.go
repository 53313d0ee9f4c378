package agent

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"cordon/agent/internal/checks"
	"cordon/agent/internal/tools"
)

// These limit how often test failures, and the reviewer's findings, go back to the author.
const maxTestRounds, maxReviewRounds = 6, 5

// A pipeline checks the proposal that a run has made.
type pipeline struct {
	*run
	Report
	commands tools.Commands
	// sent are the problems that the author has been told of.
	sent []string
	// notRun says why the last analyser could not run, or is "".
	notRun string
}

// check tests and reviews the proposal, lets the author mend what that finds, and saves the report.
func (r *run) check() error {
	p := &pipeline{run: r, commands: r.commands(r.Outcome.Run, r.report).WithoutStartup()}
	p.Tests = TestReport{NotRun: checksOff}
	if !r.task.Unchecked {
		if err := p.verify(); err != nil {
			return err
		}
		if err := p.review(); err != nil {
			return err
		}
	} else if last, err := reportOn(r.draft); err == nil && last != nil && last.Tests.NotRun != checksOff {
		return nil
	}
	p.Run, p.TokensIn, p.TokensOut = r.Outcome.Run, r.InputTokens, r.OutputTokens
	now, err := fingerprint(r.draft)
	first, firstErr := r.draft.FirstRun()
	if err := cmp.Or(err, firstErr); err != nil {
		return err
	}
	return reportShelf(r.draft).Put(p.Run, savedReport{p.Report, now, first})
}

// verify runs the tests and the analysers until nothing new is wrong, the
// same is wrong again, or the rounds are up. The report is always of the proposal as it ends.
func (p *pipeline) verify() error {
	for round := 0; ; round++ {
		failures, err := p.test()
		if err != nil {
			return err
		}
		if err := p.analyse(); err != nil {
			return err
		}
		if len(p.Analysers) > 0 {
			failures += "The project's analysers report these, which are new:\n" + strings.Join(p.Analysers, "\n") + "\n"
		}
		if failures == "" || round == maxTestRounds || p.repeats(gist(failures)) {
			return nil
		}
		p.author.failures = append(p.author.failures, failures)
		if changed, err := p.write(failures + "Mend the cause. If that is not possible, say why."); err != nil || !changed {
			return err
		}
	}
}

func (p *pipeline) repeats(problem string) bool {
	again := slices.Contains(p.sent, problem)
	p.sent = append(p.sent, problem)
	return again
}

var (
	telling = regexp.MustCompile(`(?im)^(?:- .*|E .*|.*(?:error|fail|panic|expect|want|got\b|\)$).*)$`)
	passing = regexp.MustCompile(`[:(]\d+|line \d+|0x[0-9a-f]+|[\d.]+ ?m?s\b|duration_ms.*|\d+ passed`)
)

// gist returns what stays the same when the same thing is wrong. It leaves out times, addresses and line numbers.
func gist(failures string) string {
	return passing.ReplaceAllString(strings.Join(telling.FindAllString(failures, -1), "\n"), "")
}

// test runs the tests and fills in their report. It returns what to tell the author, if anything.
func (p *pipeline) test() (failures string, err error) {
	ran, err := p.tests.current(p.ctx)
	if err != nil {
		return "", err
	}
	if p.Tests = ran.TestReport; ran.failures() == "" {
		return "", nil
	}
	return "Cordon ran the tests. Leave alone any failure that is not named here.\n\n" + ran.failures() + "\n\n", nil
}

// statedTests returns the line for the tests that a person wrote, or "".
func (s *Session) statedTests(given string) string {
	return cmp.Or(given, s.suggestedTests, s.settings.TestCommand)
}

// maskTests returns a test command as the mirror runs it, with tokens for listed words, and as the model may read it,
// with tokens for secrets too. A detected command comes from the view, and so is left alone.
func (s *Session) maskTests(command, given string) (mirrored, shown string, err error) {
	if s.statedTests(given) == "" {
		return command, command, nil
	}
	mirrored, err = s.draft.Spelling(command)
	screened, screenErr := s.Screen(command, alwaysMask)
	return mirrored, screened.String(), cmp.Or(err, screenErr)
}

// testCommand returns the line that runs the tests: the given one, the project's, the user's, or a detected one.
func (s *Session) testCommand(ctx context.Context, given string) (string, error) {
	if command := s.statedTests(given); command != "" {
		return command, nil
	}
	// The project without the proposal counts too, so that deleting every test does not pass for having none.
	for _, view := range []tools.View{s.draft, s.draft.Base()} {
		project, err := projectOf(view)
		choice := checks.Detect(project)
		if choice.If != "" {
			// If this cannot run, neither can the tests, and that run will say why.
			commands := tools.Commands{Settings: sandboxSettings(s.settings.Sandbox)}
			if ran, err := commands.Exec(ctx, view, "", tools.Shell(choice.If)); err == nil && ran.Status != 0 {
				return choice.Else, nil
			}
		}
		if choice.Command != "" || err != nil {
			return choice.Command, err
		}
	}
	return "", nil
}
