package fault

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	// uploadRows makes three chunks, of which a creator does two at a time.
	uploadRows = 2100
	// headStart is about how long a campaign takes from its upload to its last chunk.
	headStart     = 500 * time.Millisecond
	campaignsPath = "/api/v1/campaigns"
)

// uploader has a campaign under way whenever faults strike.
type uploader struct {
	*clients
	random  *rand.Rand
	uploads []*Upload
	running sync.WaitGroup
}

func newUploader(c *clients, seed uint64) *uploader {
	u := &uploader{clients: c, random: rand.New(rand.NewPCG(seed, 3))}
	c.t.Cleanup(u.running.Wait)
	return u
}

// begin sends a file, and returns at some point of the work on it.
func (u *uploader) begin() {
	upload := &Upload{File: fmt.Sprint("send-", len(u.uploads), ".csv")}
	for range uploadRows {
		upload.URLs = append(upload.URLs, u.newURL())
	}
	u.uploads = append(u.uploads, upload)
	console := u.random.IntN(len(u.in.Consoles))
	u.running.Go(func() { u.send(u.t.Context(), upload, console) })
	time.Sleep(time.Duration(u.random.Int64N(int64(headStart))))
}

// send tries the consoles in turn.
func (u *uploader) send(ctx context.Context, upload *Upload, console int) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", upload.File) // a buffer takes every write
	fmt.Fprintf(file, "url\n%s\n", strings.Join(upload.URLs, "\n"))
	form.Close()
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < rig.Patience; console++ {
		upload.Status = u.call(console, http.MethodPost, campaignsPath, body.Bytes(), nil,
			rig.Header("Content-Type", form.FormDataContentType()), rig.Header("Idempotency-Key", upload.File))
		if !undecided(upload.Status) {
			return
		}
		time.Sleep(headStart)
	}
}

// finish fails the test on any violation. The installation must be whole.
func (u *uploader) finish() (s Sends) {
	u.running.Wait()
	for _, upload := range u.uploads {
		s.Uploads = append(s.Uploads, *upload)
	}
	rig.Eventually(u.t, func() error {
		s.Campaigns = slices.DeleteFunc(rig.List[Campaign](u.in.API(u.t), campaignsPath), func(c Campaign) bool { return !strings.HasPrefix(c.File, "send-") })
		if i := slices.IndexFunc(s.Campaigns, func(c Campaign) bool { return c.State == "running" }); i >= 0 {
			return fmt.Errorf("the faults are over, yet there is %+v", s.Campaigns[i])
		}
		return nil
	})
	together(u.t, 3, func(t testing.TB, first int) {
		for i := first; i < len(s.Campaigns); i += 3 {
			readCampaign(u.in.API(t).Unchecked(), &s.Campaigns[i])
		}
	})
	wantNone(u.t, CheckSends(s))
	return s
}

func readCampaign(api *rig.Client, c *Campaign) {
	type row struct {
		ShortURLs []string `json:"short_urls"`
	}
	for _, row := range rig.List[row](api, campaignsPath+"/"+c.ID+"/rows?limit=1000") {
		var codes []string
		for _, url := range row.ShortURLs {
			codes = append(codes, path.Base(url))
		}
		c.Codes = append(c.Codes, codes)
	}
	c.Links = map[string]string{}
	for _, l := range rig.List[rig.Link](api, "/api/v1/links?limit=1000&group="+c.Group) {
		c.Links[l.Code] = l.URL
	}
}

// openSome shows that the campaigns' links have their routes too, which commit apart from them.
func (u *uploader) openSome(s Sends) {
	const ofEach = 200
	rig.Concurrently(u.t, len(s.Campaigns), 8, func(i int) error {
		opened := 0
		for code, url := range s.Campaigns[i].Links {
			if err := u.in.Node(opened).CheckRedirect(code, url); err != nil {
				return err
			}
			if opened++; opened == ofEach {
				break
			}
		}
		return nil
	})
}

func lawfulSends() Sends {
	return Sends{
		Uploads:   []Upload{{"a.csv", []string{"ann", "bob"}, 202}},
		Campaigns: []Campaign{{"7", "3", "done", "a.csv", 2, [][]string{{"x"}, {"y"}}, map[string]string{"x": "ann", "y": "bob"}}},
	}
}

func TestTheCheckerFindsWrongCampaigns(t *testing.T) {
	wantCaught(t, CheckSends, lawfulSends, map[string]doctored[Sends]{
		"a refused upload":      {UnexpectedAnswer, func(s *Sends) { s.Uploads[0].Status = 404 }},
		"no campaign":           {LostCampaign, func(s *Sends) { s.Campaigns = nil }},
		"a failed campaign":     {LostCampaign, func(s *Sends) { s.Campaigns[0].State = "failed" }},
		"a retry that counted":  {DoubledCampaign, func(s *Sends) { s.Campaigns = append(s.Campaigns, s.Campaigns[0]) }},
		"a row with no link":    {WrongRow, func(s *Sends) { s.Campaigns[0].Codes[1] = nil }},
		"another row's link":    {WrongRow, func(s *Sends) { slices.Reverse(s.Campaigns[0].Codes) }},
		"a row that came twice": {StrayLink, func(s *Sends) { s.Campaigns[0].Links["z"] = "bob" }},
	})
}
