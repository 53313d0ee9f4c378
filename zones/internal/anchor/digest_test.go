package anchor

import "testing"

// Stored digests depend on this.
func TestTheNormalForm(t *testing.T) {
	got := Normal("\tf(a, 'b');\r", "\u00a0é\u2003\xe9\x01\x7f", "\xc3", "\xa9")
	if want := "f(a\"b\")é\ufffd\x01\x7fé"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
