package api

import (
	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
)

// sendJSON is what a campaign makes of each row beyond one plain link.
type sendJSON struct {
	Links     []campaign.NamedLink `json:"links,omitempty"`
	OptOut    string               `json:"opt_out,omitempty"`
	Trap      string               `json:"trap,omitempty"`
	Variants  []campaign.Variant   `json:"variants,omitempty"`
	Message   string               `json:"message,omitempty"`
	SMSRules  message.Rules        `json:"sms_rules,omitempty"`
	BareLinks bool                 `json:"bare_links,omitempty"`
	BareCode  bool                 `json:"bare_code,omitempty"`
	Unique    string               `json:"unique,omitempty"`
}

func sendOf(s *campaign.Send) sendJSON {
	return sendJSON{s.Links, s.OptOut, s.Trap, s.Variants, s.Message, s.SMSRules, s.BareLinks, s.BareCode, s.Unique}
}

type rowSendJSON struct {
	Links     []rowLinkJSON `json:"links,omitempty"`
	Variant   string        `json:"variant,omitempty"`
	Message   string        `json:"message,omitempty"`
	SMSLength int           `json:"sms_length,omitempty"`
	SMSParts  int           `json:"sms_parts,omitempty"`
	OptedOut  *bool         `json:"opted_out,omitempty"`
}

type rowLinkJSON struct {
	Name     string `json:"name"`
	ShortURL string `json:"short_url"`
	Code     string `json:"code"`
	Clicks   *int64 `json:"clicks,omitempty"`
}

func rowSendOf(row *campaigns.Row) rowSendJSON {
	out := rowSendJSON{Variant: row.Variant, Message: row.Message, SMSLength: row.Size.Length, SMSParts: row.Size.Parts}
	if len(row.Links) == 0 {
		return out
	}
	counted := row.LinkCounts != nil
	for i, name := range row.Send.Names() {
		out.Links = append(out.Links, rowLinkJSON{Name: name, ShortURL: row.ShortURL(i), Code: row.Links[i].Code})
		if counted {
			out.Links[i].Clicks = &row.LinkCounts[i].Clicks
		}
	}
	if counted && row.Send.OptOut != "" {
		out.OptedOut = &row.OptedOut
	}
	return out
}
