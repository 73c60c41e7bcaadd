package campaign

import (
	"net/url"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// erasedMark stands in a template for a cell that is erased.
const erasedMark = "\x00"

// shortestTraced is the length in bytes from which a cell's text is also looked for
// where no template put it. A shorter one would be found there by chance.
const shortestTraced = 5

// Link returns the settings of a row's nth link without the cells that are erased.
// ok is false if that leaves it no destination, as when a cell is part of the host.
//
// The templates say where cells went, which still holds once an earlier erasure
// has blanked the row. The row's own text finds those that an edit put elsewhere.
func (e *Eraser) Link(s link.Settings, row sheet.Row, o *Outcome, n int) (_ link.Settings, ok bool) {
	s, shared := s.Clone(), &e.layout.Send.Shared
	patterns := map[*string]*urlPattern{&s.URL: e.pattern(e.templateOf(o.Variant, n))}
	if shared.FallbackURL != "" {
		patterns[&s.FallbackURL] = e.pattern(shared.FallbackURL)
	}
	for i, rule := range s.Rules {
		if 1 <= rule.ID && rule.ID <= len(shared.Rules) { // they were numbered in that order
			patterns[&s.Rules[i].URL] = e.pattern(shared.Rules[rule.ID-1].URL)
		}
	}
	traces := e.traces(row, patterns)
	if s.Title != shared.Title && (e.erases(e.layout.Column(Title)) || traces.in(s.Title)) {
		s.Title = shared.Title
	}
	s.Tags = slices.DeleteFunc(s.Tags, func(tag string) bool {
		return !slices.Contains(shared.Tags, tag) && (e.erases(e.layout.Column(Tags)) || traces.in(tag))
	})
	// A short id is no trace, so the columns are asked too.
	if e.erases(e.layout.Column(ExternalID)) || traces.in(s.ExternalID) {
		s.ExternalID = ""
	}
	if e.erases(e.layout.Column(Metadata)) || traces.in(s.Metadata) && s.Metadata != shared.Metadata {
		s.Metadata = shared.Metadata
	}
	if e.keepLinks {
		return s, true
	}
	ok = true
	others := e.otherVariants(s.URL, row, o.Variant, n)
	_ = s.EachURL(func(_ string, destination *string) error {
		parts := splitURL(*destination)
		if destination == &s.URL && slices.ContainsFunc(others, func(p *urlPattern) bool { return !p.clear(&parts) }) {
			ok = false
		}
		if pattern := patterns[destination]; pattern != nil && !pattern.clear(&parts) || !traces.clear(&parts) {
			ok = false
		}
		if parts.cut {
			*destination = parts.String()
		}
		return nil
	})
	return s, ok
}

// otherVariants returns the patterns of the variants that a row did not draw, unless
// its link still leads to the one that it did. It may have been sent to a winner.
func (e *Eraser) otherVariants(destination string, row sheet.Row, drawn string, n int) (patterns []*urlPattern) {
	send := &e.layout.Send
	if len(send.Variants) < 2 || n != send.Main() {
		return nil
	}
	if m, err := e.mapper(); err == nil {
		if own, err := m.variantURL(row, drawn); err == nil && traceForm(own) == traceForm(destination) {
			return nil
		}
	}
	for _, v := range send.Variants {
		if v.Name != drawn {
			patterns = append(patterns, e.pattern(e.templateOf(v.Name, n)))
		}
	}
	return patterns
}

// templateOf returns "" for a link that was made from the URL column.
func (e *Eraser) templateOf(variant string, n int) string {
	send := &e.layout.Send
	if i := send.VariantNamed(variant); i >= 0 && send.Variants[i].URL != "" && n == send.Main() {
		return send.Variants[i].URL
	}
	if n < len(send.Links) {
		return send.Links[n].Template
	}
	return e.layout.Template
}

// urlPattern says which parts of a destination were made from erased cells.
type urlPattern struct {
	// marked is the template, with erasedMark for those cells.
	marked urlParts
	// whole is set if the destination itself was such a cell.
	whole bool
	// utm says, for each parameter that the campaign added, whether it has such a cell.
	utm map[string]bool
	// fixed is the text that all rows share, as traceForm gives it.
	fixed string
}

func (e *Eraser) pattern(text string) *urlPattern {
	if p := e.patterns[text]; p != nil {
		return p
	}
	marked := e.mark(text)
	p := &urlPattern{utm: map[string]bool{}, fixed: marked, whole: marked == erasedMark || text == "" && e.erases(e.layout.Column(URL))}
	if !p.whole {
		p.marked = splitURL(e.mark(withScheme(text)))
	}
	for name, value := range e.layout.UTM {
		value = e.mark(value)
		p.utm[name], p.fixed = strings.Contains(value, erasedMark), p.fixed+"\n"+value
	}
	p.fixed = traceForm(p.fixed)
	e.patterns[text] = p
	return p
}

// mark takes a template that cannot be read for one erased cell.
func (e *Eraser) mark(text string) string {
	parsed, err := parseTemplate("template", text, e.layout)
	if err != nil {
		return erasedMark
	}
	var out strings.Builder
	for _, part := range parsed {
		if out.WriteString(part.text); e.erases(part.column) {
			out.WriteString(erasedMark)
		}
	}
	return out.String()
}

func isMarked(text string) bool { return strings.Contains(text, erasedMark) }

// clear reports whether a destination is left.
func (p *urlPattern) clear(u *urlParts) bool {
	if isMarked(p.marked.origin) || p.whole && !strings.Contains(u.origin, "://") {
		return false
	}
	if at := slices.IndexFunc(p.marked.path, isMarked); p.whole {
		u.cutPath(0)
	} else if at >= 0 {
		u.cutPath(p.fixedSegments(u.path, at))
	}
	// A fix may have renamed a parameter, so only those known to be harmless stay.
	doubtful := p.whole || slices.ContainsFunc(p.marked.query, isMarked)
	u.dropParams(func(pair string) bool {
		name := paramName(pair)
		if personal, added := p.utm[name]; added {
			return personal
		}
		return doubtful && (!slices.ContainsFunc(p.marked.query, func(known string) bool { return paramName(known) == name }) ||
			slices.ContainsFunc(p.marked.query, func(known string) bool { return paramName(known) == name && isMarked(known) }))
	})
	u.cutFragment(p.whole || isMarked(p.marked.route), isMarked(p.marked.routeQuery))
	return true
}

// fixedSegments returns how much of a path comes before the erased cell that the
// template has at an index. Where a fix has changed the path's length, that is
// only what still agrees with the template.
func (p *urlPattern) fixedSegments(path []string, at int) int {
	if len(path) == len(p.marked.path) {
		return at
	}
	same := 0
	for same < min(at, len(path)) && traceForm(path[same]) == traceForm(p.marked.path[same]) {
		same++
	}
	return same
}

// traces holds the text of a row's erased cells, as traceForm gives it.
type traces []string

// traces leaves out text that the link has from its templates, or from a cell that stays.
func (e *Eraser) traces(row sheet.Row, patterns map[*string]*urlPattern) (found traces) {
	var fixed string
	for _, p := range patterns {
		fixed += "\n" + p.fixed
	}
	for _, i := range e.keep {
		fixed += "\n" + traceForm(row.Value(i))
	}
	for i := range row.Cells {
		if text := traceForm(row.Text(i)); e.erases(i) && len(text) >= shortestTraced && !strings.Contains(fixed, text) {
			found = append(found, text)
		}
	}
	return found
}

// traceForm is the same for a cell and for its spellings in a URL.
func traceForm(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToLower(strings.TrimSpace(strings.ReplaceAll(text, "+", " ")))
}

func (t traces) in(text string) bool {
	text = traceForm(text)
	return slices.ContainsFunc(t, func(trace string) bool { return strings.Contains(text, trace) })
}

// clear reports whether a destination is left. Of a host it looks only at the
// subdomains, since a cell may well name the site.
func (t traces) clear(u *urlParts) bool {
	_, host, hasHost := strings.Cut(u.origin, "://")
	labels := strings.Split(strings.ToLower(host), ".")
	isTrace := func(label string) bool { return slices.Contains(t, label) }
	if !hasHost && t.in(u.origin) || slices.ContainsFunc(labels[:max(len(labels)-2, 0)], isTrace) {
		return false
	}
	if at := slices.IndexFunc(u.path, t.in); at >= 0 {
		u.cutPath(at)
	}
	u.dropParams(t.in)
	u.cutFragment(t.in(u.route), t.in(u.routeQuery))
	return true
}

// urlParts is a URL in the pieces that an erasure keeps or drops, each as it was written.
type urlParts struct {
	// origin is the scheme and the host, or all of a URL such as tel:123.
	origin      string
	path, query []string
	// The fragment is a route and its query, as single-page sites use it.
	route, routeQuery string
	// cut is set once something has been dropped.
	cut bool
}

func splitURL(text string) (u urlParts) {
	text, fragment, _ := strings.Cut(text, "#")
	u.route, u.routeQuery, _ = strings.Cut(fragment, "?")
	text, query, _ := strings.Cut(text, "?")
	if query != "" {
		u.query = strings.Split(query, "&")
	}
	u.origin = text
	scheme, rest, _ := strings.Cut(text, "://")
	if host, path, ok := strings.Cut(rest, "/"); ok {
		u.origin, u.path = scheme+"://"+host, strings.Split(path, "/")
	}
	return u
}

func paramName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

// cutPath keeps n segments, and the slash after them.
func (u *urlParts) cutPath(n int) {
	if n < len(u.path) {
		u.path, u.cut = append(u.path[:n], ""), true
	}
}

func (u *urlParts) dropParams(drop func(pair string) bool) {
	before := len(u.query)
	u.query = slices.DeleteFunc(u.query, drop)
	u.cut = u.cut || len(u.query) < before
}

func (u *urlParts) cutFragment(route, query bool) {
	if route {
		u.route = ""
	}
	if route || query {
		u.routeQuery, u.cut = "", true
	}
}

func (u *urlParts) String() string {
	after := func(mark, text string) string {
		if text == "" {
			return ""
		}
		return mark + text
	}
	return strings.Join(append([]string{u.origin}, u.path...), "/") + after("?", strings.Join(u.query, "&")) + after("#", u.route+after("?", u.routeQuery))
}
