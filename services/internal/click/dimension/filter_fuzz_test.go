package dimension

import (
	"testing"
)

// A filter goes back into addresses and forms, so it must read the same a second time.
func FuzzParseFilter(f *testing.F) {
	for i := range All {
		f.Add(uint8(i), " cn ")
		f.Add(uint8(i), "https://www.Example.com/a")
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		var typed Values
		*All[int(which)%len(All)].In(&typed) = text
		filter, err := ParseFilter(typed)
		if err != nil {
			return
		}
		if again, err := ParseFilter(filter); err != nil || again != filter {
			t.Errorf("%q is %+v, which is %+v, %v", text, filter, again, err)
		}
	})
}
