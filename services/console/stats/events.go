package stats

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/eventdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// clickID is made of the row's key, which no move, restore or verdict changes.
func clickID(r *clickdb.Row) string {
	return strconv.FormatInt(r.At, 36) + "-" + strconv.FormatInt(r.GroupID, 36) + "-" + strconv.FormatInt(r.Seq, 36)
}

// Audience is whom events are described for. It reads the primaries, since a
// replica may lack what an event points to.
type Audience struct {
	View           *directory.View
	SeesRecipients bool
}

// Origin ties an event's link to the caller's own records.
type Origin struct {
	CampaignID int64           `json:"campaign,string,omitempty"`
	ExternalID *string         `json:"external_id"`
	Metadata   json.RawMessage `json:"metadata"`
}

// Name returns what the audience may know of a link, which is nil if it is missing.
func (a Audience) Name(groupID int64, l *linkdb.Sent) (LinkName, Origin) {
	if l == nil {
		return LinkName{GroupID: groupID, Purged: true}, Origin{}
	}
	origin := Origin{CampaignID: l.CampaignID}
	if l.CampaignID != 0 && !a.SeesRecipients {
		return LinkName{GroupID: groupID, Hidden: true}, origin
	}
	if l.ShortURL == "" {
		a.View.Name(&l.Link)
	}
	if origin.Metadata = link.RawJSON(l.Metadata); l.ExternalID != "" {
		origin.ExternalID = &l.ExternalID
	}
	return nameOf(l.Link), origin
}

// EventClick is a click as an event gives it.
type EventClick struct {
	Click
	Origin
	// Was is the verdict that a reclassification replaced.
	Was *Verdict `json:"was,omitempty"`
	// Expired means that the log no longer has more than the click's time and verdict.
	Expired bool `json:"expired,omitempty"`

	linkID int64
}

// Verdict says whether a click was a bot's.
type Verdict struct {
	Bot       bool   `json:"bot"`
	BotReason string `json:"bot_reason"`
}

// Clicks returns the click of each of one group's events.
func (a Audience) Clicks(ctx context.Context, shard store.DB, events []eventdb.Pointer) ([]EventClick, error) {
	rows, err := clickdb.OfEvents(ctx, shard, events)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(rows))
	for i := range rows {
		ids[i] = rows[i].LinkID
	}
	links, err := linkdb.WithCampaigns(ctx, shard, events[0].GroupID, ids)
	if err != nil {
		return nil, err
	}
	clicks := make([]EventClick, len(rows))
	for i, e := range events {
		name, origin := a.Name(e.GroupID, links[ids[i]])
		c := EventClick{Click: clickOf(&rows[i], name, time.UTC), Origin: origin, Expired: ids[i] == 0, linkID: ids[i]}
		if c.Expired {
			c.Outcome, c.Visitor, c.Purged = "", "", false
		}
		if name.Hidden {
			c.conceal()
		}
		if e.Type == eventdb.ClickReclassified {
			c.Was = &Verdict{e.Was != "", e.Was}
		}
		clicks[i] = c
	}
	return clicks, nil
}
