package lsp

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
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
	for _, header := range []string{"Content-Length: many", "Content-Length: -1", "Content-Length: 99999999999999999999", "no colon", strings.Repeat("x", 3*edge)} {
		fmt.Fprint(ed.raw, header+"\r\n\r\n"+`{"jsonrpc":"2.0","method":"exit"}`)
		equal(t, ed.view(uri), shop)
	}
	deep := `{"jsonrpc":"2.0","method":"textDocument/didOpen","params":` + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + "}"
	fmt.Fprintf(ed.raw, "Content-Length: %d\r\n\r\n%s", len(deep), deep)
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

func TestOnlyAFileURIHasAPath(t *testing.T) {
	for _, address := range []string{"", "file:", "shop.py", "/shop.py", "untitled:1", "git:/shop.py"} {
		equal(t, pathOf(address), "")
	}
	equal(t, pathOf("file:///a%20b/../c%C3%A9"), "/cé")
}

func TestParametersOfAnyShapeCauseNoFault(t *testing.T) {
	equal(t, pathOf(""), "") // or the commands below would act outside the test's folder
	ed, uri := openExtension(t)
	script(t)
	far := object{"line": 1 << 40, "character": -5}
	back := object{"start": far, "end": object{"line": -1, "character": 1 << 40}}
	for method := range handlers {
		if method == "exit" || method == "test/panic" || method == "textDocument/didClose" || method == "textDocument/didOpen" {
			continue
		}
		for _, params := range []any{nil, []int{1}, object{"textDocument": 5, "uri": 5}, object{"uri": "a b%"},
			object{"textDocument": object{"uri": uri}, "uri": uri, "position": far, "range": back, "chat": "../x",
				"context": object{"diagnostics": []any{nil, object{"range": back, "message": 7}, object{"range": back, "message": "m"}}}}} {
			_, _ = ed.call(method, params)
		}
	}
	for name := range commands {
		for _, argument := range []any{nil, 5, object{"uri": uriOf(ed.root), "range": back}, object{"uri": uri, "range": back, "instruction": "go", "diagnostic": "m"}} {
			_, _ = ed.try(name, argument)
		}
	}
	lacks(t, ed.all("window/logMessage"), "goroutine")
	contains(t, ed.result("cordon/status", object{"uri": uri}), `"running":false`)
}

func TestAMessageOverTheLimitIsRefusedByName(t *testing.T) {
	ed, uri := openShop(t)
	huge := strings.Repeat("x", maxMessage)
	ed.fails("cordon.ask", asking(uri, 1, 1, huge), "limit of 32 MiB")
	ed.typeAfter(uri, "math", "s")
	ed.change(uri, textRange{}, huge)
	contains(t, ed.hears("window/showMessage", "lost track of shop.py"), "32 MiB")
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
