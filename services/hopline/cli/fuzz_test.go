package cli

import (
	"strings"
	"testing"

	"filippo.io/age"
)

func FuzzReadLines(f *testing.F) {
	f.Add("\ufeffhttps://example.com/\r\n\r\nb\r\x1a")
	f.Add("\xff\xfea\x00\n\x00")
	f.Fuzz(func(t *testing.T, input string) {
		lines, err := readLines(strings.NewReader(input))
		if err == nil && (lines[len(lines)-1] == "" || strings.ContainsAny(strings.Join(lines, ""), "\r\n\x00")) {
			t.Errorf("%q gave %q", input, lines)
		}
	})
}

// No recipients without an error would mean a backup that is not encrypted.
func FuzzParseRecipients(f *testing.F) {
	key, err := age.GenerateX25519Identity() //nolint:staticcheck // short enough to fuzz
	if err != nil {
		f.Fatal(err)
	}
	f.Add(strings.TrimPrefix(key.Recipient().String(), "age1") + "\n# more\n")
	f.Fuzz(func(t *testing.T, rest string) {
		if all, err := parseRecipients("age1" + rest); err == nil && len(all) == 0 {
			t.Errorf("%q gave nobody", rest)
		}
	})
}
