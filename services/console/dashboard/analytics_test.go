package dashboard

import (
	"testing"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/click/dimension"
)

func TestEveryNoteAndBreakdownHasItsWords(t *testing.T) {
	for _, code := range stats.NoteCodes() {
		if noteWords[code] == nil {
			t.Errorf("noteWords lacks %s", code)
		}
	}
	titles := readCatalogue(t, "en").Terms["ranking"]
	for _, d := range dimension.All {
		if titles[d.List] == "" {
			t.Errorf("English lacks the term ranking.%s", d.List)
		}
	}
}
