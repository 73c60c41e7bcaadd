package link

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/problem"
)

var (
	webScheme = regexp.MustCompile(`(?i)https?://`)
	// urlStart tells a URL from a word that is followed by a colon or a full stop.
	urlStart = regexp.MustCompile(`^(//|[A-Za-z][A-Za-z0-9+.-]*:(//|[^\s/]*[?=])|[\pL\pN.-]+\.\pL{2,}(:\d+)?[/?#])`)
	// restOfURL tells what follows a blank in a path or query from words.
	restOfURL = regexp.MustCompile(`[/?&=#]|\.[A-Za-z][A-Za-z0-9]{1,4}$`)
)

// maxTyped leaves room for words around the longest URL.
const maxTyped = 2 * MaxURLBytes

// proseMarks end a URL within a sentence.
const proseMarks = "，。！？；：、～…【】「」『』《》〈〉（）“”‘’"

// TypedURL returns the URL that a person typed or pasted. It adds a missing
// https://, and drops the words that apps put around a link that is shared. Where
// it cannot tell the words from the URL, the error says so, and names field.
func TypedURL(field, text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	if len(text) > maxTyped {
		return "", tooLong(field, len(text))
	}
	before := ""
	if at := webScheme.FindStringIndex(text); at != nil && !urlStart.MatchString(text) {
		before, text = text[:at[0]], text[at[0]:]
	}
	bare := !HasScheme(text)
	text = WithScheme(text)
	if scheme, _ := splitScheme(text); scheme != "http" && scheme != "https" {
		return text, nil
	}
	end, sure := urlEnd(text, before)
	url, after := text[:end], text[end:]
	if before != "" || after != "" {
		url = TrimPunctuation(url)
	}
	for _, at := range webScheme.FindAllStringIndex(after, -1) {
		other := after[at[0]:]
		if end, _ := urlEnd(other, " "); TrimPunctuation(other[:end]) != url {
			return "", problem.Field(field, "invalid_url:several", "holds more than one URL; keep only the one that the link is to lead to")
		}
	}
	if !sure {
		return "", problem.Field(field, "invalid_url:words",
			"it is not clear where the URL ends; remove the words around it, and write a blank within it as %20")
	}
	if bare && !StartsWithHost(strings.TrimPrefix(url, "https://")) {
		return "", problem.Field(field, "invalid_url:none", "holds no web address; remove any words around it, and start it with https://")
	}
	return url, nil
}

// urlEnd finds the end of the URL that text starts with, after the words before.
func urlEnd(text, before string) (end int, sure bool) {
	alone := before == ""
	previous := rune(0)
	for i, r := range text {
		// Beyond ASCII, a URL goes on only where a path or a value may start.
		opens := strings.ContainsRune("/=?#-_.&+", previous)
		switch {
		case unicode.IsSpace(r) && alone:
			return endAtBlank(text, i)
		case unicode.IsSpace(r), !alone && strings.ContainsRune(`<>"`, r):
			return i, true
		case strings.ContainsRune(proseMarks, r):
			if !alone {
				return i, IsASCII(text[:i])
			}
			if IsASCII(text[:i]) && (!opens || strings.ContainsRune("，。！；", r)) && strings.Count(text[:i], "/") > 2 {
				return i, true
			}
		case r >= utf8.RuneSelf && previous < utf8.RuneSelf && !alone:
			// A text that puts a blank before its URL would put one after it too.
			if last, _ := utf8.DecodeLastRuneInString(before); !opens || !unicode.IsSpace(last) {
				return i, false
			}
		}
		previous = r
	}
	return len(text), true
}

// endAtBlank decides whether the first blank of a text that starts with a URL ends it.
func endAtBlank(text string, blank int) (end int, sure bool) {
	url, rest := text[:blank], strings.TrimSpace(text[blank:])
	switch {
	case strings.ContainsAny(rest, proseMarks), webScheme.MatchString(rest) && !strings.Contains(rest, "="):
		return blank, true
	case restOfURL.MatchString(rest):
		return len(text), true
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return blank, first >= utf8.RuneSelf && IsASCII(url) && !strings.ContainsAny(url, "?#")
}

// TrimPunctuation drops what ends the sentence rather than the URL.
func TrimPunctuation(url string) string {
	for {
		trimmed := strings.TrimRight(url, ".,;:!?'")
		for _, pair := range []string{"()", "[]"} {
			if strings.Count(trimmed, pair[1:]) > strings.Count(trimmed, pair[:1]) {
				trimmed = strings.TrimSuffix(trimmed, pair[1:])
			}
		}
		if trimmed == url {
			return url
		}
		url = trimmed
	}
}
