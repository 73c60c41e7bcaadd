// Package placeholder finds the {names} in a URL's template or in a message, and
// those that were written in another program's way.
package placeholder

import (
	"net/url"
	"regexp"
	"strings"
)

// marked matches a name as other programs mark a placeholder.
const marked = `(?:[{\[(<«【〔「『《〈［（＜]+|\*\||%%?|##?|__|@)([\pL\pN_ .:-]+?)(?:[}\])>»】〕」』》〉］）＞]+|\|\*|%%?|##?|__|@)`

var (
	braced = regexp.MustCompile(`\{\{([^{}]*)\}\}|\{([^{}]*)\}`)
	// otherBraces are what an input method for Chinese or Japanese gives for braces.
	otherBraces = strings.NewReplacer("｛", "{", "｝", "}", "﹛", "{", "﹜", "}", "❴", "{", "❵", "}")
	// In a URL the name of a parameter, as in filter[city]=, is no placeholder.
	markedInURL = regexp.MustCompile(`(?:^|[^\pL\pN\]])(` + marked + `|\$([\pL\pN_]+))(?:[^=\pL\pN]|$)`)
	// Chinese prose has no blanks, so there anything may stand on either side.
	markedInProse = regexp.MustCompile(`(` + marked + `|\$([A-Za-z_]\w*|\pL+))`)
	dollarBraces  = regexp.MustCompile(`\$\{[^{}]*\}+`)
	percentEscape = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)
)

// Part is a placeholder, {name} or {name|default}, with the text before it.
type Part struct {
	Before string
	// Whole is all that stands in the braces, for a header that has a bar in it.
	Whole         string
	Name, Default string
	// Optional says that there is a default, which may be empty.
	Optional bool
}

// Braces turns the look-alikes of braces into plain ones.
func Braces(text string) string { return otherBraces.Replace(text) }

// Parse returns the placeholders of text and what follows the last. ok is false if
// a brace has no partner.
func Parse(text string) (parts []Part, after string, ok bool) {
	end := 0
	for _, at := range braced.FindAllStringIndex(text, -1) {
		whole := strings.TrimSpace(strings.Trim(text[at[0]:at[1]], "{}"))
		name, fallback, optional := strings.Cut(strings.Replace(whole, "｜", "|", 1), "|")
		parts = append(parts, Part{text[end:at[0]], whole, strings.TrimSpace(name), strings.TrimSpace(fallback), optional})
		end = at[1]
	}
	return parts, text[end:], !strings.ContainsAny(Blank(text), "{}")
}

// Names returns the names of the placeholders in text, without their defaults.
func Names(text string) []string {
	parts, _, _ := Parse(text)
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	return names
}

// Blank returns text with a digit in place of each placeholder.
func Blank(text string) string { return braced.ReplaceAllString(text, "0") }

// Unescaped decodes the percent escapes of text, and leaves other percent signs.
func Unescaped(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, func(escapes string) string {
		plain, _ := url.PathUnescape(escapes) // the pattern admits only valid ones
		return Braces(plain)
	})
}

// AfterDollar returns the first ${name} in text, or "".
func AfterDollar(text string) string { return dollarBraces.FindString(text) }

// Disguised returns the first piece of a URL's template that was meant as a
// placeholder but would not be filled, such as [phone] or %7Bphone%7D, or "".
func Disguised(text string, isName func(string) bool) string {
	if found := AfterDollar(text); found != "" {
		return found
	}
	return findMarked(markedInURL, text, isName)
}

// DisguisedInProse is like Disguised for a sentence. It leaves ${price} to the
// caller, since there the sign may be meant.
func DisguisedInProse(text string, isName func(string) bool) string {
	return findMarked(markedInProse, text, isName)
}

func findMarked(pattern *regexp.Regexp, text string, isName func(string) bool) string {
	literal := Blank(text)
	for _, rest := range []string{literal, Unescaped(literal)} {
		for {
			at := pattern.FindStringSubmatchIndex(rest)
			if at == nil {
				break
			}
			if isName(string(pattern.ExpandString(nil, "$2$3", rest, at))) {
				return rest[at[2]:at[3]]
			}
			// The mark that closed this one may open the next, as in "20% off, %name%".
			rest = rest[max(at[5], at[7]):]
		}
	}
	return ""
}

// Replace returns text with what stands in each pair of braces changed.
func Replace(text string, change func(whole string) string) string {
	return braced.ReplaceAllStringFunc(text, func(found string) string {
		whole := strings.Trim(found, "{}")
		return strings.Replace(found, whole, change(whole), 1)
	})
}
