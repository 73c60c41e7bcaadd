package events

import (
	"testing"
)

func FuzzParseNetworks(f *testing.F) {
	for _, seed := range []string{"10.0.0.0/8", "192.0.2.1", "::ffff:192.0.2.1", "fd00::1%eth0", "fd00::/8"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if all, err := ParseNetworks([]string{text}); err == nil && (len(all) != 1 || !all.contain(all[0].Addr())) {
			t.Errorf("%q gave %v", text, all)
		}
	})
}
