package fault

import (
	"maps"
	"net/http"
	"slices"
)

// The breaches of a campaign.
const (
	LostCampaign    Breach = "lost campaign"
	DoubledCampaign Breach = "doubled campaign"
	WrongRow        Breach = "wrong row"
	StrayLink       Breach = "stray link"
)

// Sends is the files that were uploaded, and the campaigns that exist once the faults are over.
type Sends struct {
	Uploads   []Upload
	Campaigns []Campaign
}

// Upload is a file that was sent, under one idempotency key, until an answer was final.
type Upload struct {
	File   string
	URLs   []string // one for each row, and no two alike
	Status int
}

// Campaign is what the API says of one.
type Campaign struct {
	ID, Group, State string
	File             string `json:"file_name"`
	Created          int
	// Codes has those of each row, and Links the URL of each code in the group.
	Codes [][]string        `json:"-"`
	Links map[string]string `json:"-"`
}

// CheckSends returns the violations of this: each upload is one campaign, in which each row has
// one link, to its own URL, and which has no other.
func CheckSends(s Sends) []Violation {
	var c checker
	byFile := map[string][]Campaign{}
	for _, campaign := range s.Campaigns {
		byFile[campaign.File] = append(byFile[campaign.File], campaign)
	}
	for _, upload := range s.Uploads {
		switch found := byFile[upload.File]; {
		case upload.Status != http.StatusAccepted:
			c.report(UnexpectedAnswer, "the upload of %s got %d", upload.File, upload.Status)
		case len(found) == 0:
			c.report(LostCampaign, "%s was accepted, and is not listed", upload.File)
		case len(found) > 1:
			c.report(DoubledCampaign, "%s became %d campaigns", upload.File, len(found))
		default:
			c.checkCampaign(upload, found[0])
		}
	}
	return c.found
}

func (c *checker) checkCampaign(upload Upload, got Campaign) {
	if rows := len(upload.URLs); got.State != "done" || got.Created != rows || len(got.Codes) != rows {
		c.report(LostCampaign, "%s of %d rows is %s, with %d created and %d listed", upload.File, rows, got.State, got.Created, len(got.Codes))
		return
	}
	stray := maps.Clone(got.Links)
	for row, codes := range got.Codes {
		if len(codes) != 1 {
			c.report(WrongRow, "row %d of %s has the links %q", row, upload.File, codes)
			continue
		}
		if url := got.Links[codes[0]]; url != upload.URLs[row] {
			c.report(WrongRow, "row %d of %s has %s, which leads to %q", row, upload.File, codes[0], url)
		}
		delete(stray, codes[0])
	}
	for _, code := range slices.Sorted(maps.Keys(stray)) {
		c.report(StrayLink, "%s to %s is in the group of %s, and in no row", code, stray[code], upload.File)
	}
}
