package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/outbound"
)

func TestAFillThatIsCutAtTheLimitEndsWithAWholeLine(t *testing.T) {
	for answer, want := range map[string]string{
		`{"content":"a()\nb(","stop_type":"limit"}`:                 "a()",
		`{"content":"a()\nb(","stopped_limit":true}`:                "a()",
		`{"content":"a(","stop_type":"limit"}`:                      "a(",
		`{"content":"a()\nb()","stop_type":"eos"}`:                  "a()\nb()",
		`{"choices":[{"text":"a()\nb(","finish_reason":"length"}]}`: "a()",
		`{"choices":[{"text":"a()\nb()","finish_reason":null}]}`:    "a()\nb()",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, answer)
		}))
		t.Cleanup(server.Close)
		m := config.Model{Provider: config.OpenAI, BaseURL: server.URL, Name: "m"}
		client := New(m, outbound.New(journal.Open(t.TempDir()), outbound.Anywhere))
		if got, err := client.Fill(t.Context(), config.Infill, "", "", Request{}); got != want || err != nil {
			t.Errorf("%s gave %q, %v", answer, got, err)
		}
	}
}
