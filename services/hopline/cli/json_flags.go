package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/link"
)

// errNotUTF8 refuses text whose bad bytes JSON would replace without a word.
var errNotUTF8 = errors.New("the arguments are not UTF-8: check the terminal's encoding")

// valueKind says what a flag's text is in JSON.
type valueKind uint8

const (
	asText valueKind = iota
	asNumber
	asSwitch
	asList
	asJSON
)

// jsonFlags are flags that become the members of a request's body.
type jsonFlags struct {
	flags  *pflag.FlagSet
	fields []jsonFlag
	// standing also takes values from the environment and the settings file. Where
	// the flags change something that exists, or share names with the server's, it is off.
	standing bool
}

type jsonFlag struct {
	member, name string
	kind         valueKind
}

func newJSONFlags(flags *pflag.FlagSet) *jsonFlags {
	flags.SortFlags = false
	return &jsonFlags{flags: flags}
}

func (f *jsonFlags) add(member string, kind valueKind, usage string) {
	f.addAs(flagName(member), member, kind, usage)
}

func (f *jsonFlags) addAs(name, member string, kind valueKind, usage string) {
	switch f.fields = append(f.fields, jsonFlag{member, name, kind}); kind {
	case asSwitch:
		f.flags.Bool(name, false, usage)
	case asList:
		f.flags.Var(&server.List{}, name, usage)
	default:
		f.flags.String(name, "", usage)
	}
}

// optionUsages describe link.Options. One that is missing here still gets its flag.
var optionUsages = map[string]string{
	"title": "a title", "tags": "tags, separated by commas", "disabled": "stop the link from working",
	"forward_query":   "pass the short link's query on to the destination",
	"redirect_status": "`status` of the redirect: 301, 302, 307 or 308",
	"starts_at":       "RFC 3339 `time` from which the link works",
	"expires_at":      "RFC 3339 `time` at which the link stops working",
	"fallback_url":    "`URL` for visitors once the link does not work",
	"max_clicks":      "`number` of clicks after which the link stops",
	"rules":           "targeting rules, as the `JSON` list that the API takes",
	"variants":        "A/B test, as `JSON`: [{\"url\":\"...\",\"weight\":1},...]",
	"external_id":     "your own `id` for the link, unique in the workspace",
	"metadata":        "any `JSON` object of up to 4 KB",
	"click_id_param":  "`name` of the query parameter that carries each click's id to the destination",
	"preview":         "what link previews show, as `JSON`: {\"title\":...,\"description\":...,\"image\":...}",
}

// addLinkOptions adds the password and all of link.Options but the URL.
func (f *jsonFlags) addLinkOptions() {
	for _, o := range link.Options {
		if o.Name != "url" {
			f.add(o.Name, kindOfOption(o), cmp.Or(optionUsages[o.Name], "the link's "+o.Name))
		}
	}
	f.add("password", asText, "a `password` that visitors must give")
}

func kindOfOption(o link.Option) valueKind {
	switch o.Of(&link.Settings{}).(type) {
	case *string, *link.URL, *link.Time:
		if !o.Object {
			return asText
		}
	case *bool:
		return asSwitch
	case *link.Limit, *link.Status:
		return asNumber
	case *[]string:
		return asList
	}
	return asJSON
}

// body returns the members whose flags were given. An empty flag gives null.
func (f *jsonFlags) body() (map[string]any, error) {
	typed := map[string]bool{}
	f.flags.Visit(func(flag *pflag.Flag) {
		_, standing := flag.Annotations[fromEnvironment]
		typed[flag.Name] = !standing
	})
	body := map[string]any{}
	for _, field := range f.fields {
		flag := f.flags.Lookup(field.name)
		if !flag.Changed || !f.standing && !typed[field.name] {
			continue
		}
		value, err := jsonValue(field.kind, flag.Value)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", field.name, err)
		}
		body[field.member] = value
	}
	return body, nil
}

func jsonValue(kind valueKind, value pflag.Value) (any, error) {
	switch text := value.String(); {
	case !utf8.ValidString(text):
		return nil, errNotUTF8
	case text == "":
		return json.RawMessage("null"), nil
	case kind == asSwitch:
		return text == "true", nil
	case kind == asList:
		return value, nil
	case kind == asNumber:
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a whole number", text)
		}
		return n, nil
	case kind == asJSON:
		var raw json.RawMessage
		if err := json.Unmarshal([]byte(text), &raw); err != nil {
			return nil, fmt.Errorf("is not JSON; put it in single quotes: %w", err)
		}
		return raw, nil
	default:
		return text, nil
	}
}

// explain rewords an error that starts with a member's name to name its flag.
func (f *jsonFlags) explain(err error) error {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		for _, field := range f.fields {
			if reason, ok := strings.CutPrefix(refusal.Detail, field.member+": "); ok {
				return fmt.Errorf("--%s: %s", field.name, reason)
			}
		}
	}
	return err
}

// create posts the flags, with an argument as one more member.
func (f *jsonFlags) create(ctx context.Context, client *jobClient, path, member, argument string, out any) error {
	body, err := f.body()
	if err != nil {
		return err
	}
	if body[member] = argument; !utf8.ValidString(argument) {
		return errNotUTF8
	}
	return f.explain(client.postJSON(ctx, path, "", body, out))
}

// patch sends the flags as a change.
func (f *jsonFlags) patch(ctx context.Context, client *jobClient, path string, out any) error {
	body, err := f.body()
	if err != nil {
		return err
	}
	if len(body) == 0 {
		return errors.New("nothing to change: give a flag; see --help")
	}
	return f.explain(client.call(ctx, http.MethodPatch, path, body, out))
}
