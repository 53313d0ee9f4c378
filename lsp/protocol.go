package lsp

// The parts of the protocol's types that several features share.

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

// documentParams are the parameters of any message about a document.
type documentParams struct {
	TextDocument struct {
		URI     string
		Version int
		Text    string
	}
	Position position
	Range    textRange
}

type command struct {
	Title     string      `json:"title"`
	Command   string      `json:"command"`
	Arguments []arguments `json:"arguments,omitempty"`
}

// An object is a JSON object that needs no type of its own.
type object = map[string]any
