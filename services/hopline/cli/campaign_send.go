package cli

import (
	"net/url"

	"github.com/spf13/pflag"
)

// addSendFlags adds the options that say what a campaign makes of each row
// beyond one plain link.
func (o *fileOptions) addSendFlags(flags *pflag.FlagSet) {
	f := o.formFlags
	f["link"] = new(string) // so that explain names the flag
	flags.StringArrayVar(&o.links, "link", nil, "`NAME=URL` of a link for every row, with {column} placeholders; up to 20 times")
	f.add(flags, "opt_out", "`name` of the link by which a recipient opts out")
	f.add(flags, "trap", "`name` of a link that the e-mail hides, so that only scanners open it")
	f.addSwitch(flags, "bare_code", "add each link's code to the sheet")
	f.add(flags, "message", "`text` to finish for every row, with {column}, {link} or {link:NAME}")
	f.add(flags, "sms_rules", "`rules` by which a message's parts are counted: gsm or china (default gsm)")
	f.addSwitch(flags, "bare_links", "leave https:// out of the message")
	f.add(flags, "unique", "`column` in which a row fails if it repeats an earlier one")
	f.add(flags, "variants", "A/B test, as `JSON`: [{\"name\":\"A\",\"url\":\"...\",\"weight\":1},...]")
	f.add(flags, "rules", "targeting rules, as the `JSON` list that a link has")
	f.add(flags, "starts_at", "`date` from which the links work")
	f.add(flags, "expires_at", "`date` until which the links work; a bare day lasts until its end")
	f.add(flags, "max_clicks", "`number` of clicks after which each link stops")
	f.add(flags, "fallback_url", "`URL` for visitors while a link does not work")
	f.addSwitch(flags, "forward_query", "pass a short link's query on to its destination")
	f.add(flags, "click_id_param", "`name` of a query parameter that carries a click id to each destination, for conversions")
	f.add(flags, "redirect_status", "`status` of the redirects: 301, 302, 307 or 308")
	card := &singleValue{} // --preview is taken
	f["preview"] = &card.text
	flags.Var(card, "preview-card", "what chat apps show for the links, as `JSON`: {\"title\":\"...\",\"description\":\"...\",\"image\":\"https://...\"}")
	f.add(flags, "title", "`title` of every link")
	f.add(flags, "metadata", "`JSON` object for every link")
	f.add(flags, "tags", "`tags` of every link, with commas between")
}

func (o *fileOptions) values() url.Values {
	values := o.formFlags.values()
	for _, named := range o.links {
		values.Add("link", named)
	}
	return values
}

// addSwitch adds a flag that means true if it has no value.
func (f formFlags) addSwitch(flags *pflag.FlagSet, name, usage string) {
	value := &switchValue{}
	flags.VarPF(value, flagName(name), "", usage).NoOptDefVal = "true"
	f[name] = &value.text
}

type switchValue struct{ singleValue }

func (v *switchValue) Type() string { return "bool" }
