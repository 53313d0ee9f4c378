package lsp

import (
	"cmp"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
)

// A client is what the editor said of itself.
type client struct {
	Capabilities struct {
		General   struct{ PositionEncodings []string }
		Window    struct{ WorkDoneProgress bool }
		Workspace struct {
			WorkspaceEdit struct {
				DocumentChanges    bool
				ResourceOperations []string
			}
			InlayHint, CodeLens struct{ RefreshSupport bool }
		}
		TextDocument struct {
			Hover            struct{ ContentFormat []string }
			CodeAction       struct{ CodeActionLiteralSupport *struct{} }
			InlineCompletion *struct{}
		}
	}
	RootURI          string
	WorkspaceFolders []folder
	// InitializationOptions may be anything: Lua, for one, sends an empty table as an array.
	InitializationOptions any

	encoding encoding
}

func (c *client) option(name string) any {
	options, _ := c.InitializationOptions.(object)
	return options[name]
}

// wants reads an option that is on by default.
func (c *client) wants(name string) bool { return c.option(name) != false }

// isExtension reports whether the editor takes the cordon/* messages.
func (c *client) isExtension() bool { return c.option("extension") == true }

func (s *server) initialize(_ *request, c client) (any, error) {
	if s.client != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize was sent already")
	}
	c.encoding = negotiate(c.Capabilities.General.PositionEncodings)
	s.locked(func() { s.client = &c })
	s.suggesting.Store(c.wants("suggestions"))
	s.changeFolders(append(c.WorkspaceFolders, folder{c.RootURI}), nil)
	return object{
		"serverInfo": object{"name": "cordon", "version": cmp.Or(s.version, "unknown")},
		"capabilities": object{
			"positionEncoding":         c.encoding,
			"textDocumentSync":         object{"openClose": true, "change": 2, "save": object{"includeText": false}},
			"hoverProvider":            true,
			"inlayHintProvider":        true,
			"codeLensProvider":         object{"resolveProvider": false},
			"inlineCompletionProvider": true,
			"codeActionProvider":       true,
			"executeCommandProvider":   object{"commands": slices.Sorted(maps.Keys(commands)), "workDoneProgress": true},
			"workspace": object{
				"workspaceFolders": object{"supported": true, "changeNotifications": true},
				"fileOperations": object{"didRename": object{
					"filters": []object{{"scheme": "file", "pattern": object{"glob": "**"}}},
				}},
			},
		},
	}, nil
}

func (s *server) shutdown(*request) (any, error) {
	for _, w := range s.allWorkspaces() {
		s.stopWork(w)
	}
	return nil, nil
}

func (s *server) exit(*request) (any, error) {
	s.stop()
	return nil, nil
}
