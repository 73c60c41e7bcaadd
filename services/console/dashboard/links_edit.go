package dashboard

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
)

type editorPage struct {
	frame
	places
	// Link is nil for a new one.
	Link *shownLink
	link.Settings
	// Was holds the settings as the page shows them, so that saving changes only
	// what this person changed, and undoes no edit that another made meanwhile.
	Was string
}

func (*editorPage) UTMParams() []string { return campaign.UTMParams }
func (*frame) Statuses() []int          { return []int{302, 301, 307, 308} }

func (p *editorPage) Clock(ms int64) string { return formatClock(ms, p.r.zone) }

// ruleRow is a rule in the editor. Name starts the names of its fields.
type ruleRow struct {
	link.Rule
	Name    string
	Pickers []picker
}

// picker chooses any number of values from a fixed list.
type picker struct {
	Name, Label string
	Options     []pick
}

type pick struct {
	Value, Label string
	Chosen       bool
}

func (f *frame) BlankRule() ruleRow { return f.RuleRow(0, link.Rule{}) }

func (f *frame) RuleRow(i int, rule link.Rule) ruleRow {
	name := "rules[" + strconv.Itoa(i) + "]"
	return ruleRow{rule, name, []picker{
		{name + ".when.device", f.r.T("Device"), picks(useragent.Devices(), rule.When.Device, f.r.deviceName)},
		{name + ".when.os", f.r.T("System"), picks(useragent.Systems(), rule.When.OS, f.r.productName)},
		{name + ".when.app", f.r.T("App"), picks(useragent.Apps(), rule.When.App, f.r.productName)},
	}}
}

type variantRow struct {
	link.Variant
	Name string
}

func (p *editorPage) BlankVariant() variantRow { return p.VariantRow(0, link.Variant{Weight: 50}) }

func (*editorPage) VariantRow(i int, variant link.Variant) variantRow {
	return variantRow{variant, "variants[" + strconv.Itoa(i) + "]"}
}

func (d *Dashboard) newLinkPage(ctx context.Context, r *request) error {
	if err := r.actor.Require(account.Editor); err != nil {
		return err
	}
	places, err := d.places(ctx, r)
	if err != nil {
		return err
	}
	// The list that leads here passes on what was chosen and typed there.
	putFirst(places.Groups, func(g link.Group) bool { return link.FormatID(g.ID) == r.text("group") })
	putFirst(places.Domains, func(d link.Domain) bool { return d.Host == r.text("domain") })
	return d.render(ctx, r, "links/edit", &editorPage{places: places, Settings: link.Settings{URL: r.pastedURL()}})
}

// putFirst makes an item the one that a select element starts with.
func putFirst[T any](items []T, chosen func(T) bool) {
	if i := slices.IndexFunc(items, chosen); i > 0 {
		item := items[i]
		copy(items[1:], items[:i])
		items[0] = item
	}
}

func (d *Dashboard) editLinkPage(ctx context.Context, r *request) error {
	l, err := d.findLink(ctx, r, r.ref())
	if err != nil {
		return err
	}
	shown := l.Settings
	shown.PasswordHash = ""
	was, err := json.Marshal(shown)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "links/edit", &editorPage{Link: l, Settings: shown, Was: string(was)})
}
