package linkdb

import (
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// events collects a transaction's events, in an entry for each group and type.
type events []eventdb.Entry

func (e *events) add(t eventdb.Type, l *link.Link) {
	i := len(*e) - 1
	for i >= 0 && ((*e)[i].Type != t || (*e)[i].GroupID != l.GroupID) {
		i--
	}
	if i < 0 {
		i, *e = len(*e), append(*e, eventdb.Entry{Type: t, WorkspaceID: l.WorkspaceID, GroupID: l.GroupID})
	}
	(*e)[i].Items = append((*e)[i].Items, eventdb.Item{ID: l.ID, At: l.Version, Flags: int64(l.Life)})
}

func (e *events) appendTo(tx store.DB) {
	for _, entry := range *e {
		eventdb.Append(tx, entry)
	}
}

func reportCreated(tx store.DB, links []New) {
	var all events
	for _, n := range links {
		if n.Link.Life != link.Purged { // a recovery's, which only keeps a code taken
			all.add(eventdb.LinkCreated, n.Link)
		}
	}
	all.appendTo(tx)
}

func reportChanges(tx store.DB, changes []Change) {
	var all events
	for i := range changes {
		switch after := &changes[i].After; after.Life {
		case changes[i].Before.Life:
			all.add(eventdb.LinkUpdated, after)
		case link.Kept:
			all.add(eventdb.LinkRestored, after)
		default:
			all.add(eventdb.LinkDeleted, after)
		}
	}
	all.appendTo(tx)
}
