package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

func (h sheetRoutes) mountResults(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/campaigns/{id}/reach", h.reach)
	r.Handle(http.MethodGet, "/api/v1/campaigns/{id}/results", h.results, Long)
	r.Handle(http.MethodPost, "/api/v1/campaigns/{id}/follow-ups", h.followUp, Long)
	r.Handle(http.MethodPost, "/api/v1/campaigns/{id}/conversions", h.addOrders, Long)
}

type tallyJSON struct {
	Recipients int64   `json:"recipients"`
	Clicked    int64   `json:"clicked"`
	ClickRate  float64 `json:"click_rate"`
	Clicks     int64   `json:"clicks"`
	Converted  int64   `json:"converted"`
	Unclicked  int64   `json:"converted_without_click"`
	conversion.Totals
}

func tallyOf(t campaigns.Tally) tallyJSON {
	return tallyJSON{t.Recipients, t.Clicked, t.Rate(), t.Clicks, t.Converted, t.ConvertedUnclicked, t.Totals}
}

type reachJSON struct {
	tallyJSON
	OptedOut    int64                    `json:"opted_out"`
	ScannerOnly int64                    `json:"scanner_only"`
	FirstClick  Time                     `json:"first_click"`
	Curve       []reachStepJSON          `json:"curve"`
	Events      []conversion.EventTotals `json:"events,omitempty"`
}

type reachStepJSON struct {
	Hours   int64 `json:"hours"`
	Clicked int64 `json:"clicked"`
}

func reachOf(reach campaigns.Reach) reachJSON {
	out := reachJSON{tallyOf(reach.Tally), reach.OptedOut, reach.ScannerOnly, Time(reach.FirstClick), []reachStepJSON{}, reach.Events}
	for _, step := range reach.Curve {
		out.Curve = append(out.Curve, reachStepJSON(step))
	}
	return out
}

func (h sheetRoutes) reach(ctx context.Context, c *Call) error {
	reach, err := h.service.OfEvent(c.Query("event")).Reach(ctx, c.Actor, c.id("id"))
	return replyWith(c, http.StatusOK, reachOf, reach, err)
}

type campaignResultJSON struct {
	Value string `json:"value"`
	tallyJSON
	OptOut      bool  `json:"opt_out,omitempty"`
	OtherValues int64 `json:"other_values,omitempty"`
}

func campaignResultsOf(results campaigns.Results) map[string][]campaignResultJSON {
	items := make([]campaignResultJSON, len(results.Items))
	for i, item := range results.Items {
		items[i] = campaignResultJSON{item.Value, tallyOf(item.Tally), item.OptOut, item.OtherValues}
	}
	return map[string][]campaignResultJSON{"items": items}
}

func (h sheetRoutes) results(ctx context.Context, c *Call) (err error) {
	service, q := h.service.OfEvent(c.Query("event")), campaigns.ResultsQuery{By: c.Query("by")}
	if q.Limit, err = c.Number("limit", 0, 1, campaigns.MaxValues); err != nil {
		return err
	}
	if format := c.Query("format"); format != "" && format != "json" {
		return c.replyFile(service.ResultsSheet(ctx, c.Actor, c.id("id"), q, sheet.Format(format)))
	}
	results, err := service.Results(ctx, c.Actor, c.id("id"), q)
	return replyWith(c, http.StatusOK, campaignResultsOf, results, err)
}

// originJSON says where a follow-up came from.
type originJSON struct {
	Campaign string            `json:"campaign"`
	Name     string            `json:"name"`
	Who      campaign.Audience `json:"who"`
	Wave     int64             `json:"wave"`
}

func originOf(o *campaign.Origin) *originJSON {
	if o == nil {
		return nil
	}
	return &originJSON{link.FormatID(o.ID), o.Name, o.Who, o.Wave}
}

func (h sheetRoutes) followUp(ctx context.Context, c *Call) error {
	var body map[string]json.RawMessage
	if err := c.Decode(&body); err != nil {
		return err
	}
	fields, err := formOf(body)
	if err != nil {
		return err
	}
	f := campaigns.FollowUp{Who: campaign.Audience(fields.Get("who")), Fields: fields}
	service := h.service.OfEvent(fields.Get("event"))
	fields.Del("who")
	fields.Del("event")
	job, err := service.FollowUp(ctx, c.Actor, c.id("id"), f, c.IdempotencyKey())
	return replyWith(c, http.StatusAccepted, sheetJobOf, job, err)
}

// jsonFields are those that an upload takes as JSON, with the byte that each starts with.
var jsonFields = map[string]byte{"rules": '[', "variants": '[', "tags": '[', "metadata": '{', "preview": '{'}

// formOf writes a JSON object's members as the fields of an upload.
func formOf(body map[string]json.RawMessage) (url.Values, error) {
	fields := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(body)) {
		raw := body[name]
		var text string
		var texts []string
		switch isList := raw[0] == '['; {
		case json.Unmarshal(raw, &text) == nil: // null too
			fields.Set(name, text)
		case isList && json.Unmarshal(raw, &texts) == nil && len(texts) == 0:
			fields.Set(name, "")
		case name == "link" && json.Unmarshal(raw, &texts) == nil:
			fields[name] = texts
		case raw[0] == jsonFields[name]:
			compact, _ := json.Marshal(raw) // it was parsed
			fields.Set(name, string(compact))
		case isList || raw[0] == '{' || name == "link" || name == "message":
			return nil, problem.Field(name, "wrong_type", "must be {type}", "a string")
		default:
			fields.Set(name, string(raw))
		}
	}
	return fields, nil
}
