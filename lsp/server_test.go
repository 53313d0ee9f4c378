package lsp

import (
	"context"
	"fmt"
	"io"
	"os"
	"testing"
)

// TestMain lets an editor start this program as the server.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "lsp" {
		if err := Serve(context.Background(), os.Stdin, os.Stdout, "test"); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	handlers["test/panic"] = func(*server, *request) (any, error) { panic("on purpose") }
	m.Run()
}

func TestBadMessagesLeaveTheServerRunning(t *testing.T) {
	ed, uri := openShop(t)
	for _, body := range []string{`{"jsonrpc":`, `[]`, `7`, `{}`, `{"jsonrpc":"2.0","id":987,"result":1}`, `{"jsonrpc":"2.0","method":3}`} {
		fmt.Fprintf(ed.raw, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	fmt.Fprint(ed.raw, "Content-Length: many\r\n\r\n")
	ed.notify("$/unknown", nil)
	ed.notify("test/panic", nil)
	ed.notify("textDocument/didOpen", object{"textDocument": 5})
	ed.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:1", "text": "x"}})
	ed.notify("textDocument/didChange", on("file:///never/opened", 1))
	for _, method := range []string{"test/panic", "no/such", "workspace/executeCommand", "initialize"} {
		if result, err := ed.call(method, object{}); err == nil {
			t.Errorf("%s gave %s, want an error", method, result)
		}
	}
	equal(t, ed.result("textDocument/hover", on("untitled:1", 1)), "null")
	equal(t, ed.result("textDocument/hover", on(uri, 9999)), "null")
	equal(t, ed.view(uri), shop)
}

func TestAfterAnUnreadableChangeTheSavedTextCounts(t *testing.T) {
	ed, uri := openShop(t)
	ed.typeAfter(uri, "math", "s")
	ed.notify("textDocument/didChange", object{"textDocument": object{"uri": uri}, "contentChanges": "?"})
	ed.hears("window/showMessage", "lost track of shop.py")
	equal(t, ed.view(uri), shop)
}

func TestServeEndsWithItsContext(t *testing.T) {
	in, editor := io.Pipe()
	defer editor.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, Serve(ctx, in, io.Discard, "test"))
}
