package campaign

import (
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/width"
)

// fewestDigits is the length of the shortest phone number.
const fewestDigits = 7

// Value is a cell in the form in which cells are compared. The zero Value is
// that of a blank cell, and matches nothing.
type Value struct {
	// text is a phone number's digits, without country code and leading zeros.
	text  string
	phone bool
	// country is the calling code of a phone number that gives one, or else zero.
	country int
}

// Comparable returns the form of a cell that is the same however people write it:
// a phone number as a number, an e-mail address without case, and other text as
// it reads.
func Comparable(cell string) Value {
	text := unmarked(visible(strings.TrimSpace(cell)))
	switch {
	case isMissing(text):
		return Value{}
	case strings.ContainsAny(text, "@＠"):
		return Value{text: strings.TrimPrefix(strings.ToLower(width.Fold.String(text)), "mailto:")}
	}
	if number, ok := phoneValue(text); ok {
		return number
	}
	return Value{text: text}
}

func phoneValue(text string) (v Value, ok bool) {
	if decimalID.MatchString(text) {
		text = text[:strings.LastIndexAny(text, ".,")]
	}
	digits, plus, ok := phoneDigits(text)
	if !ok {
		return v, false
	}
	// A short number that starts with 00 is an id that has been padded.
	abroad := plus || strings.HasPrefix(digits, "00") && len(digits) >= len("00")+10 && digits[2] != '0' ||
		isChineseWithoutPlus(digits) || len(digits) == 11 && text[0] == '1' && strings.ContainsAny(text[1:2], " -.(")
	v = Value{text: strings.TrimLeft(digits, "0"), phone: true}
	if len(v.text) < fewestDigits || len(v.text) > 16 {
		return v, false
	}
	for n := 1; abroad && n <= 3; n++ {
		code, _ := strconv.Atoi(v.text[:n])
		// The few shorter numbers are compared whole, so that each has a Key.
		national := strings.TrimLeft(v.text[n:], "0")
		if _, known := trunkPrefixes()[code]; known && len(national) >= fewestDigits {
			return Value{text: national, phone: true, country: code}, true
		}
	}
	return v, true
}

// trunkPrefixes holds what is dialled before a number within its country, for
// every calling code.
var trunkPrefixes = sync.OnceValue(func() map[int]string {
	prefixes := map[int]string{}
	for code := range phonenumbers.GetSupportedCallingCodes() {
		prefixes[code] = strings.TrimLeft(phonenumbers.GetNddPrefixForRegion(phonenumbers.GetRegionCodeForCountryCode(code), true), "0")
	}
	return prefixes
})

// Key is the same for values that match, and empty for a blank cell. A few that
// do not match share one too, so it serves to find candidates.
func (v Value) Key() string {
	if !v.phone {
		return v.text
	}
	return v.text[len(v.text)-fewestDigits:]
}

// Matches reports whether two cells name the same thing. A phone number that
// gives no country matches that number in any.
func (v Value) Matches(other Value) bool {
	switch {
	case v == other:
		return v != Value{}
	case !v.phone || !other.phone || (v.country == 0) == (other.country == 0):
		return false
	case v.country == 0:
		v, other = other, v
	}
	for _, prefix := range prefixesIn(v.country) {
		if national, ok := strings.CutPrefix(other.text, prefix); ok && national == v.text {
			return true
		}
	}
	return false
}

// prefixesIn returns what may stand before a country's number that has no plus
// sign: nothing, the trunk prefix, or the calling code, whose sign a spreadsheet
// program has dropped.
func prefixesIn(country int) [3]string {
	return [...]string{"", trunkPrefixes()[country], strconv.Itoa(country)}
}
