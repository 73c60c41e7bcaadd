package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// shownLink is a link as the templates show it.
type shownLink struct {
	link.Link
	State link.State
	// Group is empty for the default group.
	Group   string
	Created string
	CanEdit bool
	// Sales is set only in the list of links.
	Sales string
}

func (r *request) show(l link.Link, group string) *shownLink {
	f, now := frame{r: r, Actor: r.actor}, time.Now().UnixMilli()
	return &shownLink{Link: l, State: l.State(now), Group: group, Created: f.Ago(l.CreatedAt), CanEdit: f.CanEdit()}
}

// At returns the address of one of the link's pages.
func (l *shownLink) At(path string, pairs ...string) string {
	return linkAddress(path, &l.Link, pairs...)
}

// Name is how changeLinks is told of the link. No host has a slash in it.
func (l *shownLink) Name() string { return l.Domain + "/" + l.Code }

// Label is the short URL as people read it: with no scheme, and no escapes.
func (l *shownLink) Label() string { return l.Authority() + "/" + l.Code }

// Authority is the host of the short URL, with its port.
func (l *shownLink) Authority() string {
	authority, _, _ := strings.Cut(bare(l.ShortURL), "/")
	return authority
}

func (l *shownLink) Deleted() bool { return l.State == link.StateDeleted }

func linkAddress(path string, l *link.Link, pairs ...string) string {
	pairs = append(pairs, "code", l.Code)
	if l.DomainID != link.DefaultDomainID {
		pairs = append(pairs, "domain", l.Domain)
	}
	return address(path, pairs...)
}

func (d *Dashboard) findLink(ctx context.Context, r *request, ref link.Ref) (*shownLink, error) {
	l, group, err := d.cfg.Links.Find(ctx, r.actor, ref)
	if err != nil {
		return nil, err
	}
	return r.show(l, group.Label()), nil
}

// places are where the workspace can put a link, the defaults first.
type places struct {
	Groups  []link.Group
	Domains []link.Domain
}

func (d *Dashboard) places(ctx context.Context, r *request) (places, error) {
	groups, err := d.groups(ctx, r)
	if err != nil {
		return places{}, err
	}
	domains, err := d.cfg.Domains.List(ctx, r.actor)
	return places{groups, slices.DeleteFunc(domains, func(d link.Domain) bool { return !d.UsableBy(r.actor.WorkspaceID) })}, err
}

type linksPage struct {
	frame
	places
	Links  []*shownLink
	Next   string
	States []link.State
	// Made is the link that has just been created, if any.
	Made *shownLink
	// Filtered is set if something other than the recycle bin narrows the list.
	Filtered, Bin bool
}

func (p *linksPage) Empty() bool { return len(p.Links) == 0 }

func (r *request) linkFilter() links.Filter {
	return links.Filter{Group: r.text("group"), Text: r.text("q"), Tag: r.text("tag"), State: r.text("state")}
}

func (d *Dashboard) linksPage(ctx context.Context, r *request) error {
	const rows = 25
	filter := r.linkFilter()
	list, err := d.cfg.Links.List(r.allowPartial(ctx), r.actor, links.Query{Filter: filter, Sort: r.text("sort"), Cursor: r.text("cursor"), Limit: rows})
	if err != nil {
		return err
	}
	page := &linksPage{Next: list.Next, States: link.States(), Bin: filter.State == string(link.StateDeleted)}
	page.Filtered = filter != links.Filter{} && filter != links.Filter{State: string(link.StateDeleted)}
	if page.places, err = d.places(ctx, r); err != nil {
		return err
	}
	groups, err := d.cfg.Links.GroupsOf(ctx, list.Items)
	if err != nil {
		return err
	}
	sales, err := d.cfg.Stats.SalesOf(r.allowPartial(ctx), r.actor, list.Items)
	if err != nil {
		return err
	}
	for _, l := range list.Items {
		name := ""
		if l.GroupID != page.Groups[0].ID && filter.Group == "" {
			name = groups[l.GroupID].Label()
		}
		shown := r.show(l, name)
		shown.Sales = salesNote(r.Locale, new(sales[l.ID]))
		page.Links = append(page.Links, shown)
	}
	if ref := r.ref(); ref.Code != "" {
		if l, err := d.cfg.Links.Get(ctx, r.actor, ref); err == nil { // it may have been deleted since
			page.Made = r.show(l, "")
		}
		r.values.Del("code")
		r.values.Del("domain")
	}
	return d.render(ctx, r, "links/list", page)
}

func (d *Dashboard) exportLinks(ctx context.Context, r *request) error {
	file, err := d.cfg.Campaigns.Export(ctx, r.actor, r.linkFilter(), sheet.Format(r.text("format")))
	if err != nil {
		return err
	}
	return r.download(file.FileName, file.ContentType, file)
}

// linkPage is a page about one link.
type linkPage struct {
	frame
	Link *shownLink
}

func (d *Dashboard) shareDialog(ctx context.Context, r *request) error {
	l, err := d.findLink(ctx, r, r.ref())
	if err != nil {
		return err
	}
	return d.fragment(r, "links/share", "share", &linkPage{Link: l})
}

func (d *Dashboard) qrCode(ctx context.Context, r *request) error {
	size, err := r.number("size")
	if err != nil {
		return err
	}
	options := links.QROptions{Format: cmp.Or(r.text("format"), "png"), Size: int(size), Correction: r.text("correction")}
	image, err := d.cfg.Links.QR(ctx, r.actor, r.ref(), options)
	if err != nil {
		return err
	}
	if r.checked("download") {
		stream.Attach(r.c, r.ref().Code+"."+options.Format, image.ContentType)
	}
	r.c.Data(http.StatusOK, image.ContentType, image.Data)
	return nil
}
