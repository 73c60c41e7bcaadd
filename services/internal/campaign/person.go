package campaign

import (
	"iter"
	"net/url"
	"strings"
	"unicode"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// maxContact is the longest e-mail address, in bytes.
	maxContact = 254
	// mostDigits is the length of the longest phone number, dialled from abroad.
	mostDigits = 17
)

// Person is somebody known by a phone number or an e-mail address.
type Person struct{ value Value }

// PersonWith refuses other text: a city would find, and erase, thousands. Its
// error never repeats the text.
func PersonWith(contact string) (Person, error) {
	var found []string
	for one := range contactsIn(contact) {
		found = append(found, one)
	}
	if len(found) != 1 || len(contact) > 2*maxContact {
		return Person{}, problem.Field("value", "invalid_contact", "must be one phone number or one e-mail address")
	}
	return Person{Comparable(found[0])}, nil
}

// In reports whether a cell or a URL holds the person's number or address.
func (p Person) In(text string) bool {
	for contact := range contactsIn(text) {
		if p.value.Matches(Comparable(contact)) {
			return true
		}
	}
	return false
}

// InRow is In for all of a row's cells, and for the hyperlinks behind them.
func (p Person) InRow(row sheet.Row) bool {
	for text := range textsOf(row) {
		if p.In(text) {
			return true
		}
	}
	return false
}

// CountriesIn returns the calling codes with which a row has the person's number.
func (p Person) CountriesIn(row sheet.Row) (codes []int) {
	for text := range textsOf(row) {
		for contact := range contactsIn(text) {
			if v := Comparable(contact); v.country != 0 && p.value.Matches(v) {
				codes = append(codes, v.country)
			}
		}
	}
	return codes
}

func textsOf(row sheet.Row) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, texts := range [...][]string{row.Cells, row.Behind} {
			for _, text := range texts {
				if !yield(text) {
					return
				}
			}
		}
	}
}

// contactsIn yields what may be phone numbers and addresses in a cell, which can
// hold several, or have them in a URL. Stored filters depend on it and on Value.Key,
// so a change to either needs a migration.
func contactsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		separators := ",;:|<>\r\n，；：、"
		switch digits, letters := countCharacters(text); {
		case strings.Contains(text, "://"):
			separators += "/?&=#"
			if plain, err := url.PathUnescape(text); err == nil {
				text = plain
			}
		case hasAtSign(text):
		case digits < fewestDigits:
			return
		case digits <= mostDigits && letters == 0:
			yield(text)
			return
		default:
			separators += "/"
		}
		separates := func(r rune) bool { return (r < 'a' || r > 'z') && strings.ContainsRune(separators, r) }
		for piece := range strings.FieldsFuncSeq(text, separates) {
			if !yieldContacts(piece, yield) {
				return
			}
		}
	}
}

func yieldContacts(piece string, yield func(string) bool) bool {
	digits, letters := countCharacters(piece)
	// A number within a sentence is most likely somebody else's.
	switch numbers := digits >= fewestDigits && letters == 0; {
	case numbers && digits <= mostDigits:
		return yield(piece)
	case !numbers && !hasAtSign(piece):
		return true
	}
	for word := range strings.FieldsSeq(piece) {
		word = strings.Trim(word, `"()（）`)
		at := strings.IndexAny(word, "@＠")
		if isAddress := at > 0 && at < len(word)-1 && len(word) <= maxContact; (isAddress || letters == 0 && isNumber(word)) && !yield(word) {
			return false
		}
	}
	return true
}

func hasAtSign(text string) bool { return strings.Contains(text, "@") || strings.Contains(text, "＠") }

func isNumber(text string) bool {
	digits, letters := countCharacters(text)
	return fewestDigits <= digits && digits <= mostDigits && letters == 0
}

func countCharacters(text string) (digits, letters int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return digits, letters
}

// filterMisses is the share of chunks that a search reads for nothing.
const filterMisses = 0.001

// ContactFilter returns the stored form of a Bloom filter of the numbers and
// addresses in a chunk's rows, and in some destinations.
func ContactFilter(rows []sheet.Row, destinations []string) []byte {
	var keys []string
	add := func(text string) {
		for contact := range contactsIn(text) {
			keys = append(keys, Comparable(contact).Key())
		}
	}
	for _, row := range rows {
		for text := range textsOf(row) {
			add(text)
		}
	}
	for _, destination := range destinations {
		add(destination)
	}
	filter := bloom.NewWithEstimates(uint(max(len(keys), 1)), filterMisses)
	for _, key := range keys {
		filter.AddString(key)
	}
	stored, _ := filter.MarshalBinary() // it writes to memory
	return stored
}

// MayBeIn reports whether the person may be in the chunk of a ContactFilter. A
// filter that is missing or cannot be read rules nobody out.
func (p Person) MayBeIn(stored []byte) bool {
	var filter bloom.BloomFilter
	return filter.UnmarshalBinary(stored) != nil || filter.TestString(p.value.Key())
}
