// Package lsp is Cordon's language server. It draws zones, asks the user and
// carries edits, with standard messages and, for an editor extension, those of
// docs/protocol.md. It has no policy: what a model may read or change is
// decided in packages zones and agent.
//
// It writes no project file. Its own files are read-only documents, such as a
// diff, in the project's private state folder.
//
// Messages are handled one by one, in order. A request that is slow, or that
// waits for the editor, takes its snapshot of the document and then detaches.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
)

// Error codes that LSP adds to those of JSON-RPC.
const (
	codeCancelled = -32800
	codeFailed    = -32803
)

type server struct {
	ctx     context.Context
	stop    context.CancelFunc
	conn    jsonrpc2.Conn
	version string
	// client is set once, by initialize.
	client *client
	// wake asks for a new look at the open documents.
	wake    chan struct{}
	working sync.WaitGroup
	// suggesting is the toggle for suggestions.
	suggesting atomic.Bool
	// publishing keeps an extension's news in order. Take it before mu.
	publishing sync.Mutex

	// mu guards what follows and the fields of each workspace. It is never held over slow work.
	mu         sync.Mutex
	folders    []string
	documents  map[string]*document  // by path
	workspaces map[string]*workspace // by root
	inspected  map[string]*inspection
	awaited    map[string]*awaitedText
	cancels    map[string]context.CancelFunc // by request ID or progress token
	published  map[topic]string
	// cancelSuggestion gives up the latest request for a suggestion.
	cancelSuggestion context.CancelFunc
}

// A request is a call or a notification from the editor.
type request struct {
	ctx    context.Context
	params []byte
	// detach lets later messages pass. A handler must call it before it calls the editor.
	detach func()
}

type handler func(*server, *request) (any, error)

var handlers = map[string]handler{
	"initialize":                          taking((*server).initialize),
	"shutdown":                            (*server).shutdown,
	"exit":                                (*server).exit,
	"$/cancelRequest":                     taking((*server).cancelRequest),
	"window/workDoneProgress/cancel":      taking((*server).cancelProgress),
	"workspace/didChangeWorkspaceFolders": taking((*server).didChangeFolders),
	"workspace/didRenameFiles":            taking((*server).didRename),
	"workspace/executeCommand":            taking((*server).executeCommand),
	"textDocument/didOpen":                taking((*server).didOpen),
	"textDocument/didChange":              (*server).didChange,
	"textDocument/didSave":                taking((*server).didSave),
	"textDocument/didClose":               taking((*server).didClose),
	"textDocument/hover":                  taking((*server).hover),
	"textDocument/inlayHint":              taking((*server).inlayHints),
	"textDocument/codeLens":               taking((*server).codeLenses),
	"textDocument/codeAction":             taking((*server).codeActions),
	"textDocument/inlineCompletion":       taking((*server).inlineCompletion),
	"cordon/listZones":                    (*server).listZones,
	"cordon/view":                         taking((*server).view),
	"cordon/status":                       taking((*server).status),
	"cordon/chats":                        taking((*server).listChats),
	"cordon/chat":                         taking((*server).loadChat),
	"cordon/undoPoints":                   taking((*server).undoPoints),
}

// taking makes a handler of a method that takes decoded parameters.
func taking[P any](method func(*server, *request, P) (any, error)) handler {
	return func(s *server, r *request) (any, error) {
		var params P
		if err := json.Unmarshal(r.params, &params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		return method(s, r, params)
	}
}

// Serve speaks the Language Server Protocol on in and out until the editor
// leaves or ctx ends. It cancels work in progress and waits for it, but may
// leave a read of in pending.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	s := &server{
		version: version, wake: make(chan struct{}, 1),
		documents: map[string]*document{}, workspaces: map[string]*workspace{}, inspected: map[string]*inspection{},
		awaited: map[string]*awaitedText{}, cancels: map[string]context.CancelFunc{}, published: map[topic]string{},
	}
	s.ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	stream := newStream(in, out)
	stream.missed = s.missed
	s.conn = jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{}))
	s.working.Go(s.watch)
	s.conn.Go(s.ctx, s.handle)
	var err error
	select {
	case <-s.ctx.Done():
	case <-s.conn.Done():
		err = s.conn.Err()
	case err = <-stream.ended:
	}
	s.locked(s.stop)
	s.working.Wait()
	return err
}

func (s *server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// handle returns no error for a notification, since that would end the connection.
func (s *server) handle(wire context.Context, message *jsonrpc2.Request) (result any, err error) {
	method, isCall := string([]byte(message.Method())), message.IsCall()
	serve, known := handlers[method]
	switch {
	case !isCall && (!known || s.client == nil && method != "exit"):
		return nil, nil
	case !known:
		return nil, jsonrpc2.ErrMethodNotFound
	case isCall && s.client == nil && method != "initialize":
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	}
	s.locked(func() {
		if err = s.ctx.Err(); err == nil {
			s.working.Add(1)
		}
	})
	if err != nil {
		return nil, err
	}
	defer s.working.Done()
	ctx, release := s.cancellable(s.ctx, "request "+fmt.Sprint(message.ID()))
	defer release()
	r := &request{ctx: ctx, params: message.Params(), detach: sync.OnceFunc(func() { jsonrpc2.Async(wire) })}
	err = s.recovering(func() (err error) {
		result, err = serve(s, r)
		return err
	})
	_, coded := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return result, nil
	case !isCall:
		s.log(messageError, method+": "+err.Error())
		return nil, nil
	case errors.Is(err, context.Canceled):
		return nil, jsonrpc2.NewError(codeCancelled, "cancelled")
	case coded:
		return nil, err
	}
	return nil, jsonrpc2.NewError(codeFailed, printable(err.Error()))
}

// background runs do beside the requests. Only a request or other background work may call it.
func (s *server) background(do func()) {
	s.working.Go(func() { _ = s.recovering(func() error { do(); return nil }) })
}

// recovering turns a panic in do into an error.
func (s *server) recovering(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log(messageError, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			err = fmt.Errorf("a fault in Cordon: %s; the editor's log has the details to report", summary)
		}
	}()
	return do()
}
