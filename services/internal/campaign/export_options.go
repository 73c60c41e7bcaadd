package campaign

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// sharedOptions are those that other programs' files have too, so an import finds
// them by their meaning. Any other option is read from the column of its name.
var sharedOptions = []string{"url", "title", "tags", "expires_at", "disabled", "external_id", "metadata"}

// withOptionColumns adds to a header the options that it lacks.
func withOptionColumns(header []string) []string {
	for _, o := range link.Options {
		if !slices.Contains(header, o.Name) {
			header = append(header, o.Name)
		}
	}
	return header
}

// withOptionCells is withOptionColumns for a row.
func withOptionCells(cells []string, s *link.Settings) []string {
	for _, name := range exportHeader[len(cells):] {
		o, _ := link.OptionNamed(name)
		cells = append(cells, optionCell(o.Of(s)))
	}
	return cells
}

var exportHeader = ExportHeader()

func optionCell(option any) string {
	switch option := option.(type) {
	case *string:
		return *option
	case *link.URL:
		return string(*option)
	case *bool:
		return strconv.FormatBool(*option)
	case *link.Time:
		return exportTime(int64(*option))
	case *link.Limit:
		return exportCount(int64(*option))
	case *link.Status:
		return strconv.Itoa(option.Code())
	case *[]string:
		return exportList(*option)
	case *link.Preview:
		return exportPreview(*option)
	case *[]link.Rule:
		return exportList(*option)
	case *[]link.Variant:
		return exportList(*option)
	}
	panic(fmt.Sprintf("campaign: cannot export an option of the type %T", option))
}

// readSettings reads the options that only our own export has.
func (m *Mapper) readSettings(row sheet.Row, s *link.Settings) error {
	for _, o := range link.Options {
		if slices.Contains(sharedOptions, o.Name) {
			continue
		}
		if err := m.readOption(o.Name, m.own(row, o.Name), o.Of(s)); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mapper) readOption(name, text string, option any) error {
	switch option := option.(type) {
	case *string:
		*option = text
	case *link.URL:
		*option = link.URL(text)
	case *bool:
		*option = isTrue(text)
	case *link.Time:
		t, err := m.dates.start(Field(name), text)
		*option = link.Time(millis(t))
		return err
	case *link.Limit:
		return readCount(name, text, (*int64)(option))
	case *link.Status:
		var status int64
		err := readCount(name, text, &status)
		*option = link.Status(status)
		return err
	case *[]string:
		return readList(name, text, option)
	case *link.Preview:
		return readPreview(text, option)
	case *[]link.Rule:
		return readList(name, text, option)
	case *[]link.Variant:
		return readList(name, text, option)
	default:
		panic(fmt.Sprintf("campaign: cannot import an option of the type %T", option))
	}
	return nil
}
