package dashboard

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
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
func (*editorPage) Statuses() []int     { return []int{302, 301, 307, 308} }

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

func (p *editorPage) BlankRule() ruleRow { return p.RuleRow(0, link.Rule{}) }

func (p *editorPage) RuleRow(i int, rule link.Rule) ruleRow {
	name := "rules[" + strconv.Itoa(i) + "]"
	device := func(id string) string { return p.r.Term("device", id) }
	product := func(id string) string { return p.r.Term("product", useragent.DisplayName(id)) }
	return ruleRow{rule, name, []picker{
		{name + ".when.device", p.r.T("Device"), picks(useragent.Devices(), rule.When.Device, device)},
		{name + ".when.os", p.r.T("System"), picks(useragent.Systems(), rule.When.OS, product)},
		{name + ".when.app", p.r.T("App"), picks(useragent.Apps(), rule.When.App, product)},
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
	return d.render(ctx, r, "links/edit", &editorPage{places: places, Settings: link.Settings{URL: r.text("url")}})
}

func (d *Dashboard) createLink(ctx context.Context, r *request) error {
	draft := link.Draft{Code: r.text("code"), Domain: r.text("domain"), Password: r.values.Get("password"), Reuse: r.checked("reuse")}
	var err error
	if draft.GroupID, err = link.ParseGroupID(r.text("group")); err != nil {
		return err
	}
	if draft.Settings, err = readSettings(r.values, link.Settings{}); err != nil {
		return err
	}
	result, err := d.cfg.Links.Create(ctx, r.actor, draft, r.idempotencyKey())
	if err != nil {
		return err
	}
	return r.goTo(linkAddress(home, &result.Link, "group", r.text("listed")), "")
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

func (d *Dashboard) updateLink(ctx context.Context, r *request) error {
	var was link.Settings
	if json.Unmarshal([]byte(r.values.Get("was")), &was) != nil {
		return problem.New(problem.Malformed, "malformed_form", "the form is incomplete; reload the page")
	}
	settings, err := readSettings(r.values, was)
	if err != nil {
		return err
	}
	patch := link.Patch{Fields: changedFields(was, settings), Settings: settings, Password: r.values.Get("password")}
	if patch.Password != "" || r.checked("remove_password") {
		patch.Fields = append(patch.Fields, "password")
	}
	if len(patch.Fields) == 0 {
		return r.done(nil, r.T("Nothing was changed"))
	}
	_, err = d.cfg.Links.Update(ctx, r.actor, r.ref(), patch)
	return r.done(err, r.T("Link saved"))
}
