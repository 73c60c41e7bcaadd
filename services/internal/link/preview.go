package link

import (
	"cmp"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of a Preview, in characters.
const (
	MaxPreviewTitle       = 200
	MaxPreviewDescription = 1000
	MaxPreviewImage       = 2048
)

// Preview is the card that chat and social apps show for a link. Its JSON form is
// stored.
type Preview struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	// Image is a URL, which the app fetches and Hopline never does.
	Image string `json:"image"`
}

// IsZero reports whether the link has no card.
func (p Preview) IsZero() bool { return p == Preview{} }

// Clean checks p and puts it in its stored form.
func (p *Preview) Clean() (err error) {
	if p.IsZero() {
		return nil
	}
	p.Title, p.Description = strings.TrimSpace(lineBreaks.Replace(p.Title)), strings.TrimSpace(lineBreaks.Replace(p.Description))
	p.Image = strings.TrimSpace(p.Image)
	err = cmp.Or(CheckText("preview.title", p.Title, MaxPreviewTitle), CheckText("preview.description", p.Description, MaxPreviewDescription),
		CheckText("preview.image", p.Image, MaxPreviewImage))
	if err != nil || p.Image == "" {
		return err
	}
	if scheme, _, _ := strings.Cut(strings.ToLower(p.Image), "://"); scheme != "http" && scheme != "https" {
		return problem.Field("preview.image", "invalid_url:image", "must be the address of an image, starting with https:// or http://")
	}
	p.Image, err = Policy{}.CleanURL("preview.image", p.Image)
	return err
}

func cleanPreview(s *Settings) error { return s.Preview.Clean() }
