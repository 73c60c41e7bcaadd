package sealed

import (
	"bytes"
	"testing"
)

func TestASecretOpensOnlyWithItsKeyAndOwner(t *testing.T) {
	box, secret := New(bytes.Repeat([]byte{1}, 32)), []byte("a secret")
	stored := box.Seal(secret, "row 1")
	if got, err := box.Open(stored, "row 1"); err != nil || !bytes.Equal(got, secret) {
		t.Fatalf("opened %q, %v", got, err)
	}
	if len(stored) != len(secret)+Overhead || bytes.Contains(stored, secret) || bytes.Equal(stored, box.Seal(secret, "row 1")) {
		t.Errorf("stored as %q", stored)
	}
	if _, err := box.Open(stored, "row 2"); err == nil {
		t.Error("opened for another owner")
	}
	if _, err := New(bytes.Repeat([]byte{2}, 32)).Open(stored, "row 1"); err == nil {
		t.Error("opened with another key")
	}
	for n := range stored {
		if _, err := box.Open(stored[:n], "row 1"); err == nil {
			t.Errorf("opened its first %d bytes", n)
		}
	}
}
