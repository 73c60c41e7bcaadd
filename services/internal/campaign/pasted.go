package campaign

import (
	"regexp"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// What goes wrong when a URL is pasted from a chat, a web page or a mailing
// program. Each would still be a valid URL, of a page that does not exist.
var (
	// One URL may hold another after = or /, as a redirect or an archive does.
	secondURL = regexp.MustCompile(`(?i)^https?://https?:?//|[ ,;|，；、]https?://|^[^?#]*//[^?#]*[^?#/=:*]https?://`)
	// Chinese in a path is escaped or follows a slash, and has no such ending.
	trailingText = regexp.MustCompile(`[!-~]([。，；、！]+)$|[^.](\.{3}|…+)$|^[^?#]*[!-~] +(\p{Han}[^/.?#]*)$`)
	wrongDivider = regexp.MustCompile(`(？|＆|&amp;)\w+[=＝]`)
	mergeTag     = regexp.MustCompile(`[=/](\$?\{\{ *\pL[\pL\pN_. ]*\}\}|\$\{[\pL_. ]+\}|\{\p{Han}+\}|\*\|\w+\|\*)(?:[&/#?]|$)`)
	// A blank may be the URL's own, as in ?city=New York. It is not after what ends like
	// an address or an id, or before the words with which apps share a link.
	wordsAfter   = regexp.MustCompile(`^[^\s\p{Zs}]*(?:/|\.html?|\d{4}|[=/]\d+|[=/](?:\w*\d[A-Za-z]|[A-Z]*\d)\w{3,})[\s\p{Zs}]+([\pL\p{So}(（【][^/?&=#]*)$`)
	sharingWords = regexp.MustCompile(`[\s\p{Zs}]((?:[^/?&=#]*(?:复制|複製|打开|打開|点击|點擊|领取|提取码|退订|拒收)|(?i:(?:click|tap) (?:here|to|the|this)|copy (?:and|this|the)|open (?:in|this)|reply stop)\b)[^/?&=#]*)$`)
	freeText     = regexp.MustCompile(`(?i)[?&](?:q|query|search|keywords?|address|utm_\w+)=[^&#]*$`)
	fileEnding   = regexp.MustCompile(`\.[A-Za-z]\w{1,3}$`)
)

// checkPasted refuses a cell that holds more, or less, than one finished URL.
func checkPasted(destination string) *problem.Error {
	if !suspectText(destination) {
		return nil
	}
	if secondURL.MatchString(destination) {
		return problem.New(problem.Invalid, "pasted_url:second", "the cell holds the start of a second URL; keep one, or percent-escape the other if it is part of the first")
	}
	if text := textAfter(destination); text != "" {
		return problem.New(problem.Invalid, "pasted_url:ending", "the URL ends in {text:.40q}, so it is cut short or has other text after it; correct it, or percent-escape that", text)
	}
	if m := wrongDivider.FindStringSubmatch(destination); m != nil {
		return problem.New(problem.Invalid, "pasted_url:divider", "{text:q} starts no parameter, so the page would not get it; type ? or &", m[1])
	}
	if m := mergeTag.FindStringSubmatch(destination); m != nil {
		return problem.New(problem.Invalid, "unfilled_placeholder:foreign", "the URL holds {text:.60q}, which nothing fills behind a short link; put the value there, or use a template", m[1])
	}
	return nil
}

// textAfter returns the end of a cell that is no part of its URL, or "".
func textAfter(destination string) string {
	for _, pattern := range []*regexp.Regexp{trailingText, wordsAfter, sharingWords} {
		if pattern == wordsAfter && freeText.MatchString(destination) {
			continue
		}
		if m := pattern.FindStringSubmatch(destination); m != nil && !fileEnding.MatchString(destination) {
			return strings.Join(m[1:], "")
		}
	}
	return ""
}

// suspectText spares nearly all rows the patterns, which are slow.
func suspectText(destination string) bool {
	return !link.IsASCII(destination) || strings.ContainsAny(destination, " ;{|") ||
		strings.Count(destination, "//") > 1 || strings.HasSuffix(destination, "...")
}
