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
)

// checkPasted refuses a cell that holds more, or less, than one finished URL.
func checkPasted(destination string) *problem.Error {
	if !suspectText(destination) {
		return nil
	}
	if secondURL.MatchString(destination) {
		return problem.New(problem.Invalid, "pasted_url:second", "the cell holds the start of a second URL; keep one, or percent-escape the other if it is part of the first")
	}
	if m := trailingText.FindStringSubmatch(destination); m != nil {
		return problem.New(problem.Invalid, "pasted_url:ending", "the URL ends in {text:.40q}, so it is cut short or has other text after it; correct it, or percent-escape that", m[1]+m[2]+m[3])
	}
	if m := wrongDivider.FindStringSubmatch(destination); m != nil {
		return problem.New(problem.Invalid, "pasted_url:divider", "{text:q} starts no parameter, so the page would not get it; type ? or &", m[1])
	}
	if m := mergeTag.FindStringSubmatch(destination); m != nil {
		return problem.New(problem.Invalid, "unfilled_placeholder:foreign", "the URL holds {text:.60q}, which nothing fills behind a short link; put the value there, or use a template", m[1])
	}
	return nil
}

// suspectText spares nearly all rows the patterns, which are slow.
func suspectText(destination string) bool {
	return !link.IsASCII(destination) || strings.ContainsAny(destination, " ;{|") ||
		strings.Count(destination, "//") > 1 || strings.HasSuffix(destination, "...")
}
