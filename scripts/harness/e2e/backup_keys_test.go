package e2e

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestEncryptedBackups(t *testing.T) {
	t.Parallel()
	in, dir := rig.Start(t, rig.Single), t.TempDir()
	code := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/kept"}).Code
	file := func(name, content string) string {
		writeOrFail(t, filepath.Join(dir, name), []byte(content))
		return filepath.Join(dir, name)
	}
	var keys [3]*age.X25519Identity
	for i := range keys {
		keys[i], _ = age.GenerateX25519Identity() //nolint:staticcheck // the kind that most people have
	}
	want := func(got rig.Result, ok bool, text string) {
		t.Helper()
		if all := got.Stdout + got.Stderr; (got.ExitCode == 0) != ok || !strings.Contains(all, text) || strings.Contains(all, keys[0].String()) {
			t.Errorf("want success %v and %q, got %+v", ok, text, got)
		}
	}
	verify := func(args ...string) rig.Result {
		return rig.Run(t, rig.Command(t, append([]string{"restore", "--verify-only"}, args...)...))
	}
	backup, secret := filepath.Join(dir, "backup"), file("secret", "\ufeff# created today\r\n"+keys[0].String()+"\r\n")
	public, phrase := file("public", keys[1].Recipient().String()+"\r\n"), file("phrase", "\ufeff春眠不觉晓 and a staple\r\n")

	for range 2 { // the second replaces the first
		want(operate(t, in, "backup", backup, "--encrypt-to", keys[0].Recipient().String(), "--encrypt-to", public), true, "1 link")
	}
	whole := readOrFail(t, backup)
	for text, flags := range map[string][]string{
		"is encrypted":     nil,
		"a secret key":     {"--encrypt-to", keys[0].String()},
		"age-keygen -y":    {"--encrypt-to", secret},
		"whole public key": {"--encrypt-to", keys[0].Recipient().String()[:30]},
		"--encrypt-to":     {"--encrypt-to", ""},
		"cannot open":      {"--passphrase-file", ""},
		"at least 12":      {"--passphrase-file", file("short", "short\n")},
		"not both":         {"--passphrase-file", phrase, "--encrypt-to", public},
	} {
		want(operate(t, in, append([]string{"backup", backup}, flags...)...), false, text)
	}
	if !bytes.Equal(whole, readOrFail(t, backup)) {
		t.Error("a refused backup changed the file")
	}
	if _, err := age.Decrypt(bytes.NewReader(whole), keys[1]); err != nil {
		t.Errorf("age cannot open it with the second key: %v", err)
	}
	want(verify(backup), false, "it is encrypted: give --identity")
	want(verify(backup, "--identity", file("other", keys[2].String())), false, "does not give its secret key")
	want(verify(backup, "--identity", public), false, "file of secret keys")
	want(verify(backup, "--identity", keys[0].String()), false, "cannot open the file of --identity")
	want(verify(file("cut", string(whole[:len(whole)-1])), "--identity", secret), false, "damaged or cut short")

	restored := rig.Start(t, rig.Single, rig.Stopped())
	piped := rig.Command(t, append([]string{"restore", "-", "--identity", secret}, restored.StorageFlags()...)...)
	piped.Stdin = bytes.NewReader(whole)
	want(rig.Run(t, piped), true, "Restored 1 link")
	restored.Start(t)
	restored.Open(t, code).Want(302)

	want(operate(t, in, "backup", backup, "--passphrase-file", phrase), true, "1 link")
	want(verify(backup, "--identity", secret), false, "encrypted with a passphrase")
	want(verify(backup, "--passphrase-file", file("wrong", "not the passphrase")), false, "the right one")
	want(verify(backup, "--passphrase-file", file("plain", "春眠不觉晓 and a staple")), true, "The backup is whole")
}
