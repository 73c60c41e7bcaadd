package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// serviceHosts belong to hosted shorteners, so they cannot come along.
var serviceHosts = strings.Fields(`bit.ly bitly.com bitly.is j.mp rebrand.ly rb.gy short.gy kutt.it tinyurl.com t.ly
	dub.sh dub.link git.new chatg.pt spti.fi cal.link amzn.id ggl.link fig.page
	amzn.to ow.ly buff.ly cutt.ly is.gd v.gd tiny.cc tiny.one shorturl.at short.io goo.gl t.co lnkd.in s.id reurl.cc
	t.cn url.cn dwz.cn suo.im suo.nz mrw.so sourl.cn c1n.cn 3.cn tb.cn`)

// limitHeaders name columns that restrict a link. An import reads them only in our own export.
var limitHeaders = strings.Fields(`maxvisits maxclicks clickslimit clicklimit validsince startsat hasredirectrules secretkey 访问次数限制 访问上限 生效时间`)

// hasHeaders reports whether the file has columns with all of the folded names.
func (l *Layout) hasHeaders(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(l.Header, func(header string) bool { return fold(header) == name })
	})
}

// FromShlink reports whether the file is Shlink's export. Its links forward the
// query, and it has the folder that Shlink was installed in before each code.
func (l *Layout) FromShlink() bool {
	return l.hasHeaders("shortcode", "longurl", "visits") || l.hasHeaders("shortcode", "longurl", "shorturl", "createdat")
}

func (l *Layout) fromShortIO() bool {
	return l.hasHeaders("shorturl", "originalurl", "path") || l.hasHeaders("shorturl", "originalurl", "originalpath")
}

// IgnoresCase reports whether the file comes from Dub, whose codes do.
func (l *Layout) IgnoresCase() bool {
	return fold(l.Name(l.Column(ShortURL))) == "shortlink" && fold(l.Name(l.Column(URL))) == "destinationurl"
}

// Unprotected returns the refusal of a file whose links may have had a password,
// an expiry or a limit that an import cannot give them, and else nil.
func (l *Layout) Unprotected() *problem.Error {
	const field = "allow_unprotected"
	source := ""
	switch {
	case l.exportedColumns() != nil:
		return nil
	case l.hasHeaders("shortlink", "destinationurl"):
		source = "Dub"
	case l.fromShortIO():
		source = "Short.io"
	case l.FromShlink():
		return problem.Field(field, "may_be_unprotected:shlink",
			"Shlink's export has no start dates, expiry, visit limits or redirect rules, so links that had them would arrive open to everybody; confirm that to import the file")
	}
	if source != "" {
		return problem.Field(field, "may_be_unprotected",
			"an export of {source} may lack passwords, expiry and targeting, so links that had them would arrive open to everybody; confirm that to import the file", source)
	}
	if i := slices.IndexFunc(l.Header, func(header string) bool { return slices.Contains(limitHeaders, fold(header)) }); i >= 0 {
		return problem.Field(field, "may_be_unprotected:column",
			"the column {column:.40q} is not imported, so links that it limits would arrive open to everybody; confirm that to import the file", l.Name(i))
	}
	return nil
}

// BasePath finds the folders that all codes of a file start with.
type BasePath struct {
	// Path is empty, or ends with a slash.
	Path    string
	started bool
}

// Add narrows Path to what a further code shares.
func (b *BasePath) Add(code string) {
	if !b.started {
		b.Path, b.started = code[:strings.LastIndexByte(code, '/')+1], true
	}
	for !strings.HasPrefix(code, b.Path) {
		b.Path = b.Path[:strings.LastIndexByte(b.Path[:len(b.Path)-1], '/')+1]
	}
}
