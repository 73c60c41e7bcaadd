package api

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// recipientRoutes finds and erases recipients. A person's number or address comes
// in the body, since proxies log URLs.
type recipientRoutes struct{ service *campaigns.Service }

func (h recipientRoutes) mount(r *Router) {
	r.Handle(http.MethodPost, "/api/v1/campaigns/{id}/erase", h.eraseCampaign, Long)
	r.Handle(http.MethodPost, "/api/v1/recipients/search", h.search, Long)
	r.Handle(http.MethodPost, "/api/v1/recipients/download", h.download, Long)
	r.Handle(http.MethodPost, "/api/v1/recipients/erase", h.erase, Long)
	scannerRoutes(h).mount(r)
}

// await returns 200 once the erasures are over, and 202 if that takes too long.
func (h recipientRoutes) await(ctx context.Context, erasures ...campaign.Job) (status int, err error) {
	ctx, cancel := stream.Bound(ctx, jobWait)
	defer cancel()
	if ended, err := h.service.WaitAll(ctx, erasures...); !ended {
		return http.StatusAccepted, err
	}
	return http.StatusOK, nil
}

func (h recipientRoutes) eraseCampaign(ctx context.Context, c *Call) error {
	var body struct {
		Columns []string `json:"keep"`
		Links   bool     `json:"keep_links"`
	}
	data, err := httpserver.ReadBody(c.RequestContext, maxBodyBytes)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) > 0 {
		if err := decodeJSON(data, &body); err != nil {
			return err
		}
	}
	erasure, err := h.service.Erase(ctx, c.Actor, c.id("id"), campaigns.Kept(body))
	if err != nil {
		return err
	}
	status, err := h.await(ctx, erasure)
	if err != nil {
		return err
	}
	job, err := h.service.Get(ctx, c.Actor, campaign.KindCampaign, c.id("id"))
	return replyWith(c, status, sheetJobOf, job, err)
}

type personJSON struct {
	Value string `json:"value"`
}

type personRowJSON struct {
	Campaign     string         `json:"campaign"`
	CampaignName string         `json:"campaign_name"`
	Row          int64          `json:"row"`
	Columns      []string       `json:"columns"`
	Cells        []string       `json:"cells"`
	Message      string         `json:"message,omitempty"`
	Links        []heldLinkJSON `json:"links"`
}

type heldLinkJSON struct {
	Name       string     `json:"name,omitempty"`
	ShortURL   string     `json:"short_url"`
	Code       string     `json:"code"`
	URL        string     `json:"url"`
	State      link.State `json:"state"`
	Clicks     int64      `json:"clicks"`
	FirstClick Time       `json:"first_click"`
	LastClick  Time       `json:"last_click"`
}

func personRowsOf(rows []campaigns.PersonRow) map[string][]personRowJSON {
	items, now := []personRowJSON{}, time.Now().UnixMilli()
	for _, row := range rows {
		item := personRowJSON{link.FormatID(row.Campaign.ID), row.Campaign.Name, row.Number, row.Columns, row.Cells, row.Message, []heldLinkJSON{}}
		for _, l := range row.Held {
			item.Links = append(item.Links, heldLinkJSON{l.Name, l.ShortURL, l.Code, l.URL, l.State(now), l.Clicks, Time(l.FirstClick), Time(l.LastClick)})
		}
		items = append(items, item)
	}
	return map[string][]personRowJSON{"items": items}
}

func (h recipientRoutes) search(ctx context.Context, c *Call) error {
	var body personJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	rows, err := h.service.FindPerson(ctx, c.Actor, body.Value)
	return replyWith(c, http.StatusOK, personRowsOf, rows, err)
}

func (h recipientRoutes) download(ctx context.Context, c *Call) error {
	var body struct {
		personJSON
		Format sheet.Format `json:"format"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.replyFile(h.service.PersonFile(ctx, c.Actor, body.Value, body.Format))
}

func (h recipientRoutes) erase(ctx context.Context, c *Call) error {
	var body personJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	rows, erasures, err := h.service.ErasePerson(ctx, c.Actor, body.Value)
	if err != nil {
		return err
	}
	status, err := h.await(ctx, erasures...)
	if err != nil {
		return err
	}
	return c.Reply(status, map[string]int{"erased": rows})
}
