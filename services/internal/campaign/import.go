package campaign

import (
	"cmp"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// MaxAliases is the most short links that one imported row may have.
const MaxAliases = 20

// Name is an address that a link had at another shortener.
type Name struct {
	Host string // clean, or empty if the file gives none
	// Foreign is set if the host was the other shortener's own or default
	// domain. It is then used if it is one of ours, and never added.
	Foreign bool
	Code    string // empty to have one generated
}

// Record is one row of a file to import.
type Record struct {
	// Draft has no code, domain or group.
	Draft link.Draft
	// Names has at least one element. The first is the link's own, and gets
	// its click totals; the others are aliases.
	Names []Name
	// Group is empty unless the file is our own export.
	Group GroupRef
}

// GroupRef names a group of the installation that a file was exported from.
type GroupRef struct{ ID, Name string }

// Key returns the group's key in Spec.Groups.
func (g GroupRef) Key() string { return g.ID + ":" + g.Name }

// Record reads a row to import, or returns a *problem.Error.
func (m *Mapper) Record(row sheet.Row) (r Record, err error) {
	if r.Draft, err = m.Draft(row); err != nil {
		return r, err
	}
	if r.Names, err = m.Names(row); err != nil {
		return r, err
	}
	d := &r.Draft
	d.Code, d.Tags, d.Disabled = "", m.importTags(m.text(row, Tags)), m.disabled(row)
	created, err := m.dates.start(Created, m.date(row, Created))
	d.CreatedAt, r.Group = millis(created), m.Group(row)
	err = cmp.Or(err,
		readCount(string(Clicks), m.text(row, Clicks), &d.Clicks),
		readCount(string(BotClicks), m.text(row, BotClicks), &d.BotClicks),
		readPassword(m.text(row, Password), d),
	)
	if m.exported != nil {
		err = cmp.Or(err, m.readOptions(row, d))
	}
	// Checked now, or a later row with the same code would be told that it exists.
	return r, cmp.Or(err, d.CheckPast())
}

// Group returns the group of a row of our own export.
func (m *Mapper) Group(row sheet.Row) GroupRef {
	return GroupRef{ID: m.own(row, "group"), Name: m.own(row, "group_name")}
}

// Names returns every address in a row to import.
func (m *Mapper) Names(row sheet.Row) ([]Name, error) {
	first, err := m.ownName(row)
	if err != nil {
		return nil, err
	}
	var names []Name
	if first.Code != "" {
		names = append(names, first)
	}
	if m.FolderIsApart(row) { // the address that people have is the one with the folder
		names = append(names, Name{first.Host, first.Foreign, m.shortPath(row)})
	}
	for text := range strings.FieldsFuncSeq(row.Value(m.layout.Column(Aliases)), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;|[]"`, r) }) {
		if isBlank(text) {
			continue
		}
		alias, err := parseName(Aliases, text, first)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, alias) {
			names = append(names, alias)
		}
		if len(names) > MaxAliases {
			return nil, problem.Field(string(Aliases), "too_many:aliases", "a row can have at most {limit} short links", MaxAliases)
		}
	}
	if len(names) == 0 {
		names = append(names, first)
	}
	return names, nil
}

// HasOwnName reports whether the first of a row's Names comes from its code or
// short link, and not from its aliases.
func (m *Mapper) HasOwnName(row sheet.Row) bool {
	return m.text(row, Code) != "" || row.Value(m.layout.Column(ShortURL)) != ""
}

// BlameAlias is Blame for an error about one of a row's aliases.
func (m *Mapper) BlameAlias(row sheet.Row, alias string, err error) *problem.Error {
	p := m.blameCell(row, m.layout.Column(Aliases), problem.From(err))
	p.Values["value"] = shortened(alias)
	return p
}

// ownName puts the short link, domain and code columns together. The last two
// are the more exact: a short link may start with a sub-folder.
func (m *Mapper) ownName(row sheet.Row) (name Name, err error) {
	code := m.text(row, Code)
	if short := row.Value(m.layout.Column(ShortURL)); short != "" {
		if name, err = parseName(ShortURL, short, name); err != nil && code == "" {
			return name, err
		}
	}
	switch host := m.text(row, Domain); {
	case m.layout.Column(Domain) < 0:
	case isBlank(host) || strings.EqualFold(host, "default"):
		name.Foreign = true
	default:
		if name.Host, name.Foreign, err = parseHost(Domain, host); err != nil {
			return name, err
		}
	}
	if code == "" {
		return name, nil
	}
	return parseName(Code, code, name)
}

// FolderIsApart reports whether a row's short link has a folder before its code.
// A slash in the code is then the code's own.
func (m *Mapper) FolderIsApart(row sheet.Row) bool {
	own, _ := m.ownName(row)
	return strings.HasSuffix(m.shortPath(row), "/"+own.Code)
}

func (m *Mapper) shortPath(row sheet.Row) string {
	short, _ := parseName(ShortURL, row.Value(m.layout.Column(ShortURL)), Name{}) // a bad one has no code
	return short.Code
}

// parseName reads "https://host/code", "host/code", "/code/" or "code". The
// last two are on the host of base.
func parseName(field Field, text string, base Name) (name Name, err error) {
	if !strings.Contains(text, "/") || !looksLikeURL(text) {
		base.Code = unescaped(strings.Trim(text, "/"))
		return base, nil
	}
	if name.Host, name.Foreign, err = parseHost(field, text); err != nil {
		return name, err
	}
	_, path, _ := strings.Cut(withoutScheme(text), "/")
	if name.Code = strings.Trim(path[:strings.IndexAny(path+"?", "?#")], "/"); name.Code == "" {
		return name, problem.Field(string(field), "invalid_code:root", "has no code; set the domain's root URL instead")
	}
	name.Code = unescaped(name.Code)
	return name, nil
}

// unescaped reads a code as it stands in a URL. No code has a percent sign of its own.
func unescaped(code string) string {
	if plain, err := url.PathUnescape(code); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return code
}

func parseHost(field Field, text string) (host string, foreign bool, err error) {
	text, _, _ = strings.Cut(withoutScheme(text), "/")
	if host, err = link.CleanHost(text); err != nil {
		return "", false, problem.Field(string(field), "invalid_host:cell", "{value:.64q} is not a host name", text)
	}
	within := func(service string) bool { return host == service || strings.HasSuffix(host, "."+service) }
	return host, link.IsAddress(host) || !strings.Contains(host, ".") || slices.ContainsFunc(serviceHosts, within), nil
}

func withoutScheme(text string) string {
	if hasScheme(text) {
		_, text, _ = strings.Cut(text, "://")
	}
	return text
}

// importTags takes a JSON list, or tags joined by bars, or else by commas.
// Shlink joins with bars only, so a comma there is part of a tag.
func (m *Mapper) importTags(text string) (tags []string) {
	switch {
	case strings.HasPrefix(text, "[") && readList("tags", text, &tags) == nil:
		return tags
	case strings.Contains(text, "|"), strings.Contains(text, ",") && m.layout.FromShlink():
		return splitTags(text, "|")
	}
	return splitTags(text, ",")
}

// disabled leaves archived links on: Bitly and Dub go on redirecting those.
func (m *Mapper) disabled(row sheet.Row) bool {
	text := strings.ToLower(m.text(row, Status))
	switch fold(m.layout.Name(m.layout.Column(Status))) {
	case "disabled", "isdisabled", "banned", "是否禁用":
		return isTrue(text) || text == "是"
	case "active", "isactive", "enabled", "isenabled", "是否启用":
		return slices.Contains([]string{"false", "f", "no", "n", "0", "否"}, text)
	}
	return slices.Contains(offStates, strings.TrimPrefix(text, "已"))
}

var offStates = strings.Fields(`disabled deactivated inactive deleted blocked banned paused suspended expired off 停用 禁用 封禁 删除 暂停 关闭 失效 过期`)

func isTrue(text string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "1"}, strings.ToLower(text))
}

var groupedCount = regexp.MustCompile(`^(\d{1,3}(?:[,.' \x{a0}\x{202f}]\d{3})+|\d+)(?:[.,]00?)?$`)

func readCount(field, text string, count *int64) (err error) {
	if *count, err = strconv.ParseInt(text, 10, 64); err == nil && *count >= 0 || isBlank(text) {
		return nil
	}
	if m := groupedCount.FindStringSubmatch(width.Fold.String(text)); m != nil {
		digits := strings.Join(strings.FieldsFunc(m[1], func(r rune) bool { return r < '0' || r > '9' }), "")
		if *count, err = strconv.ParseInt(digits, 10, 64); err == nil {
			return nil
		}
	}
	// A spreadsheet program may have saved it with an exponent.
	if n, err := strconv.ParseFloat(text, 64); err == nil && 0 <= n && n <= link.MaxCount && n == math.Trunc(n) {
		*count = int64(n)
		return nil
	}
	return problem.Field(field, "invalid_number:cell", "{value:.40q} is not a whole number", text)
}
