package dashboard

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

func (d *Dashboard) createLink(ctx context.Context, r *request) (err error) {
	draft := link.Draft{Code: r.text("code"), Domain: r.text("domain"), Password: r.values.Get("password"), Reuse: r.checked("reuse")}
	if draft.GroupID, err = link.ParseGroupID(r.text("group")); err != nil {
		return err
	}
	if draft.Settings, err = readSettings(r.values, link.Settings{}); err != nil {
		return err
	}
	// A program may bring over a link that has ended, but a person has mistyped.
	if draft.ExpiresAt != 0 && draft.ExpiresAt <= time.Now().UnixMilli() {
		return problem.Field("expires_at", "invalid_option:past", "has already passed, so the link would never work")
	}
	result, err := d.cfg.Links.Create(ctx, r.actor, draft, r.idempotencyKey())
	if err != nil {
		return err
	}
	return r.goTo(linkAddress(home, &result.Link, "group", r.text("listed")), "")
}

// typedURL lets the editor show at once which URL it takes out of pasted text.
func typedURL(_ context.Context, r *request) error {
	return r.sendJSON(http.StatusOK, map[string]string{"url": r.pastedURL()})
}

// pastedURL returns text that holds no clear URL as it is. Saving it will say why.
func (r *request) pastedURL() string {
	url, err := link.TypedURL("url", r.text("url"))
	if err != nil {
		return r.text("url")
	}
	return url
}

func (d *Dashboard) updateLink(ctx context.Context, r *request) error {
	var was link.Settings
	if json.Unmarshal([]byte(r.values.Get("was")), &was) != nil {
		return problem.New(problem.Malformed, "malformed_form", "the form is incomplete; reload the page")
	}
	mine, err := readSettings(r.values, was)
	if err != nil {
		return err
	}
	password, remove := r.values.Get("password"), r.checked("remove_password")
	if password != "" && remove {
		return problem.Field("password", "invalid_option:set_and_remove", "give a new password or remove the password, not both")
	}
	fields := link.Changed(was, mine)
	if password != "" || remove {
		fields = append(fields, "password")
	}
	if len(fields) == 0 {
		return r.done(nil, r.T("Nothing was changed"))
	}
	err = d.cfg.Links.Edit(ctx, r.actor, r.ref(), func(now link.Settings) (link.Patch, error) {
		merged, err := r.merge(was, mine, now)
		return link.Patch{Fields: fields, Settings: merged, Password: password}, err
	})
	return r.done(err, r.T("Link saved"))
}

// merge applies to the link as it is now what a person changed between was and mine.
// It refuses to overwrite what somebody else has changed since.
func (r *request) merge(was, mine, now link.Settings) (link.Settings, error) {
	merged := now
	var contested []string
	for _, o := range link.Options {
		switch {
		case o.Equal(&was, &mine), o.Equal(new(mine.WithoutIDs()), new(now.WithoutIDs())):
		case o.Equal(&was, &now):
			o.Copy(&merged, &mine)
		case o.Name == "tags":
			merged.Tags = append(without(now.Tags, without(was.Tags, mine.Tags)), without(mine.Tags, was.Tags)...)
		default:
			contested = append(contested, r.Term("field", o.Name))
		}
	}
	if contested != nil {
		return now, problem.New(problem.PreconditionFailed, "version_conflict:fields",
			"nothing was saved, because somebody else has changed the same since this page was opened: {fields}. Reload it to see their change", strings.Join(contested, ", "))
	}
	if movesNobody(now, merged) {
		return now, problem.Field("url", "invalid_option:behind_variants",
			"nobody would go here, because the A/B test's pages get these visitors. Change those pages, or remove them to end the test")
	}
	return merged, nil
}

var utmParameter = regexp.MustCompile(`[?&]utm_\w+=[^&#]*`)

// movesNobody reports whether an edit changes the destination while it leaves in
// place the variants that stand in for it.
func movesNobody(before, after link.Settings) bool {
	under := func(spell func(string) string) bool {
		return spell(before.URL) != spell(after.URL) &&
			slices.EqualFunc(before.Variants, after.Variants, func(a, b link.Variant) bool { return spell(a.URL) == spell(b.URL) })
	}
	withoutUTM := func(url string) string { return strings.ReplaceAll(utmParameter.ReplaceAllString(url, ""), "?", "&") }
	return len(after.Variants) > 0 && (under(func(url string) string { return url }) || under(withoutUTM))
}
