package linkdb

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Filter picks links. The zero Filter picks all that are not deleted.
type Filter struct {
	Text     string // part of the code, the title or a destination
	Tag      string
	DomainID int64
	State    link.State // as of Now; StateDeleted is the recycle bin
	Now      int64
	// Hosts may be nil if none is blocked.
	Hosts Hosts
	// NoRecipients leaves out the links that campaigns made.
	NoRecipients bool
}

// Hosts knows the blocked hosts, which are in the control schema.
type Hosts interface {
	BlockedHosts() []string
	IsBlocked(host string) bool
}

func (f Filter) life() link.Life {
	if f.State == link.StateDeleted {
		return link.Binned
	}
	return link.Kept
}

// confirm drops the links that passed the query although a blocked host gives
// them another state. A query cannot judge a link with several hosts.
func (f Filter) confirm(links []link.Link) []link.Link {
	if f.Hosts == nil || (f.State != link.StateActive && f.State != link.StateBlocked) {
		return links
	}
	return slices.DeleteFunc(links, func(l link.Link) bool {
		l.NoteBlockedHost(f.Hosts.IsBlocked)
		return l.State(f.Now) != f.State
	})
}

// where collects the conditions of a query on the links table, as l, and its counts, as c.
type where struct {
	conditions []string
	args       []any
}

func (w *where) add(condition string, args ...any) {
	w.conditions, w.args = append(w.conditions, condition), append(w.args, args...)
}

func (w *where) String() string { return " WHERE " + strings.Join(w.conditions, " AND ") }

// either returns one condition that holds if any of w's does.
func (w *where) either() string { return "(" + strings.Join(w.conditions, " OR ") + ")" }

func (w *where) filter(db store.DB, f Filter, withTag bool) {
	w.add("l.life = ?", int64(f.life()))
	if f.Text != "" {
		w.text(db, f.Text)
	}
	if f.DomainID != 0 {
		w.add("l.domain_id = ?", f.DomainID)
	}
	w.state(f)
	if f.NoRecipients {
		w.add("c.job_id = 0")
	}
	if f.Tag != "" && withTag {
		w.add("(SELECT 1 FROM $.link_tags t"+db.UsePrimaryKey("link_tags")+
			" WHERE t.group_id = l.group_id AND t.tag = ? AND t.created_at = l.created_at AND t.link_id = l.id) IS NOT NULL", f.Tag)
	}
	w.add("NOT (" + inDeletedGroup + ")")
}

// text leaves only the case of ASCII to the engine, so that both find the same.
func (w *where) text(db store.DB, text string) {
	var plain, folded where
	for _, term := range link.SearchTerms(text) {
		folded.add("INSTR(l.search, ?) > 0", term)
		if !link.IsASCII(term) {
			continue
		}
		inURL, pattern := db.Contains("l.url", term)
		inTitle, _ := db.Contains("l.title", term)
		inCode, _ := db.Contains("l.code", term)
		// The lengths spare most rows two of the three matches.
		plain.add(inURL+" OR (l.title <> '' AND "+inTitle+") OR (OCTET_LENGTH(l.code) >= ? AND "+inCode+")", pattern, pattern, len(term), pattern)
		if strings.Contains(term, "%") { // it may end within a character
			folded.add(inURL, pattern)
		}
	}
	plain.add("0")
	w.add("CASE WHEN l.search = '' THEN "+plain.either()+" ELSE "+folded.either()+" END", append(plain.args, folded.args...)...)
}

// state mirrors link.Link.State.
func (w *where) state(f Filter) {
	if f.State == "" || f.State == link.StateDeleted {
		return
	}
	var open where
	open.add("l.blocked = 0")
	for _, step := range []struct {
		state     link.State
		condition string
		args      []any
	}{
		{link.StateDisabled, "(l.disabled = 1)", nil},
		{link.StateExpired, "(l.expires_at <> 0 AND l.expires_at <= ?)", []any{f.Now}},
		{link.StateScheduled, "(l.starts_at > ?)", []any{f.Now}},
		{link.StateUsedUp, "(l.max_clicks <> 0 AND l.uses >= l.max_clicks)", nil},
	} {
		if step.state == f.State {
			open.add(step.condition, step.args...)
			w.add(open.all(), open.args...)
			return
		}
		open.add("NOT "+step.condition, step.args...)
	}
	surely, maybe, args := onBlockedHost(f.Hosts)
	if f.State == link.StateBlocked {
		w.add("(l.blocked = 1 OR ("+open.all()+" AND "+maybe+"))", append(open.args, args...)...)
		return
	}
	w.add(open.all()+" AND NOT "+surely, append(open.args, args...)...)
}

func (w *where) all() string { return strings.Join(w.conditions, " AND ") }

// maxHostsInQuery keeps well within the parameters that a query can have.
const maxHostsInQuery = 10_000

// onBlockedHost returns the conditions under which a link surely leads to a
// blocked host, and may do so. Each takes args. Filter.confirm judges the rest.
func onBlockedHost(hosts Hosts) (surely, maybe string, args []any) {
	var blocked []string
	if hosts != nil {
		blocked = hosts.BlockedHosts()
	}
	switch {
	case len(blocked) == 0:
		return "0", "0", nil
	case len(blocked) > maxHostsInQuery:
		return "0", "1", nil
	}
	byLength := map[int][]string{}
	for _, host := range blocked {
		byLength[len(host)+1] = append(byLength[len(host)+1], "."+host)
	}
	var ends where
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		list, values := store.In(byLength[length])
		ends.add("SUBSTR(l.host, -"+strconv.Itoa(length)+") IN "+list, values...)
	}
	return ends.either(), "(l.host = '' OR " + ends.either() + ")", ends.args
}
