package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime/multipart"
	"net/url"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

const recipients = 400

// The earlier cities have more recipients, and the later ones keener recipients.
var cities = []string{"London", "Manchester", "Birmingham", "Leeds", "Glasgow", "Bristol", "Cardiff"}

const cityColumn = 2

var sendOptions = [][2]string{
	{"link", "offer=https://shop.example.com/rewards?member={member}"},
	{"link", "shops=https://shop.example.com/shops?near={city}"},
	{"link", "stop=https://shop.example.com/stop?member={member}"},
	{"opt_out", "stop"},
	{"variants", `[{"name": "points", "url": "https://shop.example.com/rewards/points?member={member}"},
		{"name": "voucher", "url": "https://shop.example.com/rewards/voucher?member={member}"}]`},
	{"message", "Your reward is here: {link:offer} Shops in {city}: {link:shops} Stop: {link:stop}"},
	{"bare_links", "true"},
	{"unique", "phone"},
	{"click_id_param", clickIDParam},
}

// send makes a campaign that went out days ago, and a reminder to those who did not click.
func (d *Demo) send(ctx context.Context, now time.Time) error {
	first, err := d.upload(ctx)
	if err != nil {
		return err
	}
	if err := d.answer(ctx, first, 0.24, now.Add(-4*day), now.Add(-day)); err != nil {
		return err
	}
	d.awaitClicks(ctx)
	reminder, err := d.cfg.Campaigns.FollowUp(ctx, d.cfg.Actor, first.ID, campaigns.FollowUp{Who: campaign.NotClicked, Fields: url.Values{
		"name": {"Loyalty reminder (sample)"}, "message": {"Last days for your reward: {link:offer} Stop: {link:stop}"},
		"link": {sendOptions[0][1], sendOptions[2][1]},
	}}, "")
	if err != nil {
		return err
	}
	return d.answer(ctx, reminder, 0.1, now.Add(-day), now)
}

// answer waits for a campaign, and has about a share of its recipients click
// between two times, most of them soon.
func (d *Demo) answer(ctx context.Context, job campaign.Job, share float64, sent, until time.Time) error {
	if _, err := d.cfg.Campaigns.Wait(ctx, job); err != nil {
		return err
	}
	page, err := d.cfg.Campaigns.Rows(ctx, d.cfg.Actor, job.Kind, job.ID, campaigns.RowQuery{}, "", recipients)
	for _, row := range page.Items {
		keenness := 1 + 0.1*float64(slices.Index(cities, row.Cells[cityColumn]))
		if row.Variant == "voucher" {
			keenness *= 1.4
		}
		for i, made := range row.Links {
			chance := share * keenness / float64(1+3*i)
			if row.Send.IsOptOut(i) {
				chance = 0.025
			}
			for ; d.random.Float64() < chance; chance /= 2 {
				delay := time.Duration(d.random.ExpFloat64()*float64(until.Sub(sent))/8) % until.Sub(sent)
				l := link.Link{ID: made.ID, GroupID: job.GroupID, DomainID: made.DomainID, Code: made.Code, Settings: link.Settings{ClickIDParam: clickIDParam}}
				if c := d.click(&l, sent.Add(delay), []string{""}); i == 0 {
					d.mayOrder(c, 0.2)
				}
			}
		}
	}
	return err
}

// upload starts a campaign of made-up recipients, with numbers from the range kept for fiction.
func (d *Demo) upload(ctx context.Context) (campaign.Job, error) {
	rows := []byte("name,phone,city,member\n")
	for i := 1; i <= recipients; i++ {
		rows = fmt.Appendf(rows, "Sample customer %d,+447700900%03d,%s,%d\n", i, i, d.draw(cities), 7000+i)
	}
	contentType, body, err := sendForm(append(rows, "Sample listed twice,+44 7700 900001,London,7001\n"...))
	if err != nil {
		return campaign.Job{}, err
	}
	upload, err := d.cfg.Campaigns.Receive(d.cfg.Actor, contentType, body)
	if err != nil {
		return campaign.Job{}, err
	}
	defer upload.Close()
	return d.cfg.Campaigns.Create(ctx, d.cfg.Actor, upload, "")
}

func sendForm(rows []byte) (contentType string, body *bytes.Buffer, err error) {
	body = &bytes.Buffer{}
	form := multipart.NewWriter(body)
	for _, option := range sendOptions {
		if err := form.WriteField(option[0], option[1]); err != nil {
			return "", nil, err
		}
	}
	file, err := form.CreateFormFile("file", "Loyalty SMS (sample).csv")
	if err != nil {
		return "", nil, err
	}
	_, err = file.Write(rows)
	return form.FormDataContentType(), body, errors.Join(err, form.Close())
}
