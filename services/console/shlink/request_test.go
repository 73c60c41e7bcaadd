package shlink

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{`12`, `"12"`, `""`, `null`, `"1e3"`, `-9223372036854775809`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var n field[number]
		if json.Unmarshal([]byte(text), &n) != nil || n.Value.value == nil {
			return
		}
		if want, err := strconv.ParseInt(strings.Trim(text, "\" \t\r\n"), 10, 64); err != nil || want != *n.Value.value {
			t.Errorf("%s gave %d", text, *n.Value.value)
		}
	})
}
