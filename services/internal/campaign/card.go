package campaign

import (
	"encoding/json"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// exportPreview is a link's card as the API writes it, or empty.
func exportPreview(card link.Preview) string {
	if card.IsZero() {
		return ""
	}
	list := exportList([]link.Preview{card})
	return list[1 : len(list)-1]
}

// readPreview is the inverse of exportPreview.
func readPreview(text string, card *link.Preview) error {
	if text == "" {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(card) != nil || decoder.More() {
		return problem.Field("preview", "invalid_option:card", "must be a JSON object with any of title, description and image")
	}
	return card.Clean()
}
