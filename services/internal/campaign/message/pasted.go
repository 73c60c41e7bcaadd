package message

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/hopline/hopline/services/internal/campaign/placeholder"
	"github.com/hopline/hopline/services/internal/link"
)

const maxNameLength = 20

var (
	// pastedURL ends at a blank or at Chinese, but takes placeholders and accented letters.
	pastedURL = regexp.MustCompile(`(?i)(?:https?://|www\.|(?:[a-z\d-]+\.)+[a-z]{2,}/)(?:\{\{[^{}]*\}\}|\{[^{}]*\}|[!#-;=?-z|~\p{Latin}])+`)
	firstWord = regexp.MustCompile(`[a-z][a-z\d]*`)
	optOutURL = regexp.MustCompile(`(?i)unsub|opt[-_]?out|/stop\b|tuiding`)
)

// Pasted is a plain URL in a message, with the name that it could have as a link.
type Pasted struct {
	Name, URL string
	// OptOut says that it looks like the page for unsubscribing.
	OptOut bool
}

// NameURLs returns the message with {link:NAME} for each of its plain URLs, up to
// most different ones. No name is one of taken. It leaves those that skip accepts,
// and those whose end it cannot tell from the words that follow.
func NameURLs(text string, taken []string, most int, skip func(url string) bool) (string, []Pasted) {
	var out strings.Builder
	var found []Pasted
	taken, end := slices.Clone(taken), 0
	for _, at := range pastedURL.FindAllStringIndex(text, -1) {
		written := link.TrimPunctuation(text[at[0]:at[1]])
		url := link.WithScheme(written)
		if !standsAlone(text[:at[0]], text[at[0]:at[1]], text[at[1]:]) || !isDestination(written) || skip(url) {
			continue
		}
		i := slices.IndexFunc(found, func(p Pasted) bool { return p.URL == url })
		if i < 0 && len(found) >= most {
			continue
		}
		if i < 0 {
			p := Pasted{Name: freeName(nameFor(url), taken), URL: url, OptOut: optOutURL.MatchString(url)}
			i, found, taken = len(found), append(found, p), append(taken, p.Name)
		}
		out.WriteString(text[end:at[0]] + "{link:" + found[i].Name + "}")
		end = at[0] + len(written)
	}
	return out.String() + text[end:], found
}

// standsAlone is false for a part of an address or of a placeholder, and for a URL
// that may go on in another script.
func standsAlone(before, url, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	if unicode.IsLetter(next) && strings.ContainsAny(url[len(url)-1:], "/=?#-_&+") {
		return false
	}
	return !strings.HasSuffix(before, "@") && strings.Count(before, "{") == strings.Count(before, "}")
}

// isDestination is false for words such as "Mon.Tue/Wed", and for a short link that
// is spelt out round {code}.
func isDestination(written string) bool {
	if !strings.Contains(written, "://") {
		host, _, _ := strings.Cut(strings.ToLower(written), "/")
		if _, listed := publicsuffix.PublicSuffix(host); !listed && !strings.HasPrefix(host, "www.") && !strings.HasSuffix(host, ".example") {
			return false
		}
	}
	return len(ColumnNames(written)) == len(placeholder.Names(written))
}

// nameFor takes the first word of the path's last piece, or else of the host.
func nameFor(url string) string {
	if optOutURL.MatchString(url) {
		return "optout"
	}
	url = strings.ToLower(placeholder.Unescaped(placeholder.Blank(url)))
	url = url[:strings.IndexAny(url+"?", "?#")]
	pieces := strings.Split(strings.TrimPrefix(withoutScheme(url), "www."), "/")
	for _, piece := range slices.Backward(pieces) {
		if name := firstWord.FindString(piece); name != "" {
			return name[:min(len(name), maxNameLength)]
		}
	}
	return "page"
}

func freeName(base string, taken []string) string {
	name := base
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// NameLink returns the message with a name in each {link} and {code} that has none.
func NameLink(text, name string) string {
	return placeholder.Replace(text, func(whole string) string {
		if word, linkName := splitName(whole); word != "" && (linkName == "" || linkName == linkWord) {
			return word + ":" + name
		}
		return whole
	})
}
