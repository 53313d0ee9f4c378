package lsp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// The types of message.
const (
	messageError = iota + 1
	messageWarning
	messageInfo
	messageLog
)

const (
	// documentLife is how long Cordon's own documents are kept.
	documentLife = 24 * time.Hour
	// drawTime lets the editor draw what a question is about. Neovim's prompt freezes the screen as it is.
	drawTime = 200 * time.Millisecond
)

// notify reports no error: a connection that fails ends the server.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

func (s *server) call(ctx context.Context, method string, params, result any) error {
	_, err := s.conn.Call(ctx, method, params, result)
	return err
}

func (s *server) log(kind int, message string) {
	s.notify("window/logMessage", object{"type": kind, "message": message})
}

func signed(message string) string { return "Cordon: " + unlinked(shortened(message, 1000)) }

func (s *server) tell(kind int, message string) {
	s.notify("window/showMessage", object{"type": kind, "message": signed(message)})
}

// pause waits for some time, or until ctx ends.
func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

// choose returns the option that the user picked, or "" for none. An error means that the editor could not ask.
func (s *server) choose(ctx context.Context, kind int, question string, options ...string) (string, error) {
	var actions []object
	for _, option := range options {
		actions = append(actions, object{"title": option})
	}
	if pause(ctx, drawTime); ctx.Err() != nil {
		return "", ctx.Err()
	}
	var picked struct{ Title string }
	if err := s.call(ctx, "window/showMessageRequest", object{"type": kind, "message": signed(question), "actions": actions}, &picked); err != nil {
		return "", err
	}
	return picked.Title, nil
}

// reveal puts a document in front of the user, at a line unless that is 0, and reports whether the editor did.
// It asks whatever the editor has declared: Helix can do it and does not say so.
func (s *server) reveal(ctx context.Context, address string, line int) bool {
	params := object{"uri": address, "takeFocus": true}
	if line > 0 {
		params["selection"] = lensAt(line, command{}).Range
	}
	ctx, cancel := context.WithTimeout(ctx, echoTime)
	defer cancel()
	var result struct{ Success bool }
	return s.call(ctx, "window/showDocument", params, &result) == nil && result.Success
}

func (w *workspace) documentDir() string { return filepath.Join(w.StateDir(), "shown") }

// writeDocument saves content where only the user can read it, and nobody
// write. Its name depends on the content, since editors keep showing the old
// text of a file that is rewritten.
func (w *workspace) writeDocument(name, extension, content string) (path string, err error) {
	if err := os.MkdirAll(w.documentDir(), 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(w.documentDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > documentLife {
			_ = os.Remove(filepath.Join(w.documentDir(), entry.Name()))
		}
	}
	sum := sha256.Sum256([]byte(content))
	path = filepath.Join(w.documentDir(), fmt.Sprintf("%s-%x%s", name, sum[:4], extension))
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return path, nil
	}
	return path, atomicwriter.WriteFile(path, []byte(content), 0o400)
}

// display shows content as a document, unless the caller will, and returns the command's result.
func (s *server) display(c *invocation, name, extension, content string) (object, error) {
	if !c.shows() {
		return object{"text": content}, nil
	}
	path, err := c.writeDocument(name, extension, content)
	if err != nil {
		return nil, err
	}
	if !s.reveal(c.ctx, uriOf(path), 0) {
		s.tell(messageInfo, "open "+path)
	}
	return object{"text": content, "uri": uriOf(path)}, nil
}
