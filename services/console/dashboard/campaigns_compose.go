package dashboard

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/link"
)

// placeholdersOffered is how many columns get a button beside the message.
const placeholdersOffered = 30

// joinRows turns the upload form's rows, such as rules[0].url, into the fields
// that the API has for them.
func joinRows(fields url.Values) error {
	f := linkForm{Values: maps.Clone(fields), templates: true}
	maps.DeleteFunc(fields, func(name string, _ []string) bool {
		return strings.Contains(name, "].") || strings.HasPrefix(name, "preview.")
	})
	for _, row := range f.rows("link") {
		name, template := strings.TrimSpace(f.Get(row+".name")), f.Get(row+".url")
		if name+template == "" {
			continue
		}
		fields.Add("link", name+"="+template)
		fields.Del(campaign.URL.Param())
		for _, role := range []string{"opt_out", "trap"} {
			if f.Has(row + "." + role) {
				fields.Add(role, name)
			}
		}
	}
	var variants []campaign.Variant
	for _, row := range f.rows("variants") {
		variants = append(variants, campaign.Variant{Name: f.Get(row + ".name"), URL: f.Get(row + ".url"), Weight: int(f.number(row + ".weight"))})
	}
	if len(variants) > 0 {
		fields.Set("variants", jsonText(variants))
	}
	if rules := f.rules(); len(rules) > 0 {
		fields.Set("rules", jsonText(rules))
	}
	if card := f.card(); !card.IsZero() {
		fields.Set("preview", jsonText(card))
	}
	if strings.TrimSpace(fields.Get("message")) == "" {
		fields.Del("sms_rules")
	}
	return f.err
}

// jsonText is for values that are made of text and numbers, and so cannot fail.
func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// Rules are those that the form starts with.
func (*uploadPage) Rules() []link.Rule { return nil }

// Card is the preview card that the form starts with.
func (*uploadPage) Card() link.Preview { return link.Preview{} }

func (*uploadPage) FirstLinkName() string { return campaign.FirstLinkName }

// InChinese says that the mainland's rules are the likelier ones.
func (p *uploadPage) InChinese() bool { return strings.HasPrefix(p.r.Tag, "zh") }

// BlamedOption returns the option of a send that is at fault, which is then said
// at its input, or "".
func (p *previewPage) BlamedOption() string {
	if p.Problem == nil {
		return ""
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(p.Problem.Field, ".", "["), "[")
	if _, shared := link.OptionNamed(name); shared || slices.Contains([]string{"message", "link", "unique", "code_length", "group"}, name) {
		return p.Problem.Field
	}
	return ""
}

// Placeholders returns those that the message can have.
func (p *previewPage) Placeholders() (all []string) {
	for i := range min(p.Layout.Width, placeholdersOffered) {
		if i != p.Layout.Column(campaign.URL) && !slices.Contains(p.Layout.Stale, i) {
			all = append(all, p.Layout.Placeholder(i))
		}
	}
	for _, name := range p.Layout.Send.Names() {
		all = append(all, "{link:"+name+"}")
	}
	if len(p.Layout.Send.Links) == 0 {
		all = append(all, "{link}")
	}
	return all
}

// ColumnName prefers the header, which means the same in the next file.
func (p *previewPage) ColumnName(column int) string {
	return strings.Trim(p.Layout.Placeholder(column), "{}")
}

func (*previewPage) JSON(value any) string { return jsonText(value) }

// Measured words the size of a message.
func (p *previewPage) Measured(size message.Size) string {
	return p.r.T("Length %d", size.Length) + " · " + p.PartCount(size.Parts)
}

func (p *previewPage) PartCount(parts int) string { return p.r.N(int64(parts), "%d part", "%d parts") }

// Glyph shows a character beside its number, since it may be invisible.
func (*previewPage) Glyph(c message.Character) string { return fmt.Sprintf("%c %U", c.Rune, c.Rune) }

// Source says where a character comes from.
func (p *previewPage) Source(c message.Character) string {
	if c.Column == message.InText {
		return p.r.T("in your text")
	}
	return p.r.T("in “%s”, first in row %d", p.Layout.Label(c.Column), c.FirstRow)
}

// Advice words a change that would save parts.
func (p *previewPage) Advice(s message.Saving) string {
	switch s.Kind {
	case message.PlainText:
		return p.r.T("Use plain quotes, dashes and blanks")
	case message.BareLinks:
		return p.r.T("Leave out https://")
	case message.ShortCode:
		return p.r.T("Use codes of %d characters", s.Length)
	case message.BareShortCode:
		return p.r.T("Leave out https:// and use codes of %d characters", s.Length)
	case message.OtherDomain:
		return p.r.T("Use the domain %s", s.Options["domain"])
	case message.NewDomain:
		return p.r.T("Get a domain of at most %d characters", s.Length)
	}
	return p.r.N(int64(s.Length), "Shorten the text by %d character", "Shorten the text by %d characters")
}

// Caution words a warning.
func (p *previewPage) Caution(w message.Warning) string {
	switch w.Code {
	case message.NoSignature:
		return p.r.T("There is no 【signature】. One that your gateway adds is billed, but is not counted here.")
	case message.NoOptOut:
		return p.r.T("A marketing text must end in %s.", message.OptOutPhrase)
	case message.StrayBrackets:
		return p.r.T("【 and 】 may stand only round the signature.")
	case message.LinkUnused:
		return p.r.T("%s is not in the message.", w.Link)
	}
	return p.r.T("Text touches %s, and a phone may take it for part of the link. Put a blank between.", w.Link)
}
