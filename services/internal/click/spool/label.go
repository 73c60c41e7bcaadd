package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/wholefile"
)

const labelFile = "label.json"

// Label says whose clicks a spool holds. That of the first release is empty.
type Label struct {
	Installation string `json:"installation"`
	// Lineage is the same for an installation and those restored from it.
	Lineage string `json:"lineage"`
	// Topic is where the installation reads. It is empty without Kafka.
	Topic click.Topic `json:"topic"`
}

func readLabel(dir string) (label Label, err error) {
	path := filepath.Join(dir, labelFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return label, nil
	}
	if err != nil {
		return label, err
	}
	if err := json.Unmarshal(data, &label); err != nil {
		return label, fmt.Errorf("%s is damaged; remove it if the spool is this installation's: %w", path, err)
	}
	return label, nil
}

// Label returns the spool's label. Like SetLabel, it is for the spool's reader.
func (s *Spool) Label() Label { return s.label }

// SetLabel replaces the label. One that cannot be saved stops no click, and is
// tried again at the next start.
func (s *Spool) SetLabel(label Label) {
	if label == s.label {
		return
	}
	s.label = label
	data, _ := json.Marshal(label) // holds only strings
	if err := wholefile.Write(filepath.Join(s.config.Dir, labelFile), data); err != nil {
		s.config.Log.Warn("cannot save the spool's label", "error", err)
	}
}
