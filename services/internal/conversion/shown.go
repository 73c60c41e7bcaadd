package conversion

import (
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
)

// Shown is a conversion as callers see it, in the API and in events.
type Shown struct {
	ID         string       `json:"id"`
	Event      string       `json:"event"`
	ExternalID string       `json:"external_id"`
	Money      money.Amount `json:"-"`
	Amount     string       `json:"amount,omitempty"`
	Currency   string       `json:"currency,omitempty"`
	At         time.Time    `json:"at"`
	CreatedAt  time.Time    `json:"created_at"`
	ClickedAt  time.Time    `json:"clicked_at,omitzero"`
	Code       string       `json:"code"`
	Domain     string       `json:"domain"`
	ShortURL   string       `json:"short_url"`
	GroupID    int64        `json:"group,string"`
	Campaign   string       `json:"campaign,omitempty"`
	Variant    int          `json:"variant,omitempty"`
	Deleted    bool         `json:"deleted,omitempty"`
	// Purged means that the link was deleted for good, and cannot be looked up.
	Purged bool `json:"purged,omitempty"`
	// Hidden means that the link is a recipient's, and the reader may not know whose.
	Hidden bool `json:"hidden,omitempty"`
}

// Show takes the conversion's link, with its short URL filled in.
func (c Conversion) Show(l link.Link) Shown {
	s := Shown{
		ID: c.ID, Event: c.Event, ExternalID: c.ExternalID, Money: c.Amount, Amount: c.Amount.Decimal(), Currency: c.Amount.Currency,
		At: time.UnixMilli(c.At).UTC(), CreatedAt: time.UnixMilli(c.CreatedAt).UTC(),
		Code: l.Code, Domain: l.Domain, ShortURL: l.ShortURL, GroupID: c.GroupID, Campaign: link.FormatID(c.Recipient.JobID),
		Variant: c.Variant, Deleted: c.Deleted, Purged: l.Life == link.Purged,
	}
	if c.ClickedAt != 0 {
		s.ClickedAt = time.UnixMilli(c.ClickedAt).UTC()
	}
	return s
}

// HideLink leaves out which link it is.
func (s *Shown) HideLink() { s.Code, s.Domain, s.ShortURL, s.Hidden = "", "", "", true }

// Conceal leaves only what totals are made from.
func (s *Shown) Conceal() {
	s.HideLink()
	s.ExternalID = ""
}
