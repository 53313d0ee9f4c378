package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"go.lsp.dev/protocol"

	"cordon/zones"
)

// arguments is the one argument of every command. docs/protocol.md says which command takes which field.
type arguments struct {
	URI         string          `json:"uri"`
	Range       *protocol.Range `json:"range,omitempty"`
	Level       string          `json:"level,omitempty"`
	From        string          `json:"from,omitempty"`
	Note        *string         `json:"note,omitempty"`
	PrivateNote *string         `json:"privateNote,omitempty"`
	Docs        *bool           `json:"docs,omitempty"`
	StandIn     *string         `json:"standIn,omitempty"`
	Instruction string          `json:"instruction,omitempty"`
	Diagnostic  string          `json:"diagnostic,omitempty"`
	Chat        string          `json:"chat,omitempty"`
	Enabled     *bool           `json:"enabled,omitempty"`
	// Show, if false, leaves showing and asking to the caller.
	Show *bool `json:"show,omitempty"`

	// Turn is the chat's turn to replace or to go back to, from 1. Text is code from one of its replies.
	Turn     int                `json:"turn,omitempty"`
	Model    string             `json:"model,omitempty"`
	Position *protocol.Position `json:"position,omitempty"`
	Text     string             `json:"text,omitempty"`

	// Cell names a notebook's cell in place of a range. It counts from 1, among Cells if the editor gives those.
	Cell  int              `json:"cell,omitempty"`
	Cells []zones.OpenCell `json:"cells,omitempty"`

	// Ask makes a command ask the user before it releases more than they may think.
	Ask     bool   `json:"ask,omitempty"`
	Token   string `json:"token,omitempty"`
	Release int    `json:"release,omitempty"`

	Question string `json:"question,omitempty"`
	Choice   string `json:"choice,omitempty"`

	Diff    string   `json:"review,omitempty"`
	Accept  []string `json:"accept,omitempty"`
	Confirm []string `json:"confirm,omitempty"`
	Decline []string `json:"decline,omitempty"`

	Run     string `json:"run,omitempty"`
	Request int    `json:"request,omitempty"`
}

// An invocation is one use of a command.
type invocation struct {
	*request
	arguments
	*workspace
	server    *server
	editor    *editor
	documents *documents
	path      string
	// document is the snapshot that Range is in. For a file that is not open, it has the saved text.
	document *document
	// token is the one that the editor gave for reports of progress, or nil.
	token protocol.ProgressToken
	// unsaved has the open files that the command has changed.
	unsaved []string
}

// shows reports whether the server is to show the user what happens. If not, the caller does.
func (c *invocation) shows() bool { return c.Show == nil || *c.Show }

// tell shows the user a message, unless the caller does the showing.
func (c *invocation) tell(kind protocol.MessageType, message string) {
	if c.shows() {
		c.editor.tell(kind, message)
	}
}

func (c *invocation) inform(message string) { c.tell(protocol.MessageTypeInfo, message) }

// lines returns the lines of the command's range.
func (c *invocation) lines() (span, error) {
	if c.Cell != 0 {
		return c.cellLines()
	}
	if c.Range == nil || c.document == nil || c.document.real == "" {
		return span{}, errors.New(`this command needs the "uri" of a project's file and a "range"`)
	}
	return c.document.selected(*c.Range), c.document.checkSaved(c.editor.encoding)
}

// onLines makes a command of a method that needs the lines of a range.
func onLines(method func(*invocation, span) (any, error)) func(*invocation) (any, error) {
	return func(c *invocation) (any, error) {
		lines, err := c.lines()
		if err != nil {
			return nil, err
		}
		return method(c, lines)
	}
}

// level returns the command's level, or the usual one if it names none.
func (c *invocation) level(usual zones.Level) (level zones.Level, err error) {
	if c.Level == "" {
		return usual, nil
	}
	err = level.UnmarshalText([]byte(c.Level))
	return level, err
}

// commands has the commands by name. Each starts on the message loop, so that its range is in the project's text.
var commands = map[string]func(*invocation) (any, error){
	"cordon.lock":         onLines(func(c *invocation, lines span) (any, error) { return c.lock(lines, false) }),
	"cordon.relock":       onLines(func(c *invocation, lines span) (any, error) { return c.lock(lines, true) }),
	"cordon.unlock":       onLines((*invocation).unlock),
	"cordon.unlockZone":   onLines((*invocation).unlockZone),
	"cordon.setNotes":     onLines((*invocation).setNotes),
	"cordon.setStandIn":   onLines((*invocation).setStandIn),
	"cordon.allowSecret":  onLines((*invocation).allowSecret),
	"cordon.ask":          onLines((*invocation).ask),
	"cordon.explain":      onLines((*invocation).explain),
	"cordon.dropLost":     (*invocation).dropLost,
	"cordon.lockPath":     (*invocation).lockPath,
	"cordon.unlockPath":   (*invocation).unlockPath,
	"cordon.unlockCopies": (*invocation).unlockCopies,
	"cordon.restore":      (*invocation).restore,
	"cordon.view":         (*invocation).showView,
	"cordon.journal":      (*invocation).showJournal,
	"cordon.audit":        (*invocation).showAudit,
	"cordon.answer":       (*invocation).answer,
	"cordon.cancel":       (*invocation).cancel,
	"cordon.review":       (*invocation).review,
	"cordon.apply":        (*invocation).apply,
	"cordon.discard":      (*invocation).discard,
	"cordon.undo":         (*invocation).undo,
	"cordon.fix":          (*invocation).fix,
	"cordon.chat":         (*invocation).chat,
	"cordon.goBack":       (*invocation).goBack,
	"cordon.models":       (*invocation).listModels,
	"cordon.insert":       onLines((*invocation).insert),
	"cordon.realRun":      (*invocation).realRun,
	automaticCommand:      (*invocation).allowSuggestions,
	toggleCommand:         (*invocation).toggleSuggestions,
}

// toggleCommand is the only command that needs no project.
const toggleCommand = "cordon.toggleSuggestions"

// readingCommands change no text, lock or proposal, so an extension may use them when it hears of a change.
var readingCommands = []string{
	"cordon.view", "cordon.journal", "cordon.review", "cordon.explain", "cordon.realRun", "cordon.cancel", toggleCommand,
	"cordon.audit", "cordon.models", automaticCommand,
}

func (s *server) executeCommand(r *request, p *protocol.ExecuteCommandParams) (result any, err error) {
	c := &invocation{request: r, server: s, editor: s.editor, documents: s.documents, token: p.WorkDoneToken}
	if err = c.prepare(p); err == nil {
		result, err = commands[p.Command](c)
		if r.detach(); !slices.Contains(readingCommands, p.Command) {
			c.publishEffects()
		}
	}
	// The user is told of a failure, since some editors only log it.
	switch {
	case errors.Is(err, zones.ErrCancelled):
		c.inform(err.Error())
		return nil, context.Canceled
	case err != nil && !errors.Is(err, context.Canceled):
		c.tell(protocol.MessageTypeError, err.Error())
	}
	return custom{result}, err
}

// publishEffects lets an extension, and the next request for actions or hover, see what c has done.
func (c *invocation) publishEffects() {
	c.revisions.Add(1)
	if d := c.documents.source(c.URI); d != nil {
		c.documents.inspectBriefly(d)
		c.documents.publishZones(d)
	}
	c.reviews.reload(c.Project)
	c.server.publishStatus(c.workspace)
	c.documents.refreshSoon()
}

// prepare fills in c from the command's argument.
func (c *invocation) prepare(p *protocol.ExecuteCommandParams) (err error) {
	switch {
	case commands[p.Command] == nil:
		return invalidParams(p.Command + " is not a command of Cordon")
	case p.Command == toggleCommand && len(p.Arguments) == 0:
		return nil
	case len(p.Arguments) != 1:
		return invalidParams(p.Command + ` takes one argument, an object with a "uri"`)
	}
	// A misspelt "level" or "note" must not pass for none.
	decoder := json.NewDecoder(bytes.NewReader(p.Arguments[0]))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c.arguments); err != nil {
		return invalidParams(fmt.Sprintf("%s cannot take this argument: %v", p.Command, err))
	}
	if p.Command == toggleCommand {
		return nil
	}
	if c.workspace, err = c.server.workspaceAt(c.URI); err != nil {
		return err
	}
	c.path, c.document = pathOf(c.URI), c.documents.get(c.URI)
	switch d := c.document; {
	case d == nil && c.Range != nil:
		var content []byte
		if content, err = os.ReadFile(c.path); err == nil {
			c.document, err = c.server.newDocument(c.URI, string(content), 0)
		}
	case d != nil && d.real != "":
		c.reviews.setOrigin(d.uri)
		if !c.documents.isActive(d) { // The file is open twice, and the other document was typed in last.
			err = c.documents.activate(d)
		}
	}
	return err
}
