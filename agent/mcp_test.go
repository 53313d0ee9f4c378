package agent

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/agent/replay"
	"cordon/zones"
)

// An mcpClient is the SDK's client, joined to ServeMCP by pipes.
type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, project *zones.Project) mcpClient {
	return connectHearing(t, project, func(string) {})
}

func connectHearing(t *testing.T, project *zones.Project, notice func(string)) mcpClient {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	ended := make(chan error)
	go func() { ended <- ServeMCP(t.Context(), project, fromClient, toClient, "test", notice) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(t.Context(),
		&mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	must(t, err)
	t.Cleanup(func() {
		_ = session.Close()
		must(t, <-ended)
	})
	return mcpClient{session, t}
}

// do returns the text of a call's result, after "failed: " if it is an error, or the error of the protocol.
func (c mcpClient) do(call replay.Call) string {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: call.Name, Arguments: call.Arguments})
	if err != nil {
		return "rejected: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "failed: " + text
	}
	return text
}

var readP = call("read_file", "path", "p.py")

func TestMCPOffersNothingThatUnlocksApprovesOrReachesOut(t *testing.T) {
	client := connect(t, pricingProject(t))
	var names []string
	for tool, err := range client.Tools(t.Context(), nil) {
		must(t, err)
		if names = append(names, tool.Name); tool.Annotations.ReadOnlyHint {
			names[len(names)-1] += "*"
		}
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != "delete_file edit_file find_references* go_to_definition* list_files* "+
		"read_file* rename_file run_command run_tests search* write_file" {
		t.Errorf("the tools are %s", got)
	}
	has(t, client.InitializeResult().Instructions, "<<ai-hidden", "cordon apply")
	has(t, client.do(call("install_packages")), "rejected")
	has(t, client.do(call("read_file")), "failed: read_file needs the argument path")
	has(t, client.do(call("write_file", "path", ".cordon/zones/p.py.zones", "content", "")), "failed: Refused")
}

func TestMCPResultsAreOnRecordAndEditsWaitInTheProposal(t *testing.T) {
	project := pricingProject(t)
	lockDiscount(t, project)
	client := connect(t, project)
	page := client.do(readP)
	has(t, page, "<<ai-hidden:0:2 lines", "not canary")
	if body, err := Sent(project, 1); string(body) != page {
		t.Errorf("the journal has %q, %v", body, err)
	}
	has(t, client.do(call("write_file", "path", "p.py", "content", "")), "failed: Refused")
	entries, err := Journal(project)
	must(t, err)
	has(t, fmt.Sprint(entries), "request {MCP client } tester over MCP  [{p.py 2}] 2", "refusal { } tester over MCP")

	for i, amount := range []string{"496", "497"} {
		has(t, client.do(call("edit_file", "path", "p.py", "old_string", fmt.Sprint(495+i), "new_string", amount)), "Edited.")
		has(t, onDisk(project, "p.py"), "not "+amount)
		review, err := project.Review()
		must(t, err)
		review.Hunks()[0].Accept()
		_, err = Apply(project, review, nil)
		must(t, err)
		has(t, onDisk(project, "p.py"), amount, "canary")
	}
	entries, err = Journal(project)
	if must(t, err); entries[len(entries)-1].Run == entries[0].Run {
		t.Error("two approved pieces of work are one run, so undo would take both")
	}
}

func onDisk(project *zones.Project, name string) string {
	text, _ := os.ReadFile(filepath.Join(project.Root(), name))
	return string(text)
}

func TestMCPCallsAtOnceLoseNoEdit(t *testing.T) {
	client := connect(t, pricingProject(t))
	var calls sync.WaitGroup
	for i := range 12 {
		calls.Go(func() { client.do(call("write_file", "path", fmt.Sprintf("new/%d.txt", i), "content", "x")) })
	}
	calls.Wait()
	if list := client.do(call("list_files", "path", "new")); strings.Count(list, ".txt") != 12 {
		t.Error(list)
	}
}

func TestLocksAndWordsBindAnMCPClientAtOnce(t *testing.T) {
	project := pricingProject(t)
	client := connect(t, project)
	has(t, client.do(readP), "canary")
	other, err := zones.Open(project.Root())
	must(t, err)
	lockDiscount(t, other)
	has(t, client.do(readP), "not canary", "shipping", "only a new conversation")
	write(t, ConfigPath(), `words = ["shipping"]`)
	has(t, client.do(readP), "not shipping", "not only a new conversation")
}

func TestAnMCPResultIsWithheldIfTheLocksChangeWhileItIsMade(t *testing.T) {
	project := commandProject(t)
	client := connect(t, project)
	result := make(chan string)
	go func() {
		result <- client.do(call("run_command", "command",
			"cat a.py; touch /cache/begun; until [ -e /cache/locked ]; do sleep 0.05; done"))
	}()
	var begun []string
	for deadline := time.Now().Add(2 * time.Minute); len(begun) == 0; time.Sleep(20 * time.Millisecond) {
		_ = filepath.WalkDir(os.Getenv("XDG_CACHE_HOME"), func(path string, _ os.DirEntry, _ error) error {
			if filepath.Base(path) == "begun" {
				begun = append(begun, path)
			}
			return nil
		})
		if time.Now().After(deadline) {
			t.Fatal("the command did not begin")
		}
	}
	_, _, err := project.Lock(zones.Lock{Path: "a.py", Start: 5, End: 5, Level: zones.Hidden})
	must(t, err)
	// Other calls do not wait for the command, and do not use up the news of the lock.
	has(t, client.do(call("read_file", "path", "a.py")), "<<ai-hidden", "now concealed")
	has(t, client.do(call("run_command", "command", "echo beside")), "beside")
	write(t, filepath.Join(filepath.Dir(begun[0]), "locked"), "")
	has(t, <-result, "withheld", "not CANARY")
}

func TestAPanicLeavesTheMCPServerRunningAndTellsTheClientNothing(t *testing.T) {
	project := pricingProject(t)
	client := connectHearing(t, project, func(string) { panic("canary") })
	client.do(readP)
	lockDiscount(t, project) // of which the next call gives notice
	has(t, client.do(readP), "failed: Cordon could not", "not canary")
	has(t, client.do(readP), "<<ai-hidden")
	entries, err := Journal(project)
	must(t, err)
	has(t, fmt.Sprint(entries), "a fault in Cordon, to report: canary")
}

func TestWithNoRecordAnMCPClientGetsNoResultAndAFaultIsForTheUserAlone(t *testing.T) {
	project := pricingProject(t)
	client := connect(t, project)
	write(t, ConfigPath(), "private_key = 1")
	has(t, client.do(readP), "failed: Cordon could not", "not private_key")
	entries, err := Journal(project)
	must(t, err)
	has(t, entries[0].Detail, "private_key")

	write(t, ConfigPath(), "")
	journal := filepath.Join(project.StateDir(), "journal")
	must(t, os.RemoveAll(journal))
	write(t, journal, "in the way")
	has(t, client.do(readP), "rejected", "journal cannot be written", "not shipping")
}

func TestAProposalThatEmptiesDuringACommandStartsNoNewTask(t *testing.T) {
	project := pricingProject(t)
	for running, renewed := range []bool{true, false} {
		m := &mcpServer{open: func() (*Session, error) { return newSession(project) }}
		must(t, m.begin("tester"))
		first := m.tester
		m.pending, m.running = true, running
		must(t, m.begin("tester"))
		if (m.tester != first) != renewed {
			t.Errorf("with %d commands running, want a new task: %t", running, renewed)
		}
	}
}
