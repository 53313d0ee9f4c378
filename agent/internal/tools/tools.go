// Package tools is what a model can do. A tool reaches the project only through the Draft interface, so it
// holds no real text and cannot call the outbound filter, whose answers would confirm a guess. Its edits go to
// the proposal. Only Host reaches the network or writes to the project's dependency folders.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cordon/agent/internal/model"
	"cordon/sandbox"
	"cordon/zones"
)

// A View is the part of a zones.View that a model may use.
type View interface {
	sandbox.View
	Read(name string) (*zones.Page, error)
	List(dir, glob string) ([]string, error)
	Search(pattern *regexp.Regexp, dir, glob string, limit int) ([]zones.Match, error)
	Mentions(name string, files []string) ([]zones.Mention, error)
}

// A Draft is the part of a zones.Draft that a model may use.
type Draft interface {
	View
	Edit(name, old, replacement string, all bool) (count int, err error)
	Write(name, content string) error
	Delete(name string) error
	Rename(name, newName string) error
	SyntaxError(name string) (line int, err error)
}

// A Box holds the tools of one run. It does not change once it is made.
type Box struct {
	draft    Draft
	commands Commands
	host     Host
	tools    []tool
}

// New returns all the tools.
func New(draft Draft, c Commands, host Host) *Box {
	return &Box{draft, c, host, slices.Concat(readingTools, navigationTools, editingTools, commandTools, hostTools)}
}

// Local returns the tools that need neither the user nor the network.
func Local(draft Draft, c Commands) *Box {
	return &Box{draft, c, Host{}, slices.Concat(readingTools, navigationTools, editingTools, commandTools)}
}

// ReadOnly returns the tools that only read draft.
func ReadOnly(draft Draft, c Commands) *Box {
	return &Box{draft, c, Host{}, slices.Concat(readingTools, navigationTools)}
}

type tool struct {
	name, description string
	// The first of params says best what a call is about.
	params []param
	run    func(context.Context, *Box, args) (string, error)
}

type param struct {
	name, kind, description string
	required                bool
}

// Specs describes the tools to a model.
func (b *Box) Specs() (specs []model.Tool) {
	for _, t := range b.tools {
		properties, required := map[string]any{}, []string{}
		for _, p := range t.params {
			property := map[string]any{"type": p.kind, "description": p.description}
			if properties[p.name] = property; p.kind == "array" {
				property["items"] = map[string]string{"type": "string"}
			}
			if p.required {
				required = append(required, p.name)
			}
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
		specs = append(specs, model.Tool{Name: t.name, Description: t.description, Schema: schema})
	}
	return specs
}

// An Outcome is the result of one call.
type Outcome struct {
	// Text is the answer for the model.
	Text   string
	Failed bool
	// Refused is set when the guard turned an edit down.
	Refused bool
}

// Subject returns the path, pattern or command that a call is about, as the model wrote it.
func (b *Box) Subject(call model.Call) string {
	var a args
	i := b.index(call.Name)
	if i < 0 || b.tools[i].params[0].kind != "string" || json.Unmarshal(call.Arguments, &a) != nil {
		return ""
	}
	return a.text(b.tools[i].params[0].name)
}

// Place returns the one file that a call is about, and its first line, or 0. The path is from the root, in the
// view's spelling. It is "" if the call is about no single file in the project.
func (b *Box) Place(call model.Call) (file string, line int) {
	if i := b.index(call.Name); i >= 0 && b.tools[i].params[0] == pathParam {
		a, _ := b.tools[i].parse(call.Arguments)
		file, line = path.Clean(strings.TrimPrefix(a.text("path"), zones.MirrorPath+"/")), a.number("start_line")
	}
	if file == "." || !filepath.IsLocal(file) {
		file = ""
	}
	return file, line
}

// List returns what list_files answers for a folder.
func (b *Box) List(dir string) (string, error) {
	return listFiles(context.Background(), b, args{"path": dir})
}

func (b *Box) index(name string) int {
	return slices.IndexFunc(b.tools, func(t tool) bool { return t.name == name })
}

// Call runs one call. An error is for the user, and must not reach the model.
func (b *Box) Call(ctx context.Context, call model.Call) (Outcome, error) {
	i := b.index(call.Name)
	if i < 0 {
		var names []string
		for _, t := range b.tools {
			names = append(names, t.name)
		}
		return Outcome{Text: "there is no such tool; use " + strings.Join(names, ", "), Failed: true}, nil
	}
	var text string
	a, err := b.tools[i].parse(call.Arguments)
	if err == nil {
		text, err = b.tools[i].run(ctx, b, a)
	}
	if refusal, ok := errors.AsType[*zones.Refusal](err); ok && refusal.Guard {
		return Outcome{Text: "Refused: " + err.Error() + ". Nothing was changed.", Failed: true, Refused: true}, nil
	} else if _, failed := errors.AsType[Failure](err); ok || failed {
		return Outcome{Text: err.Error(), Failed: true}, nil
	}
	return Outcome{Text: text}, err
}

// A Failure is an error whose text is the answer for the model. The run goes on after it.
type Failure string

func (f Failure) Error() string { return string(f) }

// args are the arguments of a call. After parse, each has the Go type for its parameter's kind.
type args map[string]any

// parse checks raw against t's parameters. Small models quote numbers and booleans, so those pass.
func (t *tool) parse(raw json.RawMessage) (args, error) {
	var a args
	if err := json.Unmarshal(raw, &a); err != nil {
		return nil, Failure("the arguments are not a valid JSON object; nothing was run")
	}
	for _, p := range t.params {
		value := a[p.name]
		_, isText := value.(string)
		var err error
		switch {
		case value == nil && p.required:
			return nil, Failure(fmt.Sprintf("%s needs the argument %s", t.name, p.name))
		case value == nil:
		case p.kind == "integer":
			a[p.name], err = strconv.ParseFloat(fmt.Sprint(value), 64)
		case p.kind == "boolean":
			a[p.name], err = strconv.ParseBool(fmt.Sprint(value))
		case p.kind == "array":
			a[p.name], err = texts(value)
		case !isText:
			err = strconv.ErrSyntax
		}
		if err != nil {
			return nil, Failure(fmt.Sprintf("%s must be of type %s", p.name, p.kind))
		}
	}
	return a, nil
}

// texts reads a list of strings. It also takes one string that holds a JSON list, or an item on each line.
func texts(value any) (list []string, err error) {
	raw, _ := json.Marshal(value)
	if s, isText := value.(string); isText {
		if raw = []byte(s); !json.Valid(raw) {
			return strings.Split(strings.TrimSpace(s), "\n"), nil
		}
	}
	err = json.Unmarshal(raw, &list)
	return list, err
}

func (a args) list(name string) []string {
	list, _ := a[name].([]string)
	return list
}

func (a args) text(name string) string {
	s, _ := a[name].(string)
	return s
}

func (a args) number(name string) int {
	n, _ := a[name].(float64)
	return int(max(0, min(n, 1e9)))
}

func (a args) flag(name string) bool { return a[name] == true }
