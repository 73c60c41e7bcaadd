package link

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"

	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of a link. Lengths are in characters.
const (
	MaxTitle     = 2048
	MaxTags      = 50
	MaxTagLength = 100
	MaxRules     = 50
	MaxVariants  = 20
	MaxWeight    = 1_000_000
	MaxPassword  = 256
	MaxCount     = 1_000_000_000_000 // of max_clicks and imported totals
	// MaxTime is the last moment that RFC 3339 can write.
	MaxTime = 253402300799999

	maxConditionValues = 300
)

// Clean checks s and puts it in its stored form. Errors name the field. It may
// change the slices of s in place.
func (p Policy) Clean(s *Settings) error { return p.clean(s, nil) }

// CleanEdit is Clean for the new settings of a stored link. A destination that
// it has already stands, so that the link can still be disabled or renamed
// after its host has been blocked.
func (p Policy) CleanEdit(s *Settings, before Settings) error {
	var stored []string
	_ = before.EachURL(func(_ string, url *string) error {
		stored = append(stored, *url)
		return nil
	})
	return p.clean(s, stored)
}

func (p Policy) clean(s *Settings, stored []string) error {
	if err := s.CheckCounts(); err != nil {
		return err
	}
	if err := cleanClickIDParam(s); err != nil {
		return err
	}
	if len(s.Rules) == 0 {
		s.Rules = nil
	}
	if len(s.Variants) == 0 {
		s.Variants = nil
	}
	err := s.EachURL(func(field string, url *string) error {
		if slices.Contains(stored, *url) {
			return nil
		}
		clean, err := p.CleanURL(field, *url)
		if err != nil {
			return err
		}
		*url = clean
		return nil
	})
	if err != nil {
		return err
	}
	for _, check := range []func(*Settings) error{cleanLabels, cleanOwnData, cleanPreview, checkLimits, cleanRules, checkVariants, checkIDs} {
		if err := check(s); err != nil {
			return err
		}
	}
	return nil
}

// CheckCounts is the part of Clean that limits the lengths of lists.
func (s *Settings) CheckCounts() error {
	tooMany := func(field string, limit int) error {
		return problem.Field(field, "too_many", "a link can have at most {limit} {what}", limit, field)
	}
	switch {
	case len(s.Tags) > MaxTags:
		return tooMany("tags", MaxTags)
	case len(s.Rules) > MaxRules:
		return tooMany("rules", MaxRules)
	case len(s.Variants) > MaxVariants:
		return tooMany("variants", MaxVariants)
	}
	return nil
}

// CheckText returns an error unless text is one line of at most limit characters.
func CheckText(field, text string, limit int) error {
	switch {
	case !utf8.ValidString(text):
		return problem.Field(field, "invalid_text:encoding", "is not valid UTF-8")
	case utf8.RuneCountInString(text) > limit:
		return problem.Field(field, "too_long", "is longer than the limit of {limit} characters", limit)
	case strings.ContainsFunc(text, unicode.IsControl):
		return problem.Field(field, "invalid_text", "contains a control character, such as a tab or a line break")
	}
	return nil
}

// CleanTag returns a tag in its stored form.
func CleanTag(field, tag string) (string, error) {
	if tag = strings.TrimSpace(tag); tag == "" {
		return "", problem.Field(field, "invalid_tag", "a tag must not be empty")
	}
	return tag, CheckText(field, tag, MaxTagLength)
}

func cleanLabels(s *Settings) error {
	var tags []string
	for _, given := range s.Tags {
		tag, err := CleanTag("tags", given)
		if err != nil {
			return err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	s.Tags = tags
	// Titles come from cells and pages, where line breaks are common and harmless.
	s.Title = strings.TrimSpace(lineBreaks.Replace(s.Title))
	return CheckText("title", s.Title, MaxTitle)
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

func checkLimits(s *Settings) error {
	switch s.RedirectStatus {
	case 302:
		s.RedirectStatus = 0
	case 0, 301, 307, 308:
	default:
		return problem.Field("redirect_status", "invalid_option:redirect_status", "must be 301, 302, 307 or 308")
	}
	switch {
	case s.StartsAt < 0 || s.StartsAt > MaxTime:
		return problem.Field("starts_at", "invalid_option:year", "must be between the years 1970 and 9999")
	case s.ExpiresAt < 0 || s.ExpiresAt > MaxTime:
		return problem.Field("expires_at", "invalid_option:year", "must be between the years 1970 and 9999")
	case s.ExpiresAt != 0 && s.ExpiresAt <= s.StartsAt:
		return problem.Field("expires_at", "invalid_option:before_start", "must be later than starts_at")
	case s.MaxClicks < 0 || s.MaxClicks > MaxCount:
		return problem.Field("max_clicks", "invalid_option:up_to", "must be between 1 and {most}", MaxCount)
	}
	return nil
}

func cleanRules(s *Settings) error {
	for i := range s.Rules {
		if err := cleanCondition(fmt.Sprintf("rules[%d].when", i), &s.Rules[i].When); err != nil {
			return err
		}
	}
	return nil
}

func cleanCondition(field string, c *Condition) error {
	given := 0
	for _, list := range []struct {
		name   string
		values *[]string
		clean  func(string) (string, error)
	}{
		{"device", &c.Device, oneOf(useragent.Devices())},
		{"os", &c.OS, oneOf(useragent.Systems())},
		{"app", &c.App, oneOf(useragent.Apps())},
		{"country", &c.Country, cleanCountry},
		{"language", &c.Language, cleanLanguage},
	} {
		if len(*list.values) > maxConditionValues {
			return problem.Field(field+"."+list.name, "too_many:values", "can list at most {limit} values", maxConditionValues)
		}
		var cleaned []string
		for _, value := range *list.values {
			clean, err := list.clean(strings.TrimSpace(value))
			if err != nil {
				return problem.Field(field+"."+list.name, "invalid_option:condition", "{value:.32q} {why}", value, err)
			}
			cleaned = append(cleaned, clean)
		}
		*list.values = cleaned
		given += len(cleaned)
	}
	if given == 0 {
		return problem.Field(field, "invalid_option:no_condition", "needs at least one of device, os, app, country and language")
	}
	return nil
}

func oneOf(known []string) func(string) (string, error) {
	return func(value string) (string, error) {
		if value = strings.ToLower(value); !slices.Contains(known, value) {
			return "", fmt.Errorf("is not one of %s", strings.Join(known, ", "))
		}
		return value, nil
	}
}

func cleanCountry(value string) (string, error) {
	region, err := language.ParseRegion(value)
	// A retired or informal code, such as UK, would never match a visitor.
	if err != nil || len(value) != 2 || !region.IsCountry() || region.Canonicalize() != region || region.ISO3() == "ZZZ" {
		return "", errors.New("is not a two-letter ISO 3166 country code, such as CN or GB")
	}
	return region.String(), nil
}

func cleanLanguage(value string) (string, error) {
	tag, err := language.Raw.Parse(value)
	if err != nil || tag.IsRoot() || len(value) > 35 {
		return "", errors.New("is not a language tag, such as zh or en-GB")
	}
	return tag.String(), nil
}

func checkVariants(s *Settings) error {
	for i, v := range s.Variants {
		if v.Weight < 1 || v.Weight > MaxWeight {
			return problem.Field(fmt.Sprintf("variants[%d].weight", i), "invalid_option:up_to", "must be between 1 and {most}", MaxWeight)
		}
	}
	return nil
}
