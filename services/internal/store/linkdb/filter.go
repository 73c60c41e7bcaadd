package linkdb

import (
	"encoding/json"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// where collects the conditions of a query on the links table, as l.
type where struct {
	conditions []string
	args       []any
}

func (w *where) add(condition string, args ...any) {
	w.conditions, w.args = append(w.conditions, condition), append(w.args, args...)
}

func (w *where) String() string { return " WHERE " + strings.Join(w.conditions, " AND ") }

func (w *where) filter(db store.DB, f Filter, withTag bool) {
	if f.Text != "" {
		w.text(db, f.Text)
	}
	if f.DomainID != 0 {
		w.add("l.domain_id = ?", f.DomainID)
	}
	w.state(f.State, f.Now)
	switch {
	case f.Tag == "" || !withTag:
	case f.State == link.StateDeleted:
		// The index of tags leaves out the recycle bin.
		quoted, _ := json.Marshal(f.Tag)
		w.add("INSTR(l.extra, ?) > 0", string(quoted))
	default:
		w.add(`EXISTS (SELECT 1 FROM $.link_tags t
			WHERE t.group_id = l.group_id AND t.tag = ? AND t.created_at = l.created_at AND t.link_id = l.id)`, f.Tag)
	}
}

func (w *where) text(db store.DB, text string) {
	// URLs are stored escaped, and people search for what they typed.
	inURL, url := db.Contains("l.url", string(link.AppendEscaped(nil, text)))
	inTitle, title := db.Contains("l.title", text)
	inCode, code := db.Contains("l.code", text)
	// The lengths spare most rows two of the three matches.
	w.add("("+inURL+" OR (l.title <> '' AND "+inTitle+") OR (OCTET_LENGTH(l.code) >= ? AND "+inCode+"))", url, title, len(text), code)
}

// state mirrors link.Link.State.
func (w *where) state(state link.State, now int64) {
	if state == link.StateDeleted {
		w.add("l.life = 1")
		return
	}
	w.add("l.life = 0")
	if state == "" {
		return
	}
	for _, step := range []struct {
		state     link.State
		condition string
		args      []any
	}{
		{link.StateBlocked, "(l.blocked = 1)", nil},
		{link.StateDisabled, "(l.disabled = 1)", nil},
		{link.StateExpired, "(l.expires_at <> 0 AND l.expires_at <= ?)", []any{now}},
		{link.StateScheduled, "(l.starts_at > ?)", []any{now}},
		{link.StateUsedUp, "(l.max_clicks <> 0 AND l.uses >= l.max_clicks)", nil},
	} {
		if step.state == state {
			w.add(step.condition, step.args...)
			return
		}
		w.add("NOT "+step.condition, step.args...)
	}
}
