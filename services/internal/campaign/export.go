package campaign

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// ExportHeader returns the columns of an export.
func ExportHeader() []string {
	return withOptionColumns([]string{
		"short_url", "url", "code", "domain", "title", "tags", "created_at", "expires_at", "clicks", "bot_clicks",
		"group", "group_name", "disabled", "starts_at", "fallback_url", "max_clicks", "uses",
		"redirect_status", "forward_query", "rules", "variants", "password_hash", "blocked",
	})
}

// ExportRow returns a link's cells in the order of ExportHeader. The domain
// is empty for the default one, so that it means the same wherever it is
// imported.
func ExportRow(l *link.Link, groupName string, withHash bool) []string {
	domain, hash := l.Domain, l.PasswordHash
	if l.DomainID == link.DefaultDomainID {
		domain = ""
	}
	if hash != "" && !withHash {
		hash = HiddenPassword
	}
	cells := []string{
		l.ShortURL, l.URL, l.Code, domain, l.Title, joinTags(l.Tags), exportTime(l.CreatedAt), exportTime(l.ExpiresAt),
		strconv.FormatInt(l.Clicks, 10), strconv.FormatInt(l.BotClicks, 10),
		strconv.FormatInt(l.GroupID, 10), groupName, strconv.FormatBool(l.Disabled), exportTime(l.StartsAt),
		l.FallbackURL, exportCount(l.MaxClicks), exportCount(l.Uses),
		strconv.Itoa(l.Status()), strconv.FormatBool(l.ForwardQuery), exportList(l.Rules), exportList(l.Variants), hash,
		strconv.FormatBool(l.Blocked),
	}
	cells = withOptionCells(cells, &l.Settings)
	// The CSV writer puts an apostrophe before a would-be formula, and an import
	// takes one away. So a cell that starts with one needs a second.
	for i, cell := range cells {
		if strings.HasPrefix(cell, "'") {
			cells[i] = "'" + cell
		}
	}
	return cells
}

func joinTags(tags []string) string {
	if slices.ContainsFunc(tags, func(tag string) bool { return strings.ContainsAny(tag, "|,[") }) {
		return exportList(tags)
	}
	return strings.Join(tags, "|")
}

func exportTime(ms int64) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano)
}

func exportCount(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func exportList[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(list) // strings and numbers always encode
	return strings.TrimSpace(text.String())
}

// exportedColumns recognises our own export, and returns nil for other files.
func (l *Layout) exportedColumns() map[string]int {
	columns := map[string]int{}
	for i := range l.Header {
		columns[fold(l.Name(i))] = i
	}
	byName := map[string]int{}
	for _, name := range ExportHeader() {
		if i, ok := columns[fold(name)]; ok {
			byName[name] = i
		}
	}
	_, hasHash := byName["password_hash"]
	_, hasForward := byName["forward_query"]
	if !hasHash && !hasForward {
		return nil
	}
	return byName
}

func (m *Mapper) own(row sheet.Row, name string) string {
	if i, ok := m.exported[name]; ok {
		return m.cell(row, i)
	}
	return ""
}

// readOptions reads the columns that only our own export has.
func (m *Mapper) readOptions(row sheet.Row, d *link.Draft) error {
	d.Blocked = isTrue(m.own(row, "blocked"))
	return cmp.Or(m.readSettings(row, &d.Settings), readCount("uses", m.own(row, "uses"), &d.Uses))
}

func readList[T any](field, text string, list *[]T) error {
	if text == "" {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(list) != nil {
		return problem.Field(field, "invalid_option:json_list", "is not a JSON list like the one that the API takes")
	}
	return nil
}
