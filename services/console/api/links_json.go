package api

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// draftJSON is what a caller may set besides the options.
type draftJSON struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	Group    string `json:"group"`
	Reuse    bool   `json:"reuse"`
	Password string `json:"password"`
}

var (
	draftObject    = objectOf[draftJSON]()
	linkObject     = objectOf[linkJSON]()
	revisionObject = objectOf[revisionJSON]()
)

func decodeDraft(data []byte) (d link.Draft, err error) {
	if len(data) > maxBodyBytes {
		return d, problem.New(problem.TooLarge, "body_too_large", "the link is larger than the limit of {limit} bytes", maxBodyBytes)
	}
	j, settings, err := draftObject.decode(data)
	if err != nil {
		return d, err
	}
	d = link.Draft{Code: j.Code, Domain: j.Domain, Reuse: j.Reuse, Password: j.Password, Settings: settings}
	if d.GroupID, err = link.ParseGroupID(j.Group); err != nil {
		return d, link.UnknownGroup(j.Group)
	}
	return d, nil
}

// readOnlyFields are passed over in a patch, so that a link that was fetched can
// be changed and sent back.
var readOnlyFields = []string{"short_url", "has_password", "state", "uses", "version", "created_at", "updated_at", "clicks", "bot_clicks"}

// decodePatch also returns the code, domain and group, if the body has them.
func decodePatch(data []byte) (p link.Patch, fixed map[string]string, err error) {
	var fields map[string]json.RawMessage
	if err := decodeJSON(data, &fields); err != nil {
		return p, nil, err
	}
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return slices.Contains(readOnlyFields, name) })
	data, _ = json.Marshal(fields) // it was JSON a moment ago
	j, settings, err := draftObject.decode(data)
	if err != nil {
		return p, nil, err
	}
	fixed = map[string]string{"code": j.Code, "domain": j.Domain, "group": j.Group}
	for name := range fixed {
		if fields[name] == nil {
			delete(fixed, name)
		}
		delete(fields, name)
	}
	return link.Patch{Fields: slices.Sorted(maps.Keys(fields)), Settings: settings, Password: j.Password}, fixed, nil
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// linkJSON is what callers see of a link besides the options.
type linkJSON struct {
	ShortURL    string     `json:"short_url"`
	Code        string     `json:"code"`
	Domain      string     `json:"domain"`
	Group       string     `json:"group"`
	State       link.State `json:"state"`
	HasPassword bool       `json:"has_password"`
	Uses        int64      `json:"uses"`
	Version     int64      `json:"version"`
	CreatedAt   Time       `json:"created_at"`
	UpdatedAt   Time       `json:"updated_at"`
	Clicks      int64      `json:"clicks"`
	BotClicks   int64      `json:"bot_clicks"`
}

func linkOf(l link.Link) any {
	return linkObject.encodable(linkJSON{
		ShortURL: l.ShortURL, Code: l.Code, Domain: l.Domain, Group: link.FormatID(l.GroupID), HasPassword: l.HasPassword,
		State: l.State(time.Now().UnixMilli()), Uses: l.Uses, Version: l.Version, CreatedAt: Time(l.CreatedAt), UpdatedAt: Time(l.UpdatedAt),
		Clicks: l.Clicks, BotClicks: l.BotClicks,
	}, &l.Settings)
}

type revisionJSON struct {
	Version     int64       `json:"version"`
	ChangedAt   Time        `json:"changed_at"`
	ChangedBy   *string     `json:"changed_by"`
	Action      link.Action `json:"action"`
	HasPassword bool        `json:"has_password"`
}

func revisionOf(r link.Revision) any {
	return revisionObject.encodable(revisionJSON{r.Version, Time(r.At), orNull(link.FormatID(r.By)), r.Action, r.Before.PasswordHash != ""}, &r.Before)
}
