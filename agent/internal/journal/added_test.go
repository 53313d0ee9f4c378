package journal

import (
	"os"
	"strings"
	"testing"
)

// addedBy journals the bodies, and returns what the last one added, without the two lines that name it.
func addedBy(t *testing.T, bodies ...string) string {
	t.Helper()
	j := Open(t.TempDir())
	for _, body := range bodies {
		_, err := j.Add(Entry{Kind: Request, URL: "u", Characters: len(body)}, []byte(body))
		must(t, err)
	}
	text, err := j.Added(len(bodies))
	must(t, err)
	return strings.SplitN(text, "\n", 3)[2]
}

func TestARequestOpensOnWhatItAddedInEachFormat(t *testing.T) {
	const want = "It repeats request 1, and adds this.\n\nThe model's reply\n    I will look.\n\n" +
		"The model's call of read\n    path: a.py\n\nResult of read\n    one\n    two\n"
	for name, bodies := range map[string][]string{
		"chat completions": {
			`{"model":"m","messages":[{"role":"system","content":"S"},{"role":"user","content":"Go"}]}`,
			`{"model":"m","messages":[{"role":"system","content":"S"},{"role":"user","content":"Go"},
			{"role":"assistant","content":"I will look.","tool_calls":[{"id":"1","type":"function",
			"function":{"name":"read","arguments":"{\"path\":\"a.py\"}"}}]},
			{"role":"tool","tool_call_id":"1","content":"one\ntwo\n"}]}`},
		"Anthropic, whose cache mark moves": {
			`{"system":[{"type":"text","text":"S"}],"messages":[{"role":"user","content":[
			{"type":"text","text":"Go","cache_control":{"type":"ephemeral"}}]}]}`,
			`{"system":"S","messages":[{"role":"user","content":"Go"},{"role":"assistant","content":[
			{"type":"text","text":"I will look."},{"type":"tool_use","id":"1","name":"read","input":{"path":"a.py"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","cache_control":{"type":"ephemeral"},
			"content":[{"type":"text","text":"one\ntwo"}]}]}]}`},
		"Responses": {
			`{"instructions":"S","input":"Go"}`,
			`{"instructions":"S","input":[{"role":"user","content":[{"type":"input_text","text":"Go"}]},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"I will look."}]},
			{"type":"function_call","call_id":"1","name":"read","arguments":"{\"path\":\"a.py\"}"},
			{"type":"function_call_output","call_id":"1","output":"one\r\ntwo"}]}`},
	} {
		if got := addedBy(t, bodies...); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

// chat returns a request whose turns alternate, starting with the user's.
func chat(turns ...string) string {
	for i, text := range turns {
		turns[i] = `{"role":"` + []string{"user", "assistant"}[i%2] + `","content":"` + text + `"}`
	}
	return `{"messages":[` + strings.Join(turns, ",") + `]}`
}

func TestThePreviousRequestIsOfTheSameConversation(t *testing.T) {
	for want, bodies := range map[string][]string{
		"It repeats request 1, and": {chat("a"), chat("other"), chat("a", "b", "c"), chat("a", "b", "c")},
		"It repeats request 2, and": {chat("a"), chat("a", "b", "c"), chat("a", "x", "y"), chat("a", "b", "c", "d", "e")},
		"It repeats request 2 but for 1 part,": {
			chat("a"), chat("a", "b", "long"), chat("a", "b", "left out", "d", "e")},
		"All of it is new.\n\nMessage to the model\n    a\n": {chat("a"), chat("a", "b", "c"), chat("a")},
	} {
		if got := addedBy(t, bodies...); !strings.HasPrefix(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAnyBodyOpensAsText(t *testing.T) {
	const most = 200
	for body, want := range map[string]string{
		"":                                    "It had no text.",
		"{ no JSON\x1b[2J\nSettings":          "Text\n    { no JSON\\x1b[2J\n    Settings\n",
		`{"prompt":"a\nb","suffix":"c"}`:      "Before the cursor\n    a\n    b\n\nAfter the cursor\n    c\n",
		`{"n":12345678901234567890}`:          "Settings\n    n: 12345678901234567890\n",
		`{"messages":[{"role":"assistant"}]}`: "All of it is new.",

		`{"messages":[1,{"type":"a\nb","url":"u"}]}`:                                       "Other data: a\\nb\n    url: u\n",
		`{"input":[{"type":"reasoning","signature":"` + strings.Repeat("x", most) + `"}]}`: "(200 characters that only",
		`{"a":` + strings.Repeat("[", most) + strings.Repeat("]", most) + `}`:              "- - [[[",
	} {
		if got := addedBy(t, body); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAnEntryWithoutAPurposeOpensAndGetsOneWhereItsRunTells(t *testing.T) {
	j := Open(t.TempDir())
	for _, e := range []Entry{{Run: "0102-1504-abcd"}, {Run: "suggestions"}, {Run: "doctor"}, {Agent: "codex"}} {
		e.Kind = Request
		_, err := j.Add(e, []byte(chat("a")))
		must(t, err)
	}
	if stored, _ := os.ReadFile(j.logPath()); strings.Contains(string(stored), "purpose") {
		t.Fatalf("these are not entries as they were released: %s", stored)
	}
	got := ""
	for _, e := range entries(t, j) {
		text, err := j.Added(e.ID)
		must(t, err)
		got += strings.SplitAfter(text, "\n")[0]
	}
	if got != "Request 1\nRequest 2, suggestion\nRequest 3, set-up\nRequest 4, wrapped agent\n" {
		t.Errorf("got %s", got)
	}
}

func TestATaskIsKeptAsOneShortLine(t *testing.T) {
	j := Open(t.TempDir())
	_, err := j.Add(Entry{About: About{Task: " Do\n\tthis " + strings.Repeat("é", 1000)}}, nil)
	must(t, err)
	if got := entries(t, j)[0].Task; got != "Do this "+strings.Repeat("é", maxTask-9)+"…" {
		t.Errorf("got %q", got)
	}
}
