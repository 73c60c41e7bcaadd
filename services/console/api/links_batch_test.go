package api

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestABadBatchIsRefusedByItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "malformed_json", `{"links": [{}`: "malformed_json", `{"links": [{},]}`: "malformed_json", `{"links": []} 1`: "malformed_json",
		"{\"links\": [\"\xff\"]}": "malformed_json", `[]`: "wrong_type", `{"links": {}}`: "wrong_type", `{}`: "missing_field", `{"link": []}`: "unknown_field",
		`{"links": [` + strings.Repeat("{},", 10_000) + "{}]}": "batch_too_large",
	} {
		if _, err := readBatch(strings.NewReader(text)); err == nil || problem.From(err).Code != want {
			t.Errorf("%.40q gave %v; want %s", text, err, want)
		}
	}
}

func FuzzReadBatch(f *testing.F) {
	f.Add([]byte(byteOrderMark + ` {"links": [{"url": "a"}, 1, null]} `))
	f.Add([]byte(`{"links": [1], "Links": []}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var want struct{ Links []json.RawMessage }
		got, err := readBatch(bytes.NewReader(text))
		if err == nil && (decodeJSON(text, &want) != nil || !slices.EqualFunc(got, want.Links, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })) {
			t.Errorf("read %s; want %s", got, want.Links)
		}
		if problem.Is(err, problem.Internal) {
			t.Error(err)
		}
	})
}
