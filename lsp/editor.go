package lsp

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"cordon/zones/display"
)

const (
	// drawTime lets the editor draw what a question is about. Neovim's prompt freezes the screen as it is.
	drawTime = 200 * time.Millisecond
	// replyTime is how long the editor has for what needs no user: to show a document, or to report an edit.
	replyTime = 5 * time.Second
)

// An editor is the connection to the editor, with the work that goes on for it.
type editor struct {
	settings
	conn jsonrpc2.Conn
	// ctx ends when the server stops, and working counts the requests and background jobs.
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
	// publishing keeps the notifications of publish in order.
	publishing sync.Mutex

	// jobs has the work that the editor can cancel, named by request ID or progress token.
	jobs cancelSet

	mu mutex
	// published has the JSON that was last sent on each topic. A document's entry goes when the document closes.
	published map[topic]string
}

// A topic is something that an extension hears of only when it changes.
type topic struct{ method, subject string }

func newEditor(ctx context.Context, stream jsonrpc2.Stream) *editor {
	e := &editor{published: map[topic]string{}}
	e.conn = jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{}))
	e.ctx, e.stop = context.WithCancel(ctx)
	return e
}

// admit counts a request as working. It fails if the server has stopped.
func (e *editor) admit() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.ctx.Err(); err != nil {
		return err
	}
	e.working.Add(1)
	return nil
}

// close cancels all work and waits for it.
func (e *editor) close() {
	e.mu.with(e.stop)
	e.working.Wait()
}

// background runs do beside the requests. It must not be called once close has stopped waiting.
func (e *editor) background(do func()) { e.working.Go(func() { e.safely(do) }) }

// safely runs do, and only logs a panic in it.
func (e *editor) safely(do func()) { _ = e.recovering(func() error { do(); return nil }) }

// recovering runs do, and turns a panic in it into an error.
func (e *editor) recovering(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.log(protocol.MessageTypeError, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			err = fmt.Errorf("a fault in Cordon: %s; the editor's log has the details to report", summary)
		}
	}()
	return do()
}

// A cancelSet holds contexts that can be cancelled by name. It is safe for concurrent use.
type cancelSet struct {
	names sync.Map // from *context.CancelFunc to its name
}

// add returns a context that is in the set until release is called.
func (s *cancelSet) add(parent context.Context, name string) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	s.names.Store(&cancel, name)
	return ctx, func() {
		cancel()
		s.names.Delete(&cancel)
	}
}

// cancel ends every context that has the name. A set that is only ever cancelled whole uses the name "".
func (s *cancelSet) cancel(name string) {
	for cancel, its := range s.names.Range {
		if its == name {
			(*cancel.(*context.CancelFunc))()
		}
	}
}

// notify sends a notification. It reports no error, since a connection that fails ends the server.
func (e *editor) notify(method string, params any) { _ = e.conn.Notify(e.ctx, method, params) }

func (e *editor) call(ctx context.Context, method string, params, result any) error {
	_, err := e.conn.Call(ctx, method, params, result)
	return err
}

// publish sends an extension what current returns, unless that is nil or the same as last time.
// It calls current under a lock, so that an old state is never sent after a newer one.
func (e *editor) publish(t topic, current func() any) {
	if !e.isExtension {
		return
	}
	e.publishing.Lock()
	defer e.publishing.Unlock()
	params := current()
	if encoded := rawJSON(params); params != nil && string(encoded) != e.lastPublished(t) {
		e.mu.with(func() { e.published[t] = string(encoded) })
		e.notify(t.method, custom{encoded})
	}
}

func (e *editor) lastPublished(t topic) (encoded string) {
	e.mu.with(func() { encoded = e.published[t] })
	return encoded
}

func (e *editor) forgetPublished(t topic) { e.mu.with(func() { delete(e.published, t) }) }

func (e *editor) log(kind protocol.MessageType, message string) {
	e.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: kind, Message: message})
}

// signed returns a message as the user sees it: escaped, and with Cordon's name in front.
// The limit leaves room for the longest verdict, which the user must see whole.
func signed(message string) string { return "Cordon: " + unlinked(display.Short(message, 7000)) }

// tell shows the user a message.
func (e *editor) tell(kind protocol.MessageType, message string) {
	params := &protocol.ShowMessageParams{Type: kind, Message: signed(e.inOwnWords(message))}
	e.notify(protocol.MethodWindowShowMessage, params)
}

func (e *editor) inform(message string) { e.tell(protocol.MessageTypeInfo, message) }
func (e *editor) warn(message string)   { e.tell(protocol.MessageTypeWarning, message) }

// pause waits for some time, or until ctx ends.
func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

// choose returns the option that the user picked, or "" for none. An error means that the editor could not ask.
func (e *editor) choose(ctx context.Context, kind protocol.MessageType, ask string, options ...string) (string, error) {
	params := &protocol.ShowMessageRequestParams{Type: kind, Message: signed(ask)}
	for _, option := range options {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: option})
	}
	if pause(ctx, drawTime); ctx.Err() != nil {
		return "", ctx.Err()
	}
	var picked protocol.MessageActionItem
	if err := e.call(ctx, protocol.MethodWindowShowMessageRequest, params, &picked); err != nil {
		return "", err
	}
	return picked.Title, nil
}

// showDocument puts a document in front of the user, at a line unless that is 0, and reports whether the editor did.
// It asks whatever the editor has declared: Helix can do it and does not say so.
func (e *editor) showDocument(ctx context.Context, address string, line int) bool {
	params := &protocol.ShowDocumentParams{URI: uri.URI(address), TakeFocus: new(true)}
	if line > 0 {
		params.Selection = new(startOf(line))
	}
	return e.showWith(ctx, params)
}

// showInBrowser has the editor hand a page to the user's browser, and reports whether it did.
func (e *editor) showInBrowser(ctx context.Context, address string) bool {
	return e.showWith(ctx, &protocol.ShowDocumentParams{URI: uri.URI(address), External: new(true)})
}

func (e *editor) showWith(ctx context.Context, params *protocol.ShowDocumentParams) bool {
	ctx, cancel := context.WithTimeout(ctx, replyTime)
	defer cancel()
	var result protocol.ShowDocumentResult
	return e.call(ctx, protocol.MethodWindowShowDocument, params, &result) == nil && result.Success
}
