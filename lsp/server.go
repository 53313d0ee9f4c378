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
//
// # State and locks
//
// The server only routes messages. The state is in editor (the connection),
// documents (the open files) and workspaces (the projects), and each workspace
// has its own runs and reviews. Each of these five types guards its fields with
// its own mu. Locks are taken in this order:
//
//  1. one of workspace.inspecting, workspace.detecting, reviews.reloading and reviews.applying, each held over a
//     slow job;
//  2. editor.publishing;
//  3. one mu, which is never held over slow work or while another lock is taken.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"cordon/zones"
	"cordon/zones/display"
)

type server struct {
	version     string
	editor      *editor
	documents   *documents
	workspaces  *workspaces
	suggestions *suggestions
}

// A mutex is a sync.Mutex with a shorthand for brief sections.
type mutex struct{ sync.Mutex }

func (m *mutex) with(do func()) {
	m.Lock()
	defer m.Unlock()
	do()
}

// A request is a call or a notification from the editor.
type request struct {
	ctx     context.Context
	params  []byte
	arrived time.Time
	// detach lets later messages pass. A handler must call it before it calls the editor.
	detach func()
}

type handler func(*server, *request) (any, error)

var handlers = map[string]handler{
	protocol.MethodInitialize:                         lenient((*server).initialize),
	protocol.MethodShutdown:                           (*server).shutdown,
	protocol.MethodExit:                               (*server).exit,
	protocol.MethodCancelRequest:                      notification((*server).cancelRequest),
	protocol.MethodWindowWorkDoneProgressCancel:       notification((*server).cancelProgress),
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification((*server).didChangeFolders),
	protocol.MethodWorkspaceDidRenameFiles:            notification((*server).didRename),
	protocol.MethodWorkspaceExecuteCommand:            standard((*server).executeCommand),
	protocol.MethodTextDocumentDidOpen:                standard((*server).didOpen),
	protocol.MethodTextDocumentDidChange:              (*server).didChange,
	protocol.MethodTextDocumentDidSave:                notification((*server).didSave),
	protocol.MethodTextDocumentDidClose:               notification((*server).didClose),
	protocol.MethodTextDocumentHover:                  standard((*server).hover),
	protocol.MethodTextDocumentInlayHint:              standard((*server).inlayHints),
	protocol.MethodTextDocumentCodeLens:               standard((*server).codeLenses),
	protocol.MethodTextDocumentCodeAction:             lenient((*server).codeActions),
	protocol.MethodTextDocumentInlineCompletion:       standard((*server).inlineCompletion),

	"cordon/listZones":  (*server).listZones,
	"cordon/detected":   (*server).listDetected,
	"cordon/view":       inProject(liveView),
	"cordon/cells":      inProject(cellZones),
	"cordon/status":     inProject(queryStatus),
	"cordon/chats":      inProject(listChats),
	"cordon/chat":       inProject(loadChat),
	"cordon/mentions":   inProject(listMentions),
	"cordon/undoPoints": inProject(listUndoPoints),
}

func invalidParams(message string) error { return jsonrpc2.NewError(jsonrpc2.InvalidParams, message) }

// standard makes a handler of a method that takes one of the protocol's types.
func standard[P any](method func(*server, *request, *P) (any, error)) handler {
	return func(s *server, r *request) (any, error) {
		var params P
		if err := protocol.Unmarshal(r.params, &params); err != nil {
			return nil, invalidParams(err.Error())
		}
		return method(s, r, &params)
	}
}

// notification is like standard, for a method that neither answers nor detaches.
func notification[P any](method func(*server, *P)) handler {
	return standard(func(s *server, _ *request, params *P) (any, error) {
		method(s, params)
		return nil, nil
	})
}

// lenient is like standard, but passes over fields that have the wrong type. It is for parameters that
// are mostly not meant for Cordon, such as the editor's capabilities and other tools' diagnostics.
func lenient[P any](method func(*server, *request, *P) (any, error)) handler {
	return func(s *server, r *request) (any, error) {
		var params P
		if err := protocol.Unmarshal(r.params, &params); err != nil {
			// Unlike package protocol, encoding/json goes on after such a field, and names it.
			mismatch, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(r.params, &params))
			if !ok || mismatch.Field == "" {
				return nil, invalidParams(err.Error())
			}
		}
		return method(s, r, &params)
	}
}

// A query is a cordon/* request about the project that has URI.
type query struct {
	URI      string
	Position *protocol.Position
	Chat     string
	Typed    string
	Cells    []zones.OpenCell

	server    *server
	workspace *workspace
	// document is the snapshot of the file at URI, or nil if that is not open.
	document *document
}

// inProject makes a handler of a function that answers a query. The function runs detached.
func inProject(answer func(query) (any, error)) handler {
	return func(s *server, r *request) (result any, err error) {
		q := query{server: s}
		if err := json.Unmarshal(r.params, &q); err != nil {
			return nil, invalidParams(err.Error())
		}
		q.document = s.documents.get(q.URI)
		if q.workspace, err = s.workspaceAt(q.URI); err != nil {
			return nil, err
		}
		r.detach()
		result, err = answer(q)
		return custom{result}, err
	}
}

// Serve speaks the Language Server Protocol on in and out until the editor
// leaves or ctx ends. It cancels work in progress and waits for it, but may
// leave a read of in pending.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) (err error) {
	stream := newStream(in, out)
	e := newEditor(ctx, stream)
	defer e.close()
	s := &server{version, e, newDocuments(e), &workspaces{byRoot: map[string]*workspace{}}, &suggestions{}}
	defer s.backUp()
	stream.missed = s.documents.missed
	e.background(s.watch)
	e.conn.Go(e.ctx, s.handle)
	select {
	case <-e.ctx.Done():
	case <-e.conn.Done():
		err = e.conn.Err()
	case err = <-stream.ended:
	}
	return err
}

// handle serves one message. It returns no error for a notification, since that would end the connection.
func (s *server) handle(wire context.Context, message *jsonrpc2.Request) (result any, err error) {
	e, method, isCall := s.editor, strings.Clone(message.Method()), message.IsCall()
	serve, known := handlers[method]
	switch {
	case !isCall && (!known || !e.initialized && method != protocol.MethodExit):
		return nil, nil
	case !known:
		return nil, jsonrpc2.ErrMethodNotFound
	case isCall && !e.initialized && method != protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	}
	if err := e.admit(); err != nil {
		return nil, err
	}
	defer e.working.Done()
	ctx, release := e.jobs.add(e.ctx, fmt.Sprint("request ", message.ID()))
	defer release()
	r := &request{ctx: ctx, params: message.Params(), arrived: time.Now()}
	r.detach = sync.OnceFunc(func() { jsonrpc2.Async(wire) })
	err = e.recovering(func() (err error) {
		result, err = serve(s, r)
		return err
	})
	_, coded := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return result, nil
	case !isCall:
		e.log(protocol.MessageTypeError, method+": "+err.Error())
		return nil, nil
	case errors.Is(err, context.Canceled):
		return nil, jsonrpc2.NewError(protocol.CodeRequestCancelled, "cancelled")
	case coded:
		return nil, err
	}
	why := display.Line(e.inOwnWords(err.Error()))
	return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), why)
}

func (s *server) cancelRequest(p *protocol.CancelParams) {
	s.editor.jobs.cancel(fmt.Sprint("request ", p.ID))
}

func (s *server) cancelProgress(p *protocol.WorkDoneProgressCancelParams) {
	s.editor.jobs.cancel(fmt.Sprint("progress ", p.Token))
}
