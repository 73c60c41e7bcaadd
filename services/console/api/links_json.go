package api

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// settingsJSON is what a caller may set.
type settingsJSON struct {
	URL            string         `json:"url"`
	Title          string         `json:"title"`
	Tags           []string       `json:"tags"`
	ForwardQuery   bool           `json:"forward_query"`
	RedirectStatus *int           `json:"redirect_status"`
	Disabled       bool           `json:"disabled"`
	StartsAt       *string        `json:"starts_at"`
	ExpiresAt      *string        `json:"expires_at"`
	FallbackURL    string         `json:"fallback_url"`
	MaxClicks      *int64         `json:"max_clicks"`
	Password       string         `json:"password"`
	Rules          []link.Rule    `json:"rules"`
	Variants       []link.Variant `json:"variants"`
}

func (j *settingsJSON) settings() (s link.Settings, err error) {
	s = link.Settings{
		URL: j.URL, Title: j.Title, Tags: j.Tags, ForwardQuery: j.ForwardQuery, Disabled: j.Disabled,
		FallbackURL: j.FallbackURL, Rules: j.Rules, Variants: j.Variants,
	}
	if err := s.CheckCounts(); err != nil { // before a batch keeps many such lists
		return s, err
	}
	// Inside, zero means none. A caller who writes it may mean the opposite.
	if j.MaxClicks != nil {
		if s.MaxClicks = *j.MaxClicks; s.MaxClicks == 0 {
			return s, problem.Field("max_clicks", "invalid_option", "must be at least 1, or null for no limit")
		}
	}
	if j.RedirectStatus != nil {
		if s.RedirectStatus = *j.RedirectStatus; s.RedirectStatus < 300 || s.RedirectStatus > 399 {
			s.RedirectStatus = -1 // refused with the others, and safe to send by RPC
		}
	}
	if s.StartsAt, err = ParseTime("starts_at", j.StartsAt); err != nil {
		return s, err
	}
	s.ExpiresAt, err = ParseTime("expires_at", j.ExpiresAt)
	return s, err
}

type draftJSON struct {
	settingsJSON
	Code   string `json:"code"`
	Domain string `json:"domain"`
	Group  string `json:"group"`
	Reuse  bool   `json:"reuse"`
}

// batchJSON is a list of drafts that stops being read once it is too long.
type batchJSON []json.RawMessage

func (b *batchJSON) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('[') {
		return problem.Field("links", "wrong_type", "must be a list")
	}
	for *b = (batchJSON{}); decoder.More(); {
		if len(*b) == link.MaxBatch {
			return link.BatchTooLarge()
		}
		*b = append(*b, nil)
		if err := decoder.Decode(&(*b)[len(*b)-1]); err != nil {
			return err
		}
	}
	return nil
}

func decodeDraft(data []byte) (d link.Draft, err error) {
	if len(data) > maxBodyBytes {
		return d, problem.New(problem.TooLarge, "body_too_large", "the link is larger than the limit of {limit} bytes", maxBodyBytes)
	}
	var j draftJSON
	if err := decodeJSON(data, &j); err != nil {
		return d, err
	}
	d = link.Draft{Code: j.Code, Domain: j.Domain, Reuse: j.Reuse, Password: j.Password}
	if d.GroupID, err = link.ParseGroupID(j.Group); err != nil {
		return d, link.UnknownGroup(j.Group)
	}
	d.Settings, err = j.settings()
	return d, err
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
	var j draftJSON
	data, _ = json.Marshal(fields) // it was JSON a moment ago
	if err := decodeJSON(data, &j); err != nil {
		return p, nil, err
	}
	fixed = map[string]string{"code": j.Code, "domain": j.Domain, "group": j.Group}
	for name := range fixed {
		if fields[name] == nil {
			delete(fixed, name)
		}
		delete(fields, name)
	}
	p = link.Patch{Fields: slices.Sorted(maps.Keys(fields)), Password: j.Password}
	p.Settings, err = j.settings()
	return p, fixed, err
}

// shownJSON is the settings as callers see them.
type shownJSON struct {
	URL            string         `json:"url"`
	Title          string         `json:"title"`
	Tags           []string       `json:"tags"`
	ForwardQuery   bool           `json:"forward_query"`
	RedirectStatus int            `json:"redirect_status"`
	Disabled       bool           `json:"disabled"`
	StartsAt       Time           `json:"starts_at"`
	ExpiresAt      Time           `json:"expires_at"`
	FallbackURL    *string        `json:"fallback_url"`
	MaxClicks      *int64         `json:"max_clicks"`
	HasPassword    bool           `json:"has_password"`
	Rules          []link.Rule    `json:"rules"`
	Variants       []link.Variant `json:"variants"`
}

func shown(s link.Settings, hasPassword bool) shownJSON {
	return shownJSON{
		URL: s.URL, Title: s.Title, Tags: orEmpty(s.Tags), ForwardQuery: s.ForwardQuery, RedirectStatus: s.Status(),
		Disabled: s.Disabled, StartsAt: Time(s.StartsAt), ExpiresAt: Time(s.ExpiresAt), FallbackURL: orNull(s.FallbackURL),
		MaxClicks: orNull(s.MaxClicks), HasPassword: hasPassword, Rules: orEmpty(s.Rules), Variants: orEmpty(s.Variants),
	}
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

type linkJSON struct {
	ShortURL string `json:"short_url"`
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	Group    string `json:"group"`
	shownJSON
	State     link.State `json:"state"`
	Uses      int64      `json:"uses"`
	Version   int64      `json:"version"`
	CreatedAt Time       `json:"created_at"`
	UpdatedAt Time       `json:"updated_at"`
	Clicks    int64      `json:"clicks"`
	BotClicks int64      `json:"bot_clicks"`
}

func linkOf(l link.Link) *linkJSON {
	return &linkJSON{
		ShortURL: l.ShortURL, Code: l.Code, Domain: l.Domain, Group: link.FormatID(l.GroupID), shownJSON: shown(l.Settings, l.HasPassword),
		State: l.State(time.Now().UnixMilli()), Uses: l.Uses, Version: l.Version, CreatedAt: Time(l.CreatedAt), UpdatedAt: Time(l.UpdatedAt),
		Clicks: l.Clicks, BotClicks: l.BotClicks,
	}
}

type revisionJSON struct {
	Version   int64       `json:"version"`
	ChangedAt Time        `json:"changed_at"`
	ChangedBy *string     `json:"changed_by"`
	Action    link.Action `json:"action"`
	shownJSON
}

func revisionOf(r link.Revision) revisionJSON {
	return revisionJSON{r.Version, Time(r.At), orNull(link.FormatID(r.By)), r.Action, shown(r.Before, r.Before.PasswordHash != "")}
}
