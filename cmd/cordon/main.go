// Cordon locks lines of a project from an AI agent. It is the command line and
// the language server. `cordon --help` lists the commands.
//
// The exit status is 0 for done, 1 for refused or failed, and 2 for wrong
// usage. Results go to stdout; progress and questions go to stderr.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"cordon/agent"
	"cordon/lsp"
	"cordon/zones"
)

// version is set by the Makefile.
var version = "0.1.0"

type commands struct {
	Lock     lockCommand     `cmd:"" group:"Zones" help:"Lock lines, or close a file, folder or pattern."`
	Unlock   unlockCommand   `cmd:"" group:"Zones" help:"Unlock lines, or open a file or folder."`
	Releases releasesCommand `cmd:"" group:"Zones" help:"List what was released."`
	Restore  restoreCommand  `cmd:"" group:"Zones" help:"Take a release back."`
	Zones    zonesCommand    `cmd:"" group:"Zones" help:"List what is locked."`
	View     viewCommand     `cmd:"" group:"Zones" help:"Print a file as the model gets it."`
	Check    checkCommand    `cmd:"" group:"Zones" help:"Fail if a change in git touches what is locked."`

	Run      runCommand      `cmd:"" group:"Agent" help:"Give the agent a task, then review its changes."`
	Wrap     wrapCommand     `cmd:"" group:"Agent" help:"Run your own agent under the locks, then review its changes."`
	Diff     diffCommand     `cmd:"" group:"Agent" help:"Show the pending proposal."`
	Apply    applyCommand    `cmd:"" group:"Agent" help:"Review the pending proposal and apply it."`
	Discard  discardCommand  `cmd:"" group:"Agent" help:"Drop the pending proposal."`
	Undo     undoCommand     `cmd:"" group:"Agent" help:"Take back what a run applied."`
	Exec     execCommand     `cmd:"" group:"Agent" help:"Run a command in the sandbox, and exit with its status."`
	Log      logCommand      `cmd:"" group:"Agent" help:"List what was sent and what was refused."`
	Audit    auditCommand    `cmd:"" group:"Agent" help:"Report what is concealed, and whether any of it was sent."`
	Verdicts verdictsCommand `cmd:"" group:"Agent" help:"Say whether the model may know if tests pass on the real code."`

	Suggestions suggestionsCommand `cmd:"" group:"Agent" help:"Say whether this project gets suggestions as you type."`

	Status statusCommand `cmd:"" group:"Inside wrap" help:"Say which of the agent's edits are refused, and why."`
	Test   testCommand   `cmd:"" group:"Inside wrap" help:"Run the tests, and say what the agent's edits broke."`

	Init       initCommand       `cmd:"" group:"Set-up" help:"Choose the model."`
	Import     importCommand     `cmd:"" group:"Set-up" help:"Take over zones, closed paths and words from aiedit."`
	Doctor     doctorCommand     `cmd:"" group:"Set-up" help:"Check the sandbox, the toolchains and the model."`
	Demo       demoCommand       `cmd:"" group:"Set-up" help:"Take a tour, in a temporary folder."`
	LSP        lspCommand        `cmd:"" group:"Set-up" help:"Serve an editor on stdin and stdout."`
	MCP        mcpCommand        `cmd:"" group:"Set-up" help:"Offer the tools to an MCP client on stdin and stdout."`
	Completion completionCommand `cmd:"" group:"Set-up" help:"Print a shell's completion script."`
	Version    versionCommand    `cmd:"" group:"Set-up" help:"Print the version."`
}

// longHelp holds the help texts that are too long for a struct tag.
var longHelp = kong.Vars{
	"providerHelp": "anthropic, openai, azure, gemini, openrouter, deepseek, mistral or ollama; " +
		"openai-gateway or anthropic-gateway for another server in that format.",
	"baseURLHelp": "The server, such as http://127.0.0.1:8080/v1. By default the provider's own.",
	"levelHelp": "hidden (the default for lines), interface (for a symbol), readonly, confirm or explain. " +
		"A whole path is closed, or interface, readonly or confirm.",
	"lockSymbolHelp":   "Lock this function or class of the file. Repeat it for several.",
	"lockKeyHelp":      "Hide the value of this key in a JSON, YAML or TOML file. Repeat it for several.",
	"unlockKeyHelp":    "Release the value of this key. Repeat it for several.",
	"unlockSymbolHelp": "Release this function or class of the file. Repeat it for several.",
	"wrapArgsHelp":     "claude, codex or opencode with its arguments; or -- and any other command.",
	"wrapYesHelp": "Apply this run's ordinary edits if the agent succeeds, and mask what the filter finds. " +
		"Never approves a confirm hunk, or one that may run on your machine.",
	"runYesHelp": "Apply this run's ordinary edits and mask what the filter finds. " +
		"Never approves a confirm hunk, a download or an install.",
}

func main() {
	paceCollector()
	os.Exit(run(os.Args[1:], newTerminal()))
}

// A usageError is a command line that makes no sense.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An exitStatus is an error that ends the program with that status, and prints nothing.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func run(args []string, t *terminal) int {
	parser := kong.Must(&commands{}, kong.Name("cordon"), longHelp,
		kong.Description("Lock lines of a project from an AI agent."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		// A command's Run method gets those of these that its parameters ask for.
		kong.Bind(t), kong.BindToProvider(pendingReview), kong.BindToProvider(agent.View),
		kong.BindSingletonProvider(func() (*zones.Project, error) { return zones.Open(".") }))
	if len(args) == 1 && args[0] == completeFlag {
		completeLine(parser)
		return 0
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	} else if args[0] == "--version" {
		args[0] = "version"
	}
	parsed, err := parser.Parse(args)
	if err == nil {
		err = refuseRepeats(parsed, args)
	}
	if err != nil {
		t.note("cordon: %v (see `cordon --help`)", err)
		return 2
	}
	if err = parsed.Run(); err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	t.note("cordon: %v", err)
	if _, wrong := errors.AsType[usageError](err); wrong {
		return 2
	}
	return 1
}

// refuseRepeats fails if a flag that holds one value is given twice. The parser would keep only the last.
// A switch may repeat, unless it is given a value, as in --yes=false.
func refuseRepeats(parsed *kong.Context, args []string) error {
	seen := map[*kong.Flag]bool{}
	for _, step := range parsed.Path {
		flag := step.Flag
		if flag == nil || flag.IsCumulative() {
			continue
		}
		hasValue := func(arg string) bool { return strings.HasPrefix(arg, "--"+flag.Name+"=") }
		if seen[flag] && (!flag.IsBool() || slices.ContainsFunc(args, hasValue)) {
			return fmt.Errorf("--%s can be given only once", flag.Name)
		}
		seen[flag] = true
	}
	return nil
}

type versionCommand struct{}

func (versionCommand) Run(t *terminal) error {
	t.print("cordon %s", version)
	return nil
}

type lspCommand struct {
	Stdio bool `hidden:"" help:"Some clients pass this. There is no other transport."`
}

func (lspCommand) Run() error { return lsp.Serve(context.Background(), os.Stdin, os.Stdout, version) }
