package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"cordon/agent/internal/tools"
	"cordon/zones"
)

// This file has the mentions in a task: @path for a file or a folder, and @path#Name for a definition.
// A path with spaces goes in double quotes. All of it reads only the view.

// maxMentions and maxMentionBytes limit what the mentions of one task add to it.
const maxMentions, maxMentionBytes = 20, 200_000

// EventMention is the kind of an event that names something which a mention has added to the task.
const EventMention = "mention"

var mention = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`)

// mentioned returns what the mentions in a task stand for, and reports each of them.
func (s *Session) mentioned(task Task, report func(Event)) (string, error) {
	var all strings.Builder
	var done []Event
	for _, match := range mention.FindAllStringSubmatch(task.Text.String(), 5*maxMentions) {
		typed := cmp.Or(match[1], match[2])
		shown, event, err := s.showMention(typed)
		// The mention may end a sentence, and may start at the user's folder.
		bare := cmp.Or(strings.TrimRight(typed, `.,;:!?)'"`), typed)
		for _, other := range slices.Compact([]string{typed, bare, path.Join(task.Folder, bare)})[1:] {
			if isRefusal(err) {
				shown, event, err = s.showMention(other)
			}
		}
		if err != nil && !isRefusal(err) {
			return "", err
		}
		switch {
		case err != nil:
			if why := s.whyNotShown(typed, err); why != "" {
				report(Event{Kind: EventNotice, Text: fmt.Sprintf("@%s is not attached: %s", typed, why)})
			}
		case slices.Contains(done, event):
		case len(done) == maxMentions || all.Len()+len(shown) > maxMentionBytes:
			const full = "@%s is not attached: a message takes %d mentions and %d kB. The model can still read it."
			report(Event{Kind: EventNotice, Text: fmt.Sprintf(full, typed, maxMentions, maxMentionBytes/1000)})
		default:
			done = append(done, event)
			report(event)
			all.WriteString("\n\nThe user mentions " + shown)
		}
	}
	return all.String(), nil
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*zones.Refusal](err)
	return refused
}

// whyNotShown tells the user why a mention was refused. It is "" for a word that may be none, such as a decorator.
func (s *Session) whyNotShown(typed string, refusal error) string {
	if _, _, _, err := s.draft.Select(strings.TrimRight(typed, `.,;:!?)'"`), 1, 1); err != nil && !isRefusal(err) {
		return err.Error() // The file is closed, and this says why.
	} else if strings.Contains(typed, "#") {
		return "the model can see no such definition"
	} else if strings.Contains(typed, "/") {
		return refusal.Error()
	}
	return ""
}

// showMention returns the text for one mention, and its event.
func (s *Session) showMention(typed string) (string, Event, error) {
	name, err := s.draft.Spelling(typed)
	if err != nil {
		return "", Event{}, err
	}
	page, err := s.draft.Read(name)
	if err == nil {
		return tools.Show(page, 0, 0), Event{Kind: EventMention, Text: page.Path, Path: openable(page.Path)}, nil
	}
	if at := strings.LastIndex(name, "#"); at > 0 {
		return s.showSymbol(name[:at], name[at+1:], err)
	}
	files, listErr := s.author.tools.List(name)
	if listErr != nil || files == path.Clean(name) { // It is missing, or a file that cannot be read.
		return "", Event{}, err
	}
	folder := path.Clean(name) + "/"
	return "the folder " + folder + ", which has:\n" + files, Event{Kind: EventMention, Text: folder}, nil
}

// showSymbol is showMention for the definitions of name in a file. missing is the error if there is none.
func (s *Session) showSymbol(file, name string, missing error) (string, Event, error) {
	page, err := s.draft.Read(file)
	if err != nil {
		return "", Event{}, err
	}
	last := name[strings.LastIndex(name, ".")+1:]
	symbols, err := s.draft.Symbols(zones.Word(last), page.Path)
	symbols = slices.DeleteFunc(symbols, func(d zones.Symbol) bool { return !strings.HasSuffix("."+d.Name, "."+name) })
	if len(symbols) == 0 {
		return "", Event{}, cmp.Or(err, missing)
	}
	shown := name + ", in "
	for _, d := range symbols {
		shown += tools.Show(page, d.Start, d.End)
	}
	event := Event{Kind: EventMention, Text: page.Path + "#" + name, Path: openable(page.Path), Start: symbols[0].Start}
	return shown, event, nil
}

// openable returns a path of the view, or "" if part of it is masked, since the user's editor has no such file.
func openable(name string) string {
	if maskToken.MatchString(name) {
		return ""
	}
	return name
}
