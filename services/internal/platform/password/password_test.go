package password

import (
	"strings"
	"testing"
)

func TestOnlyTheRightPasswordAndAWellFormedHashPass(t *testing.T) {
	hash, err := Hash(t.Context(), "芝麻开门")
	if err != nil || !IsHash(hash) {
		t.Fatalf("Hash = %q, %v", hash, err)
	}
	for _, c := range []struct {
		hash, password string
		want           bool
	}{
		{hash, "芝麻开门", true},
		{hash, "芝麻开门 ", false},
		{"", "", false},
		{strings.Replace(hash, "t=2", "t=9999", 1), "芝麻开门", false},
	} {
		if got, err := Verify(t.Context(), c.hash, c.password); got != c.want || err != nil {
			t.Errorf("Verify(%q, %q) = %v, %v", c.hash, c.password, got, err)
		}
	}
}
