package agent

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cordon/agent/internal/checks"
	"cordon/agent/internal/tools"
	"cordon/sandbox"
	"cordon/zones"
)

// How often failures, and the reviewer's findings, go back to the author.
const maxTestRounds, maxReviewRounds = 6, 5

// A pipeline checks the proposal that a run has made.
type pipeline struct {
	*run
	Report
	// baselines has the result of each test command on the project as it is.
	baselines map[string]checks.Tests
	// sent are the problems that the author has been told of.
	sent []string
	// off is set once commands turn out not to run.
	off bool
}

// check tests and reviews the proposal, lets the author mend what that finds, and saves the report.
func (r *run) check() error {
	p := &pipeline{run: r, baselines: map[string]checks.Tests{}}
	p.Tests = TestReport{NotRun: checksOff}
	if !r.task.Unchecked {
		if err := p.verify(); err != nil {
			return err
		}
		if err := p.review(); err != nil {
			return err
		}
	}
	p.Run, p.TokensIn, p.TokensOut = r.Outcome.Run, r.InputTokens, r.OutputTokens
	return saveReport(r.draft, p.Report)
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

// gist is what stays the same when the same thing is wrong: no times, addresses or line numbers.
func gist(failures string) string {
	return passing.ReplaceAllString(strings.Join(telling.FindAllString(failures, -1), "\n"), "")
}

// exec runs a program on the mirror. If it cannot, why says so, for the user.
func (p *pipeline) exec(label string, args []string) (ran tools.Ran, why string, err error) {
	ran, err = p.author.tools.Exec(p.ctx, label, args)
	if _, none := errors.AsType[sandbox.Unavailable](err); none {
		p.off = true
		return ran, err.Error(), nil
	} else if p.off = ran.Declined; p.off {
		why = "you did not allow the command"
	}
	return ran, why, err
}

// test runs the tests and fills in their report. It returns what to tell the author, if anything.
func (p *pipeline) test() (failures string, err error) {
	command, err := p.testCommand(p.task.TestCommand)
	if command == "" || err != nil {
		p.Tests = TestReport{NotRun: "none were found; `--test` or .cordon/project.toml can give the command"}
		return "", err
	}
	var ran tools.Ran
	var why string
	run := func(news string) (result checks.Tests, err error) {
		p.tell(EventTest, news)
		ran, why, err = p.exec(command, tools.Shell(checks.Verbose+command))
		return checks.Parse(ran.Output, ran.Status, zones.StubMark), err
	}
	before, known := p.baselines[command]
	if !known {
		err = p.draft.WithoutProposal(func() (err error) {
			before, err = run("Running the tests without the change")
			return err
		})
	}
	var now checks.Tests
	if err == nil && why == "" {
		p.baselines[command] = before
		now, err = run("Running the tests with the change")
	}
	if before.Empty && now.Empty {
		why = "the runner found none; `cordon doctor` says if the project's own runner is missing"
	}
	if p.Tests = (TestReport{NotRun: why}); err != nil || why != "" {
		return "", err
	}
	broken := now.Broken(before)
	p.Tests = TestReport{Command: command, Status: ran.Status, Stopped: ran.Stopped, Passed: now.Count, Skipped: now.Skipped,
		Broken: broken, Failing: len(now.Failed) - len(broken), Stubbed: len(now.Stubbed), SkippedBefore: before.Skipped}
	p.Tests.Dropped, p.Tests.DroppedNames = now.Dropped(before)
	p.tell(EventTest, p.Tests.summary())
	if len(broken) == 0 {
		return "", nil
	}
	if ran.Stopped != "" {
		ran.Excerpt += "\nStopped at the limit of " + ran.Stopped + "."
	}
	return fmt.Sprintf("Cordon ran the tests. These fail with your change and did not without it; leave any other failure alone:\n- %s\n\n%s\n\n",
		strings.Join(broken[:min(len(broken), 50)], "\n- "), ran.Excerpt), nil
}

// testCommand is the shell line for the tests: the given one, the project's, the user's, or one that fits the files.
func (s *Session) testCommand(given string) (string, error) {
	if command := cmp.Or(given, s.suggestedTests, s.settings.TestCommand); command != "" {
		return command, nil
	}
	read := func(name string) string {
		page, err := s.draft.Read(name)
		if err != nil {
			return ""
		}
		return page.Text
	}
	files, err := s.draft.List(".", "")
	command := checks.Detect(files, read)
	if command == "" && err == nil {
		// Deleting every test must not pass for having none.
		err = s.draft.WithoutProposal(func() error {
			files, err := s.draft.List(".", "")
			command = checks.Detect(files, read)
			return err
		})
	}
	return command, err
}

// analyse runs the installed analysers, and puts what the change has added to their findings in the report.
func (p *pipeline) analyse() error {
	changes, err := p.draft.Changes()
	if err != nil {
		return err
	}
	files, err := p.draft.List(".", "")
	var from, to []string
	renamed := map[string]string{}
	for _, c := range changes {
		if c.To != "" {
			from, to, renamed[c.From] = append(from, c.From), append(to, c.To), c.To
		}
	}
	p.Analysers = nil
	candidates := checks.Analysers(files, to)
	if len(candidates) == 0 || p.off || err != nil {
		return err
	}
	installed, _, err := p.exec("", checks.Probe(candidates))
	for _, a := range candidates {
		if !slices.Contains(strings.Split(installed.Output, "\n"), a.Name) {
			continue
		}
		findings := func(files []string) (found []checks.Finding) {
			if args := a.Command(files); args != nil && !p.off && err == nil {
				var ran tools.Ran
				ran, _, err = p.exec(a.Name, args)
				found = a.Findings(ran.Output, zones.MirrorPath)
			}
			return found
		}
		now := findings(to)
		var before []checks.Finding
		if len(now) > 0 {
			_ = p.draft.WithoutProposal(func() error { before = findings(from); return nil })
		}
		for _, finding := range checks.New(now, before, renamed) {
			p.Analysers = append(p.Analysers, finding.String())
		}
	}
	const most = 50
	if p.Analysers = p.Analysers[:min(most, len(p.Analysers))]; len(p.Analysers) > 0 {
		p.tell(EventTest, "The analysers have new findings:\n"+strings.Join(p.Analysers, "\n"))
	}
	return err
}
