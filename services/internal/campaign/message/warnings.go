package message

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// OptOutPhrase is what mainland gateways want at the end of a marketing text.
const OptOutPhrase = "拒收请回复R"

// WarningCode names a fault that does not stop a campaign.
type WarningCode string

// The codes. The first three are given only under China.
const (
	NoSignature   WarningCode = "no_signature"
	NoOptOut      WarningCode = "no_opt_out_phrase"
	StrayBrackets WarningCode = "stray_brackets"
	// LinkUnused is a link that is made but is not in the message.
	LinkUnused WarningCode = "link_unused"
	// LinkTouches is a link with text so close that a phone may take it for part of the URL.
	LinkTouches WarningCode = "link_touches_text"
)

// Warning is a fault, and the number of rows that have it.
type Warning struct {
	Code WarningCode
	// Link is the placeholder of the link concerned, if any.
	Link string
	Rows int64
}

// Detail words the warning in English.
func (w Warning) Detail() string {
	switch w.Code {
	case NoSignature:
		return "there is no 【signature】; one that the gateway adds is billed, but is not counted here"
	case NoOptOut:
		return "a marketing text must end in " + OptOutPhrase
	case StrayBrackets:
		return "【 and 】 may stand only round the signature"
	case LinkUnused:
		return w.Link + " is not in the message"
	}
	return "text touches " + w.Link + ", and a phone may take it for part of the link; put a blank between"
}

// chinaFaults counts what a mainland gateway would refuse in one message.
func chinaFaults(text string, faults map[WarningCode]int64) {
	body, signed := withoutSignature(text)
	if !signed {
		faults[NoSignature]++
	}
	if strings.Contains(body, "【") || strings.Contains(body, "】") {
		faults[StrayBrackets]++
	}
	if !strings.HasSuffix(body, OptOutPhrase) {
		faults[NoOptOut]++
	}
}

// withoutSignature removes a 【name】 from the start or else the end.
func withoutSignature(text string) (body string, signed bool) {
	if rest, ok := strings.CutPrefix(text, "【"); ok {
		if name, body, closed := strings.Cut(rest, "】"); closed && name != "" {
			return body, true
		}
	}
	if at := strings.LastIndex(text, "【"); at >= 0 && strings.HasSuffix(text, "】") && !strings.HasSuffix(text, "【】") {
		return text[:at], true
	}
	return text, false
}

func (s *Survey) warnings() []Warning {
	var warnings []Warning
	for _, code := range []WarningCode{NoSignature, NoOptOut, StrayBrackets} {
		if rows := s.faults[code]; rows > 0 {
			warnings = append(warnings, Warning{Code: code, Rows: rows})
		}
	}
	t := s.current.Template
	for i, name := range t.scope.names() {
		written := "{link:" + name + "}"
		if name == linkWord {
			written = "{link}"
		}
		if !slices.ContainsFunc(t.parts, func(p part) bool { return p.word != "" && p.index == i }) {
			warnings = append(warnings, Warning{LinkUnused, written, s.sum.Rows})
		} else if t.touches(i) {
			warnings = append(warnings, Warning{LinkTouches, written, s.sum.Rows})
		}
	}
	return warnings
}

// touches reports whether a word follows a link with no blank between, or comes
// so before a bare one.
func (t *Template) touches(index int) bool {
	for i, p := range t.parts {
		if p.word != linkWord || p.index != index {
			continue
		}
		next := t.after
		if i+1 < len(t.parts) {
			next = t.parts[i+1].Before + "x" // for whatever fills the next placeholder
		}
		after, _ := utf8.DecodeRuneInString(strings.TrimLeft(next, ".,;:!?/-_"))
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(p.Before, ".-"))
		if isWord(after) || t.scope.Bare && before < utf8.RuneSelf && isWord(before) {
			return true
		}
	}
	return false
}

func isWord(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
