package link

import (
	"fmt"
	"reflect"
	"slices"
)

// Settings is everything about a link that can be edited. Its JSON form is
// stored, so the names never change. It is also the fingerprint of a repeated
// request, so a new field must be left out while it is empty.
type Settings struct {
	URL          string   `json:"url,omitempty"`
	Title        string   `json:"title,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	ForwardQuery bool     `json:"forward_query,omitempty"`
	// ClickIDParam, if set, is the query parameter that carries a click id to the destination.
	ClickIDParam string `json:"click_id_param,omitempty"`
	// RedirectStatus is zero for the default, 302.
	RedirectStatus int       `json:"redirect_status,omitempty"`
	Disabled       bool      `json:"disabled,omitempty"`
	StartsAt       int64     `json:"starts_at,omitempty"`
	ExpiresAt      int64     `json:"expires_at,omitempty"`
	FallbackURL    string    `json:"fallback_url,omitempty"`
	MaxClicks      int64     `json:"max_clicks,omitempty"`
	Rules          []Rule    `json:"rules,omitempty"`
	Variants       []Variant `json:"variants,omitempty"`
	// ExternalID is the caller's own name for the link, unique in its workspace.
	ExternalID string `json:"external_id,omitempty"`
	// Metadata is the text of a JSON object, or empty.
	Metadata string  `json:"metadata,omitempty"`
	Preview  Preview `json:"preview,omitzero"`
	// PasswordHash is empty in a link that came from a creator by RPC; use
	// Link.HasPassword to tell whether there is one.
	PasswordHash string `json:"password_hash,omitempty"`

	// LastRuleID and LastVariantID are the highest ids given out so far. Format 1
	// had no ids, so while one is zero, the ids of its list are the positions.
	LastRuleID    int `json:"last_rule_id,omitempty"`
	LastVariantID int `json:"last_variant_id,omitempty"`
}

// Options is the table of the settings that callers read and write by name. REST,
// RPC, the editor's form, the history, export and import all go by it. The
// password is not in it, because it is never read back.
var Options = []Option{
	{Name: "url", Destination: true, Of: func(s *Settings) any { return (*URL)(&s.URL) }},
	{Name: "title", Of: func(s *Settings) any { return &s.Title }},
	{Name: "tags", Of: func(s *Settings) any { return &s.Tags }},
	{Name: "forward_query", Of: func(s *Settings) any { return &s.ForwardQuery }},
	{Name: "click_id_param", Of: func(s *Settings) any { return &s.ClickIDParam }},
	{Name: "redirect_status", Of: func(s *Settings) any { return (*Status)(&s.RedirectStatus) }},
	{Name: "disabled", Of: func(s *Settings) any { return &s.Disabled }},
	{Name: "starts_at", Of: func(s *Settings) any { return (*Time)(&s.StartsAt) }},
	{Name: "expires_at", Of: func(s *Settings) any { return (*Time)(&s.ExpiresAt) }},
	{Name: "fallback_url", Destination: true, Of: func(s *Settings) any { return (*URL)(&s.FallbackURL) }},
	{Name: "max_clicks", Of: func(s *Settings) any { return (*Limit)(&s.MaxClicks) }},
	{Name: "preview", Of: func(s *Settings) any { return &s.Preview }},
	{Name: "rules", Destination: true, Of: func(s *Settings) any { return &s.Rules }},
	{Name: "variants", Destination: true, Of: func(s *Settings) any { return &s.Variants }},
	{Name: "external_id", Of: func(s *Settings) any { return &s.ExternalID }},
	{Name: "metadata", Object: true, Of: func(s *Settings) any { return &s.Metadata }},
}

// Option is one row of Options.
type Option struct {
	// Name is the same in JSON, link.proto, forms and sheets.
	Name string
	// Destination marks the options that say where visitors go, which a revert
	// brings back.
	Destination bool
	// Object marks a string that holds a JSON object, which REST gives as an object.
	Object bool
	// Of points to the option's field. The pointer's type says how to translate
	// it: *string, *bool, *[]string, *[]Rule, *[]Variant, *Preview, or one of those below.
	Of func(*Settings) any
}

// The kinds of option that a basic type does not tell apart.
type (
	// URL is an address that visitors are sent to, or empty for none.
	URL string
	// Time is in Unix milliseconds, or zero for none.
	Time int64
	// Limit is a positive number, or zero for none.
	Limit int64
	// Status is the HTTP status of a redirect, or zero for 302.
	Status int
)

// OptionNamed returns a row of Options.
func OptionNamed(name string) (Option, bool) {
	i := slices.IndexFunc(Options, func(o Option) bool { return o.Name == name })
	if i < 0 {
		return Option{}, false
	}
	return Options[i], true
}

func (o Option) value(s *Settings) reflect.Value { return reflect.ValueOf(o.Of(s)).Elem() }

// Copy sets the option in to as it is in from.
func (o Option) Copy(to, from *Settings) { o.value(to).Set(o.value(from)) }

// Equal reports whether the option means the same in a and b.
func (o Option) Equal(a, b *Settings) bool {
	if status, ok := o.Of(a).(*Status); ok {
		return status.Code() == o.Of(b).(*Status).Code()
	}
	x, y := o.value(a), o.value(b)
	return x.Kind() == reflect.Slice && x.Len()+y.Len() == 0 || reflect.DeepEqual(x.Interface(), y.Interface())
}

// Changed names the options that differ between a and b.
func Changed(a, b Settings) (names []string) {
	for _, o := range Options {
		if !o.Equal(&a, &b) {
			names = append(names, o.Name)
		}
	}
	return names
}

// Code returns the status that is sent.
func (s Status) Code() int {
	if s == 0 {
		return 302
	}
	return int(s)
}

// Status returns the HTTP status of the link's redirect.
func (s *Settings) Status() int { return Status(s.RedirectStatus).Code() }

// Clone returns a copy whose tags, and the URLs of whose rules and variants,
// can be changed without changing s.
func (s Settings) Clone() Settings {
	s.Tags, s.Rules, s.Variants = slices.Clone(s.Tags), slices.Clone(s.Rules), slices.Clone(s.Variants)
	return s
}

// EachURL calls fn with the name and address of the URL and of every other
// destination that is set, and stops at the first error.
func (s *Settings) EachURL(fn func(field string, url *string) error) error {
	for _, o := range Options {
		if err := o.eachURL(s, fn); err != nil {
			return err
		}
	}
	return nil
}

func (o Option) eachURL(s *Settings, fn func(field string, url *string) error) error {
	switch field := o.Of(s).(type) {
	case *URL:
		if url := (*string)(field); *url != "" || url == &s.URL {
			return fn(o.Name, url)
		}
	case *[]Rule:
		for i := range *field {
			if err := fn(fmt.Sprintf("%s[%d].url", o.Name, i), &(*field)[i].URL); err != nil {
				return err
			}
		}
	case *[]Variant:
		for i := range *field {
			if err := fn(fmt.Sprintf("%s[%d].url", o.Name, i), &(*field)[i].URL); err != nil {
				return err
			}
		}
	}
	return nil
}
