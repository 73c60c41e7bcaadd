package redirect

import (
	"bytes"
	"context"
	_ "embed"
	"html/template"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
)

//go:embed card.html
var cardSource string

var cardLayout = template.Must(template.New("card").Parse(cardSource))

// wantsCard reports whether the link has a preview card, and an app has come for it.
func (v *visit) wantsCard(l *link.Link) bool {
	return !l.Preview.IsZero() && v.form == nil && v.cfg.Agents.Parse(v.click.UserAgent).BotReason == useragent.ReasonPreview
}

// showCard answers for an active link with its Open Graph tags, and spends no use.
func (v *visit) showCard(ctx context.Context, domain *link.Domain, e *entry, l *link.Link) error {
	destination := v.destination(e, l)
	switch left, err := v.use(ctx, e, l, false); {
	case err != nil:
		return err
	case !left:
		v.closed(domain, l, link.StateUsedUp)
		return nil
	case v.view.Blocks(destination):
		v.withhold(gonePage, click.Blocked)
		return nil
	}
	named := link.Link{Code: e.key.Code}
	domain.Name(&named)
	card := struct {
		link.Preview
		URL, Destination string
		Style            template.CSS
	}{Preview: l.Preview, URL: named.ShortURL, Style: template.CSS(pageStyle)}
	// A person whom we took for a bot can still go on, unless the link guards its destination.
	if l.PasswordHash == "" && l.MaxClicks == 0 {
		card.Destination = destination
	}
	if v.view.Blocks(card.Image) {
		card.Image = ""
	}
	var page bytes.Buffer
	if err := cardLayout.Execute(&page, card); err != nil {
		return err
	}
	v.note(click.Previewed)
	v.write(neutralPage, page.Bytes())
	return nil
}
