package shlink

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
)

// The types of condition that Hopline has too.
const (
	byDevice   = "device"
	byLanguage = "language"
	byCountry  = "geolocation-country-code"
)

// systems are the devices of Shlink that are systems here, under the same names.
var systems = []string{"android", "ios", "windows", "macos", "linux", "chromeos"}

var mobile = []string{useragent.Phone, useragent.Tablet}

type ruleJSON struct {
	LongURL    string          `json:"longUrl"`
	Priority   int             `json:"priority"` // its place in the list, which is what counts
	Conditions []conditionJSON `json:"conditions"`
}

type conditionJSON struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue string  `json:"matchValue"`
}

// conditionOf returns what matches a visitor who meets all of the conditions.
func conditionOf(conditions []conditionJSON) (when link.Condition, err error) {
	for _, c := range conditions {
		var list *[]string
		values := []string{c.MatchValue}
		switch {
		case c.Type == byLanguage:
			list = &when.Language
		case c.Type == byCountry:
			list = &when.Country
		case c.Type != byDevice:
			return when, api.Unsupported("redirectRules", "a condition can be of device, language or "+byCountry+", not "+api.Excerpt(c.Type))
		case slices.Contains(systems, c.MatchValue):
			list = &when.OS
		case c.MatchValue == "mobile":
			list, values = &when.Device, mobile
		case c.MatchValue == useragent.Desktop:
			list = &when.Device
		default:
			return when, api.Unsupported("redirectRules", "there is no device "+api.Excerpt(c.MatchValue))
		}
		if *list != nil { // in one list, either value would do
			return when, api.Unsupported("redirectRules", "a rule cannot have two conditions of the type "+c.Type)
		}
		*list = slices.Clone(values)
	}
	return when, nil
}

// rulesOf refuses rules that Shlink cannot express, since a client would save them back without the rest.
func rulesOf(rules []link.Rule) ([]ruleJSON, error) {
	all := make([]ruleJSON, len(rules))
	for i, rule := range rules {
		all[i] = ruleJSON{LongURL: rule.URL, Priority: i + 1}
		add := func(kind string, values []string) {
			for _, value := range values {
				all[i].Conditions = append(all[i].Conditions, conditionJSON{Type: kind, MatchValue: value})
			}
		}
		when := rule.When
		if slices.Equal(slices.Sorted(slices.Values(when.Device)), mobile) {
			when.Device = mobile
			add(byDevice, []string{"mobile"})
		} else {
			add(byDevice, when.Device)
		}
		add(byDevice, when.OS)
		add(byLanguage, when.Language)
		add(byCountry, when.Country)
		if back, err := conditionOf(all[i].Conditions); err != nil || !reflect.DeepEqual(back, when) {
			return nil, api.Unsupported("redirectRules", "this link has rules that Shlink cannot express, so edit them in the dashboard")
		}
	}
	return all, nil
}

func (s server) rules(ctx context.Context, c *api.Call) error {
	l, err := s.Links.Get(ctx, c.Actor, refOf(c))
	if err != nil {
		return err
	}
	rules, err := rulesOf(l.Rules)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"defaultLongUrl": l.URL, "redirectRules": rules})
}

func (s server) setRules(ctx context.Context, c *api.Call) error {
	var body struct {
		Rules []ruleJSON `json:"redirectRules"`
		// DefaultURL is in what a GET gave, which a script may send on whole.
		DefaultURL string `json:"defaultLongUrl"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch := link.Patch{Fields: []string{"rules"}}
	for _, rule := range body.Rules {
		when, err := conditionOf(rule.Conditions)
		if err != nil {
			return err
		}
		patch.Rules = append(patch.Rules, link.Rule{When: when, URL: rule.LongURL})
	}
	// A client that could not show the present rules must not replace them unseen.
	err := s.Links.Edit(ctx, c.Actor, refOf(c), func(present link.Settings) (link.Patch, error) {
		if body.DefaultURL != "" && body.DefaultURL != present.URL {
			return patch, api.Unsupported("defaultLongUrl", "it differs from the link's longUrl, so change that or leave this out")
		}
		_, err := rulesOf(present.Rules)
		return patch, err
	})
	if err != nil {
		return err
	}
	return s.rules(ctx, c)
}
