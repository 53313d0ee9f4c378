package lsp

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"cordon/zones"
)

// settings are what the editor has said of itself in initialize. They never change afterwards.
type settings struct {
	initialized bool
	encoding    encoding
	// These come from the initialization options. An extension is an editor that takes the cordon/* messages.
	isExtension, wantsHints, wantsLenses, wantsDiagnostics bool
	// actions has the editor's name for each command of the program that it has an action for.
	actions map[string]any

	// These come from the editor's capabilities.
	showsProgress, showsMarkdown, showsSuggestions, takesActionLiterals, takesDocumentChanges bool

	fileOperations []protocol.ResourceOperationKind
	// refreshMethods make the editor ask for hints and lenses again.
	refreshMethods []string
}

// valueOf returns what p points to, or the zero value if p is nil.
func valueOf[T any](p *T) T { return *cmp.Or(p, new(T)) }

// actionLiterals finds a capability for which the protocol's type does not tell {} from nothing.
var actionLiterals = regexp.MustCompile(`"codeActionLiteralSupport"\s*:\s*\{`)

func (s *server) initialize(r *request, p *protocol.InitializeParams) (any, error) {
	if s.editor.initialized {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize was sent already")
	}
	// Options that are no object count as none: Lua, for one, sends an empty table as an array.
	var options map[string]any
	_ = json.Unmarshal(p.InitializationOptions, &options)
	inWorkspace, inDocument := valueOf(p.Capabilities.Workspace), valueOf(p.Capabilities.TextDocument)
	actions, _ := options["actions"].(map[string]any)
	given := settings{
		actions:              actions,
		initialized:          true,
		encoding:             negotiate(valueOf(p.Capabilities.General).PositionEncodings),
		isExtension:          options["extension"] == true,
		wantsHints:           options["inlayHint"] != false,
		wantsLenses:          options["codeLens"] != false,
		wantsDiagnostics:     options["diagnostic"] != false,
		showsProgress:        valueOf(valueOf(p.Capabilities.Window).WorkDoneProgress),
		showsMarkdown:        slices.Contains(valueOf(inDocument.Hover).ContentFormat, protocol.MarkupKindMarkdown),
		showsSuggestions:     inDocument.InlineCompletion != nil,
		takesActionLiterals:  actionLiterals.Match(r.params),
		takesDocumentChanges: valueOf(valueOf(inWorkspace.WorkspaceEdit).DocumentChanges),
		fileOperations:       valueOf(inWorkspace.WorkspaceEdit).ResourceOperations,
	}
	if valueOf(valueOf(inWorkspace.InlayHint).RefreshSupport) {
		given.refreshMethods = append(given.refreshMethods, protocol.MethodWorkspaceInlayHintRefresh)
	}
	if valueOf(valueOf(inWorkspace.CodeLens).RefreshSupport) {
		given.refreshMethods = append(given.refreshMethods, protocol.MethodWorkspaceCodeLensRefresh)
	}
	s.editor.settings = given
	s.suggestions.enabled.Store(options["suggestions"] != false)

	// The folders are decoded on their own, since a lenient decoding of the whole leaves them out.
	_ = protocol.Unmarshal(r.params, &p.WorkspaceFoldersInitializeParams)
	folders, _ := p.WorkspaceFolders.Get()
	// Package protocol decodes an empty URI as the root of the disk.
	if root := valueOf(p.RootURI); root != "file:///" { //nolint:staticcheck // Some editors send no folders.
		folders = append(folders, protocol.WorkspaceFolder{URI: root})
	}
	s.workspaces.changeFolders(folders, nil)
	info := protocol.ServerInfo{Name: "cordon", Version: protocol.NewOptional(cmp.Or(s.version, "unknown"))}
	return &protocol.InitializeResult{ServerInfo: info, Capabilities: capabilities(given.encoding)}, nil
}

// experimental holds the capabilities that are Cordon's own.
type experimental struct {
	Cordon struct {
		// Levels gives the meaning of each level, so that no extension needs a wording of its own.
		Levels map[zones.Level]string `json:"levels"`
	} `json:"cordon"`
}

func capabilities(e encoding) protocol.ServerCapabilities {
	var own experimental
	own.Cordon.Levels = map[zones.Level]string{}
	for level := zones.Explain; level <= zones.Closed; level++ {
		own.Cordon.Levels[level] = level.Meaning()
	}
	anyFile := []protocol.FileOperationFilter{{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**"}}}
	const yes = protocol.Boolean(true)
	return protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKind(e),
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			Save:      &protocol.SaveOptions{IncludeText: new(false)},
		},
		HoverProvider:            yes,
		InlayHintProvider:        yes,
		CodeLensProvider:         &protocol.CodeLensOptions{ResolveProvider: new(false)},
		InlineCompletionProvider: yes,
		CodeActionProvider:       yes,
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{
			Commands:                slices.Sorted(maps.Keys(commands)),
			WorkDoneProgressOptions: protocol.WorkDoneProgressOptions{WorkDoneProgress: new(true)},
		},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
			FileOperations: &protocol.FileOperationOptions{
				DidRename: protocol.FileOperationRegistrationOptions{Filters: anyFile},
			},
		},
		Experimental: rawJSON(own),
	}
}

func (s *server) shutdown(*request) (any, error) {
	for _, w := range s.workspaces.all() {
		w.runs.stop()
	}
	s.backUp() // The editor may start the next server before this one has gone.
	return nil, nil
}

func (s *server) exit(*request) (any, error) {
	s.editor.stop()
	return nil, nil
}
