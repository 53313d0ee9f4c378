package agent

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cordon/agent/replay"
	"cordon/zones"
)

func mentionable(t *testing.T) *zones.Project {
	newMachine(t)
	project := newProject(t, map[string]string{
		"shop/cart.py": "class Cart:\r\n    def total(self):\r\n        return 41\r\n\r\n\r\n" +
			"def margin():\r\n    return 0.1375\r\n\r\n\r\ndef rebate(tier):\r\n    return 0.2625\r\n",
		"shop/my notes.md": "Be kind.\n", "acme/plan.md": "Grow.\n", "app/[id]/page.tsx": "export const id = 7;\n",
		".env": "RATE=0.4125\n",
	})
	locks := []zones.Lock{{Start: 6, End: 7, Level: zones.Hidden}, {Start: 10, End: 11, Level: zones.Interface}}
	for _, lock := range locks {
		lock.Path = "shop/cart.py"
		_, _, err := project.Lock(lock)
		must(t, err)
	}
	return project
}

func TestMentionsAttachFilesFoldersAndSymbolsThroughTheView(t *testing.T) {
	project := mentionable(t)
	for typed, want := range map[string][2]string{
		"Is @shop/cart.py right?":      {"ai-hidden:0", "mention shop/cart.py;"},
		"See (@shop/cart.py#total).":   {"return 41", "mention shop/cart.py#total;"},
		"@shop/cart.py#rebate":         {"def rebate(tier):", "mention shop/cart.py#rebate;"},
		`@"shop/my notes.md", please`:  {"Be kind.", "mention shop/my notes.md;"},
		"In @shop/ and @shop":          {"shop/my notes.md", "mention shop/;"},
		"@app/[id]/page.tsx":           {"id = 7", "mention app/[id]/page.tsx;"},
		"And @cart.py#total?":          {"return 41", "mention shop/cart.py#total;"},
		"@acme/plan.md":                {"Grow.", "mention masked_"},
		"@shop/cart.py#margin":         {"", "notice @shop/cart.py#margin is not attached"},
		"Use @.env.":                   {"", "notice @.env. is not attached: .env is closed"},
		"@property, or me@example.org": {"", ""},
	} {
		server, s, told := script(t, "openai", replay.Turn{Text: "Done."}), openSession(t, project), ""
		next := task(t, s, typed)
		next.Folder = "shop"
		_, err := s.Run(t.Context(), next, func(e Event) {
			if e.Kind != EventText {
				told += e.Kind + " " + e.Text + ";"
			}
		})
		must(t, err)
		sent := string(server.Requests()[0])
		has(t, sent, want[0])
		if !strings.HasPrefix(told, want[1]) || strings.Count(told, "mention ") != strings.Count(sent, "The user mentions") ||
			(want[1] == "") != (told == "") {
			t.Errorf("%s: the user was told %q", typed, told)
		}
		for _, concealed := range []string{"0.1375", "0.2625", "0.4125", "acme"} {
			if strings.Contains(sent, concealed) {
				t.Errorf("%s sent %s", typed, concealed)
			}
		}
	}
}

func TestMentionsPastTheLimitAreLeftOutWithANotice(t *testing.T) {
	newMachine(t)
	files, typed := map[string]string{}, ""
	for n := range maxMentions + 1 {
		files[fmt.Sprint(n, ".txt")], typed = "text\n", typed+fmt.Sprint(" @", n, ".txt")
	}
	script(t, "openai", replay.Turn{Text: "Done."})
	s, told := openSession(t, newProject(t, files)), ""
	_, err := s.Run(t.Context(), task(t, s, typed), func(e Event) { told += e.Text })
	must(t, err)
	has(t, told, "@20.txt is not attached: a message takes 20 mentions")
}

func TestCompletionsOfferOnlyWhatTheModelCanSee(t *testing.T) {
	project := mentionable(t)
	for typed, want := range map[string]string{
		"CAR":           "[@shop/cart.py @shop/cart.py#Cart @shop/cart.py#Cart.total]",
		"sho":           `[@shop/ @shop/cart.py @"shop/my notes.md"]`,
		"shop/cart.py#": "[@shop/cart.py#Cart @shop/cart.py#rebate @shop/cart.py#Cart.total]",
		"margin":        "[]", "env": "[]", "missing.py#a": "[]", "(": "[]",
	} {
		mentions, err := Completions(project, typed)
		must(t, err)
		if fmt.Sprint(mentions) != want {
			t.Errorf("%s: got %v, want %s", typed, mentions, want)
		}
	}
}

func TestTheModelKeepsTheStartOfAReplyThatBrokeOff(t *testing.T) {
	newMachine(t)
	ctx, stop := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"First, we"}}]}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		<-ctx.Done()
	}))
	defer server.Close()
	useModel(t, "openai", server.URL)
	project, chat := newProject(t, nil), Chat{ID: "a"}
	talk, err := OpenTalk(project, chat)
	must(t, err)
	_, _ = talk.Turn(ctx, chat, task(t, talk.Session, "Plan it."), func(e Event) {
		if chat.Events = append(chat.Events, e); e.Kind == EventText {
			stop()
		}
	})
	next := script(t, "anthropic", replay.Turn{Text: "Done."})
	talk, err = OpenTalk(project, chat)
	must(t, err)
	_, err = talk.Turn(t.Context(), chat, task(t, talk.Session, "Go on."), ignore)
	must(t, err)
	has(t, string(next.Requests()[0]), "First, we")
}
