package message

import (
	"strings"
	"unicode/utf16"

	"github.com/hopline/hopline/services/internal/problem"
)

// Rules says how a gateway bills a text. The names are stored.
type Rules string

// The rules. The zero value measures as GSM does.
const (
	// GSM takes 160 septets in one part or 153 in each of several, and 70 or 67
	// UTF-16 units once a character is outside its alphabet.
	GSM Rules = "gsm"
	// China takes 70 or 67 whatever the script.
	China Rules = "china"
)

// ParseRules reads the option sms_rules, which is GSM if empty.
func ParseRules(text string) (Rules, error) {
	switch rules := Rules(strings.ToLower(text)); rules {
	case "":
		return GSM, nil
	case GSM, China:
		return rules, nil
	}
	return "", problem.Field("sms_rules", "invalid_sms_rules", "must be {gsm:q} or {china:q}", GSM, China)
}

// Size is what a text costs.
type Size struct {
	// Length is in UTF-16 units if Unicode, and else in septets.
	Length, Parts int
	Unicode       bool
}

// The alphabet of 3GPP TS 23.038, and its extension, whose characters take two septets.
const (
	basicAlphabet = "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?" +
		"¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
	extendedAlphabet = "\f^{}\\[~]|€"
)

var septetsOf = func() (table ['€' + 1]uint8) {
	for _, c := range basicAlphabet {
		table[c] = 1
	}
	for _, c := range extendedAlphabet {
		table[c] = 2
	}
	return table
}()

// septets returns 0 for a character outside the alphabet.
func septets(c rune) int {
	if int(c) >= len(septetsOf) {
		return 0
	}
	return int(septetsOf[c])
}

// Measure returns the size of a text. It does not allocate.
func (r Rules) Measure(text string) Size {
	if r != China {
		if size, ok := measure(text, false); ok {
			return size
		}
	}
	size, _ := measure(text, true)
	return size
}

// measure fills parts one by one, since the two halves of a character stay together.
func measure(text string, unicode bool) (size Size, ok bool) {
	size = Size{Parts: 1, Unicode: unicode}
	single, several := size.capacity()
	used := 0
	for _, c := range text {
		n := septets(c)
		if unicode {
			n = utf16.RuneLen(c)
		}
		if n == 0 {
			return size, false
		}
		size.Length += n
		if used += n; used > several {
			size.Parts, used = size.Parts+1, n
		}
	}
	if size.Length <= single {
		size.Parts = 1
	}
	return size, true
}

// capacity returns what fits in a text's only part, and in each of several.
func (s Size) capacity() (single, several int) {
	if s.Unicode {
		return 70, 67
	}
	return 160, 153
}

// evenParts returns the parts of a text of this kind and the given length that has
// no character of two units.
func (s Size) evenParts(length int) int {
	single, several := s.capacity()
	if length <= single {
		return 1
	}
	return (length + several - 1) / several
}

// Over returns by how much the text is too long for one part fewer. It is 0 for one part.
func (s Size) Over() int {
	single, several := s.capacity()
	if s.Parts < 2 {
		return 0
	}
	return max(s.Length-max(single, several*(s.Parts-1)), 1)
}

// Encoding returns "GSM-7" or "UCS-2".
func (s Size) Encoding() string {
	if s.Unicode {
		return "UCS-2"
	}
	return "GSM-7"
}
