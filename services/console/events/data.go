package events

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/eventdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// load returns an Event with its data for each pointer. They have one group and type.
func load(ctx context.Context, to stats.Audience, db store.DB, pointers []eventdb.Pointer) ([]Event, error) {
	events := make([]Event, len(pointers))
	switch t := pointers[0].Type; t {
	case eventdb.LinkClicked, eventdb.ClickReclassified:
		clicks, err := to.Clicks(ctx, db, pointers)
		for i := range clicks {
			events[i] = Event{Data: &clicks[i], shortURL: clicks[i].ShortURL}
		}
		return events, err
	case eventdb.LinkCreated, eventdb.LinkUpdated, eventdb.LinkDeleted, eventdb.LinkRestored:
		return events, loadLinks(ctx, to, db, pointers, events)
	case eventdb.ConversionCreated, eventdb.ConversionDeleted:
		return events, loadConversions(ctx, to, db, pointers, events)
	case eventdb.CampaignFinished:
		return events, loadCampaigns(ctx, db, pointers, events)
	case eventdb.GroupDeleted:
		for i, p := range pointers {
			events[i].Data = map[string]string{"group": link.FormatID(p.GroupID)}
		}
		return events, nil
	default:
		return nil, fmt.Errorf("events of type %d are unknown to this version", t)
	}
}

// linkData leaves out rules and variants, so that no event is too large to deliver.
type linkData struct {
	stats.LinkName
	stats.Origin
	Version  int64    `json:"version"`
	URL      string   `json:"url,omitempty"`
	Title    string   `json:"title,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
}

func linksOf(ctx context.Context, db store.DB, pointers []eventdb.Pointer) (map[int64]*linkdb.Sent, error) {
	ids := make([]int64, len(pointers))
	for i, p := range pointers {
		ids[i] = p.ID
	}
	return linkdb.WithCampaigns(ctx, db, pointers[0].GroupID, ids)
}

// loadLinks gives each link as it was in the event's version. Where the history has
// been erased, it gives what is left today.
func loadLinks(ctx context.Context, to stats.Audience, db store.DB, pointers []eventdb.Pointer, events []Event) error {
	links, err := linksOf(ctx, db, pointers)
	if err != nil {
		return err
	}
	var replaced []linkdb.Version
	for _, p := range pointers {
		if l := links[p.ID]; l != nil && l.Version != p.At && l.Life != link.Purged {
			replaced = append(replaced, linkdb.Version{LinkID: p.ID, Number: p.At})
		}
	}
	earlier, err := linkdb.EarlierSettings(ctx, db, pointers[0].GroupID, replaced)
	if err != nil {
		return err
	}
	for i, p := range pointers {
		l := links[p.ID]
		if settings, ok := earlier[linkdb.Version{LinkID: p.ID, Number: p.At}]; ok {
			l = new(*l)
			l.Settings = settings
		}
		data := linkData{Version: p.At}
		if data.LinkName, data.Origin = to.Name(p.GroupID, l); l != nil && !data.Hidden {
			data.URL, data.Title, data.Tags, data.Disabled = l.URL, l.Title, l.Tags, l.Disabled
		}
		events[i] = Event{Data: data, shortURL: data.ShortURL}
	}
	return nil
}

// conversionData has the link's own ids apart, since a conversion has an external id too.
type conversionData struct {
	conversion.Shown
	Link stats.Origin `json:"link"`
}

// loadConversions gives each amount as it was then, since a part refund changes it.
func loadConversions(ctx context.Context, to stats.Audience, db store.DB, pointers []eventdb.Pointer, events []Event) error {
	links, err := linksOf(ctx, db, pointers)
	if err != nil {
		return err
	}
	ids := make([]string, len(pointers))
	for i, p := range pointers {
		ids[i] = p.Note
	}
	stored, err := conversiondb.ByID(ctx, db, pointers[0].GroupID, ids...)
	if err != nil {
		return err
	}
	for i, p := range pointers {
		c, found := stored[p.Note]
		if !found {
			c.At, c.CreatedAt = p.WrittenAt, p.WrittenAt
		}
		c.ID, c.GroupID, c.Amount, c.Deleted = p.Note, p.GroupID, money.Amount{Currency: p.Was, Minor: p.Flags}, p.Type == eventdb.ConversionDeleted
		l := cmp.Or(links[p.ID], new(linkdb.Sent))
		name, origin := to.Name(p.GroupID, l)
		data := conversionData{c.Show(l.Link), origin}
		if name.Hidden {
			data.Conceal()
		}
		events[i] = Event{Data: data, shortURL: data.ShortURL}
	}
	return nil
}

type campaignData struct {
	ID      int64  `json:"id,string"`
	GroupID int64  `json:"group,string"`
	State   string `json:"state"`
	Name    string `json:"name"`
	Rows    int64  `json:"rows"`
	Created int64  `json:"created"`
	Failed  int64  `json:"failed"`
	Deleted bool   `json:"deleted,omitempty"`
}

func loadCampaigns(ctx context.Context, db store.DB, pointers []eventdb.Pointer, events []Event) error {
	for i, p := range pointers {
		j, found, err := campaigndb.Get(ctx, db, p.GroupID, p.ID)
		if err != nil {
			return err
		}
		events[i].Data = campaignData{p.ID, p.GroupID, p.Note, j.Name, j.Total, j.Done, j.Failed, !found}
	}
	return nil
}
