package dashboard

import (
	"context"
	"embed"
	"fmt"
	"hash/fnv"
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/internal/link"
)

//go:embed templates
var templateFiles embed.FS

const htmlType = "text/html; charset=utf-8"

// templates holds each page in each language, together with the shared parts.
// They are parsed on first use, which keeps them out of the time to start.
type templates map[templateKey]func() (*template.Template, error)

type templateKey struct{ language, page string }

func loadTemplates(locales locale.Set, assets *assets) (templates, error) {
	all := templates{}
	err := fs.WalkDir(templateFiles, "templates", func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || strings.HasPrefix(path, "templates/parts/") {
			return err
		}
		name := strings.TrimSuffix(strings.TrimPrefix(path, "templates/"), ".html")
		for _, l := range locales {
			all[templateKey{l.Tag, name}] = sync.OnceValues(func() (*template.Template, error) {
				return template.New(name).Funcs(functions(l, assets)).ParseFS(templateFiles, "templates/parts/*.html", path)
			})
		}
		return nil
	})
	return all, err
}

func (t templates) execute(w io.Writer, l *locale.Locale, name, block string, data any) error {
	parse, ok := t[templateKey{l.Tag, name}]
	if !ok {
		return fmt.Errorf("there is no template %s", name)
	}
	parsed, err := parse()
	if err != nil {
		return err
	}
	return parsed.ExecuteTemplate(w, block, data)
}

// render answers with a whole page.
func (d *Dashboard) render(ctx context.Context, r *request, name string, data page) error {
	f, err := d.fullFrame(ctx, r)
	if err != nil {
		return err
	}
	if f.leaveEmptiedPage(data) {
		return nil
	}
	if err := d.nameMissing(ctx, r); err != nil {
		return err
	}
	data.setFrame(f)
	r.c.SetContentType(htmlType)
	return d.templates.execute(r.c.Response.BodyWriter(), r.Locale, name, "layout", data)
}

// fragment answers with one block of a page's template.
func (d *Dashboard) fragment(r *request, name, block string, data page) error {
	data.setFrame(d.bareFrame(r))
	r.c.SetContentType(htmlType)
	return d.templates.execute(r.c.Response.BodyWriter(), r.Locale, name, block, data)
}

// emptyState stands in for a list that has nothing in it.
type emptyState struct{ Icon, Title, Text string }

func functions(l *locale.Locale, assets *assets) template.FuncMap {
	return template.FuncMap{
		"t": l.T, "n": l.N, "term": l.Term, "country": l.Country,
		"number": l.Number, "short": l.Short, "percent": locale.Percent, "bytes": locale.Bytes,
		"asset": assets.address, "scripts": assets.scripts, "address": address, "id": link.FormatID,
		"icon": icon, "initial": initial, "tint": tint, "bare": bare, "host": link.HostOf,
		"join": strings.Join, "has": slices.Contains[[]string],
		"list":  func(items ...string) []string { return items },
		"empty": func(icon, title, text string) emptyState { return emptyState{icon, title, text} },
	}
}

// icon refers to a symbol of templates/parts/icons.html.
func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`)
}

// initial returns the letter that stands for a name in an avatar.
func initial(name string) string {
	for _, r := range strings.TrimPrefix(name, "www.") {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return string(unicode.ToUpper(r))
		}
	}
	return "#"
}

// tint returns a class that gives the same name the same colour everywhere.
func tint(name string) string {
	const tints = 6
	sum := fnv.New32a()
	_, _ = io.WriteString(sum, name)
	return fmt.Sprint("tint-", sum.Sum32()%tints)
}

// bare returns a web address without its scheme.
func bare(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
}
