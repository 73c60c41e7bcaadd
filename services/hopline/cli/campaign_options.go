package cli

import (
	"fmt"
	"net/url"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/campaign"
)

// fileOptions are the flags of a command that uploads a sheet.
type fileOptions struct {
	formFlags
	output, key string
	preview     bool
	// links are the values of the one flag that may be repeated.
	links []string
}

func bindFileOptions(flags *pflag.FlagSet, purpose campaign.Purpose, outputUsage string) *fileOptions {
	o := &fileOptions{formFlags: formFlags{}}
	flags.SortFlags = false
	flags.StringVarP(&o.output, "output", "o", "", outputUsage)
	flags.BoolVar(&o.preview, "preview", false, "only show the columns that were found, the first rows, and what the messages would cost")
	o.add(flags, "name", "a name (default the file's)")
	o.add(flags, "group", "`id` of an existing group for the links")
	o.add(flags, "domain", "`host` of the short domain for every link")
	for _, field := range purpose.Fields() {
		o.add(flags, field.Param(), fmt.Sprintf("header, letter or number of the %s `column`, or none", field))
	}
	o.addReadingFlags(flags)
	flags.StringVar(&o.key, "idempotency-key", "", "a `key` under which running this again picks up the same job")
	return o
}

// addReadingFlags adds the options that say how any sheet is read.
func (o *fileOptions) addReadingFlags(flags *pflag.FlagSet) {
	o.add(flags, "sheet", "`name` of the worksheet")
	o.add(flags, "header_row", "`number` of the header's row, or none")
	o.add(flags, "encoding", "`name` of a CSV file's encoding if it is not UTF-8, such as gb18030; also HOPLINE_ENCODING")
	o.add(flags, "delimiter", "a CSV file's `delimiter`: a character, tab or none")
	o.add(flags, "tz", "time `zone` of dates that name none (default the workspace's)")
	o.add(flags, "date_order", "`order` of dates such as 03/04/2027: dmy or mdy")
}

// addCampaignFlags adds the options that a campaign has and an import has not.
func (o *fileOptions) addCampaignFlags(flags *pflag.FlagSet) {
	o.add(flags, "template", "`URL` with {column} placeholders, in place of a URL column")
	for _, name := range campaign.UTMParams {
		o.add(flags, name, "`value` of "+name+", added to every URL")
	}
	o.addSendFlags(flags)
	o.add(flags, "code_strategy", "`strategy` of the new group: snowflake, random, hash or counter")
	o.add(flags, "code_length", "`length` of the new group's codes")
}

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
