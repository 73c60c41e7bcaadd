package link

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of what a caller's own system puts on a link.
const (
	MaxExternalID    = 255  // characters
	MaxMetadataBytes = 4096 // without blanks between its values
)

// CleanExternalID returns an external id in its stored form. Case counts.
func CleanExternalID(id string) (string, error) {
	id = strings.TrimSpace(id)
	return id, CheckText("external_id", id, MaxExternalID)
}

// ExternalIDTaken is the error for an external id that another link has.
func ExternalIDTaken(id string) *problem.Error {
	err := problem.New(problem.Conflict, "external_id_taken",
		"another link has the external id {id:q}; a link in the recycle bin keeps its id until it is purged", id)
	err.Field = "external_id"
	return err
}

// CleanMetadata returns metadata in its stored form. The text is never decoded, so
// long numbers and the order of names stay as they are.
func CleanMetadata(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	var compact bytes.Buffer
	if text[0] != '{' || !utf8.ValidString(text) || json.Compact(&compact, []byte(text)) != nil {
		return "", problem.Field("metadata", "invalid_option:json_object", "must be a JSON object, such as {example}", `{"order": "A-1001"}`)
	}
	if compact.Len() > MaxMetadataBytes {
		return "", problem.Field("metadata", "too_long:bytes", "is longer than the limit of {limit} bytes", MaxMetadataBytes)
	}
	return compact.String(), nil
}

func cleanOwnData(s *Settings) (err error) {
	if s.ExternalID, err = CleanExternalID(s.ExternalID); err != nil {
		return err
	}
	s.Metadata, err = CleanMetadata(s.Metadata)
	return err
}

// RawJSON returns the text of an Object option for package json to write, which
// gives null for an empty one.
func RawJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}
