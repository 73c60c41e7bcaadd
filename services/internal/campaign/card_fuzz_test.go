package campaign

import (
	"encoding/json"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
)

func FuzzReadPreview(f *testing.F) {
	f.Add(`{"title": " 春 ", "description": "a", "image": "https://example.com/a.png"}`)
	f.Fuzz(func(t *testing.T, cell string) {
		var card, again link.Preview
		if readPreview(cell, &card) != nil {
			return
		}
		exported, _ := json.Marshal(card)
		if err := readPreview(string(exported), &again); err != nil || again != card {
			t.Errorf("%q is %+v, which is %+v, %v", cell, card, again, err)
		}
	})
}
