package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
)

var (
	sendParams = []string{"link", "opt_out", "trap", "variants", "message", "sms_rules", "bare_links", "bare_code", "unique"}
	// unsharedOptions are those of link.Options that Send.Shared does not take.
	unsharedOptions = []string{"url", "disabled", "variants", "external_id"}
	// A name becomes part of a header and of a placeholder.
	validName = regexp.MustCompile(fmt.Sprintf(`^[\pL\pN][\pL\pM\pN_-]{0,%d}$`, MaxName-1))
)

func isSendParam(name string) bool {
	_, isOption := link.OptionNamed(name)
	return slices.Contains(sendParams, name) || isOption && !slices.Contains(unsharedOptions, name)
}

// With returns the layout for a further campaign of the same rows, made at the
// time now. Options that form names differ, and an empty one is taken away. Check
// the result as that of a new file.
func (l Layout) With(form url.Values, now time.Time) (Layout, error) {
	opt, err := ParseOptions(ForCampaign, form)
	if err != nil {
		return l, err
	}
	l.UploadedAt, l.Zone = millis(now), cmp.Or(opt.Zone, l.Zone)
	l.UTM, l.Columns = maps.Clone(l.UTM), maps.Clone(l.Columns)
	delete(l.Columns, ExternalID) // the earlier links have these
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if err := l.change(name, opt); err != nil {
			return l, err
		}
	}
	if l.Send, err = l.Send.with(opt.sendForm, l.Zone, cmp.Or(opt.DateOrder, l.DateOrder)); err != nil {
		return l, err
	}
	if len(l.Send.Links) > 0 && (l.Template != "" || l.Column(URL) >= 0) {
		return l, linksConflict()
	}
	if l.needsURLColumn() && l.Column(URL) < 0 {
		return l, problem.Field(URL.Param(), "no_url_column", "no column holds URLs; choose one, or give a template. The columns are {columns}", l.describeAll())
	}
	_, err = l.checkedMapper()
	return l, err
}

// change takes one of the options that are not kept in Send.
func (l *Layout) change(name string, opt Options) (err error) {
	field := Field(strings.TrimSuffix(name, "_column"))
	switch column := opt.Columns[field]; {
	case name == "link" && strings.TrimSpace(strings.Join(opt.sendForm[name], "")) != "":
		l.Template = opt.Template
		delete(l.Columns, URL)
	case name == "template" && opt.Template != "":
		l.Template, l.Send.Links, l.Send.OptOut, l.Send.Trap = opt.Template, nil, "", ""
		delete(l.Columns, URL)
	case slices.Contains(UTMParams, name):
		if l.UTM == nil {
			l.UTM = map[string]string{}
		}
		l.UTM[name] = opt.UTM[name]
	case name == field.Param() && (column == "" || column == None):
		delete(l.Columns, field)
	case name == field.Param():
		if field == URL {
			l.Template, l.Send.Links, l.Send.OptOut, l.Send.Trap = "", nil, "", ""
		}
		l.Columns[field], err = l.find(name, column)
	case !isSendParam(name) && !slices.Contains([]string{"template", "tz", "date_order"}, name):
		return unknownOption(name)
	}
	return err
}

func linksConflict() error {
	return problem.Field("link", "conflicting_options:links", "takes the place of template and url_column; for a column of URLs, write {example}", "NAME={column}")
}

// with returns s with the options that form names.
func (s Send) with(form url.Values, zone string, order DateOrder) (Send, error) {
	location, err := timezone.Load("tz", zone)
	if err != nil {
		return s, err
	}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if err := s.set(name, form[name], dateReader{zone: location, order: order}); err != nil {
			return s, err
		}
	}
	return s, s.checkLinks()
}

func (s *Send) set(name string, values []string, dates dateReader) (err error) {
	value := strings.TrimSpace(strings.Join(values, "")) // only link has several
	switch name {
	case "link":
		s.Links, err = parseLinks(values)
	case "opt_out":
		s.OptOut = visible(value)
	case "trap":
		s.Trap = visible(value)
	case "variants":
		s.Variants, err = parseVariants(value)
	case "message":
		s.Message = message.Tidy(value)
	case "sms_rules":
		if s.SMSRules = ""; value != "" {
			s.SMSRules, err = message.ParseRules(value)
		}
	case "bare_links":
		s.BareLinks, err = parseSwitch(name, value)
	case "bare_code":
		s.BareCode, err = parseSwitch(name, value)
	case "unique":
		if s.Unique = value; value == None {
			s.Unique = ""
		}
	case "metadata":
		s.Shared.Metadata, err = link.CleanMetadata(value)
	default:
		option, _ := link.OptionNamed(name)
		if option.Copy(&s.Shared, &link.Settings{}); value != "" {
			err = parseShared(name, value, option.Of(&s.Shared), dates)
		}
	}
	return err
}

func parseSwitch(name, value string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(value, "false"))
	if err != nil {
		return false, problem.Field(name, "invalid_option:boolean", "must be true or false")
	}
	return on, nil
}

func parseLinks(values []string) (links []NamedLink, err error) {
	var names []string
	for _, value := range values {
		if value = tidyTemplate(strings.TrimSpace(value)); value == "" {
			continue
		}
		name, template := value, ""
		if at := strings.IndexAny(value, "=＝"); at >= 0 {
			name, template = strings.TrimSpace(value[:at]), strings.TrimSpace(strings.TrimLeft(value[at:], "=＝"))
		}
		if strings.ContainsAny(name, "/{") {
			return nil, problem.Field("link", "invalid_link:unnamed", "{text:.60q} has no name; write it as {example}", value, "offer=https://example.com/o?u={phone}")
		}
		if len(links) == MaxLinks {
			return nil, problem.Field("link", "too_many:links", "a row can have at most {limit} links", MaxLinks)
		}
		if err := checkName("link", name, names); err != nil {
			return nil, err
		}
		links, names = append(links, NamedLink{name, template}), append(names, name)
	}
	return links, nil
}

func checkName(field, name string, earlier []string) error {
	switch {
	case !validName.MatchString(name):
		return problem.Field(field, "invalid_name:send", "{name:.60q} cannot be a name; use up to {limit} letters, digits, _ and -", name, MaxName)
	case slices.ContainsFunc(earlier, func(other string) bool { return strings.EqualFold(other, name) }):
		return problem.Field(field, "invalid_name:twice", "the name {name:q} is given twice", name)
	}
	return nil
}

func parseVariants(text string) ([]Variant, error) {
	var given []struct {
		Name, URL string
		Weight    *int
	}
	if err := readList("variants", text, &given); err != nil {
		return nil, err
	}
	if len(given) > link.MaxVariants {
		return nil, problem.Field("variants", "too_many", "a link can have at most {limit} {what}", link.MaxVariants, "variants")
	}
	var variants []Variant
	var names []string
	weighted := len(given) > 0 && given[0].Weight != nil
	for i, g := range given {
		v := Variant{Name: cmp.Or(strings.TrimSpace(g.Name), string(rune('A'+i))), URL: tidyTemplate(strings.TrimSpace(g.URL)), Weight: 1}
		if g.Weight != nil {
			v.Weight = *g.Weight
		}
		// Beside 50, a missing weight does not mean 1.
		if v.Weight < 1 || v.Weight > link.MaxWeight || weighted != (g.Weight != nil) {
			return nil, problem.Field("variants", "invalid_option:weights", "give each a weight from 1 to {most}, or none of them for equal shares", link.MaxWeight)
		}
		if err := checkName("variants", v.Name, names); err != nil {
			return nil, err
		}
		variants, names = append(variants, v), append(names, v.Name)
	}
	return variants, nil
}

// parseShared reads one of link.Options as a person types it.
func parseShared(name, text string, option any, dates dateReader) (err error) {
	switch option := option.(type) {
	case *string:
		*option = text
	case *link.URL:
		*option = link.URL(tidyTemplate(text))
	case *bool:
		*option, err = parseSwitch(name, text)
	case *link.Time:
		*option, err = parseMoment(name, text, dates)
	case *link.Limit:
		// A caller who writes 0 may mean no limit, or no clicks.
		if err = readCount(name, text, (*int64)(option)); err == nil && *option == 0 {
			return problem.Field(name, "invalid_option:up_to", "must be between 1 and {most}", link.MaxCount)
		}
	case *link.Status:
		if *(*int)(option), err = strconv.Atoi(text); err != nil {
			return problem.Field(name, "invalid_option:number", "must be a number")
		}
	case *[]string:
		if strings.HasPrefix(text, `["`) {
			return readList(name, text, option)
		}
		*option = splitTags(text, tagSeparators)
	case *link.Preview:
		return readPreview(text, option)
	case *[]link.Rule:
		err = readList(name, text, option)
		for i, rule := range *option {
			(*option)[i] = link.Rule{When: rule.When, URL: tidyTemplate(strings.TrimSpace(rule.URL))}
		}
	default:
		panic(fmt.Sprintf("campaign: cannot share an option of the type %T", option))
	}
	return err
}

func parseMoment(name, text string, dates dateReader) (link.Time, error) {
	if _, ambiguous := shownOrder(tidyDate(text)); ambiguous && dates.order == "" {
		return 0, problem.Field(name, "ambiguous_date:option", "{value:.40q} could have the day or the month first; write it as 2027-03-31", text)
	}
	read := dates.start
	if name == "expires_at" {
		read = dates.end
	}
	t, err := read(Field(name), text)
	return link.Time(millis(t)), err
}

// checkLinks sees that the options agree about the links, and spells OptOut as Links does.
func (s *Send) checkLinks() error {
	if s.OptOut != "" {
		i := slices.IndexFunc(s.Links, func(l NamedLink) bool { return strings.EqualFold(l.Name, s.OptOut) })
		if i < 0 {
			return problem.Field("opt_out", "invalid_link:unknown", "there is no link named {name:.60q}", s.OptOut)
		}
		s.OptOut = s.Links[i].Name
	}
	if err := s.checkTrap(); err != nil {
		return err
	}
	if s.IsOptOut(s.Main()) && len(s.Variants)+len(s.Shared.Rules) > 0 {
		return problem.Field("opt_out", "invalid_link:only_opt_out", "rules and variants need a link other than the opt-out")
	}
	for i, l := range s.Links {
		if l.Template == "" && (i != s.Main() || !s.variantsLead()) {
			return problem.Field("link", "invalid_link:empty", "{name:q} has no destination; write it as {example}", l.Name, l.Name+"=https://example.com/o?u={phone}")
		}
	}
	for i, rule := range s.Shared.Rules {
		if rule.URL == "" {
			return problem.Field(fmt.Sprintf("rules[%d].url", i), "missing_url", "a URL is needed")
		}
	}
	return nil
}
