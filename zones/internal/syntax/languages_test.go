package syntax

import "testing"

func TestEveryQueryCompiles(t *testing.T) {
	for _, l := range languages {
		query, err := l.compile()
		if err != nil {
			t.Error(err)
			continue
		}
		for id := range query.CaptureCount() {
			name := query.CaptureNameForId(id)
			if captures[name] == 0 && name != "name" && name != "body" && name != "receiver" {
				t.Errorf("%s: unknown capture @%s", l.name, name)
			}
		}
	}
}
