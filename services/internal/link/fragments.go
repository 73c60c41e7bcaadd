package link

import (
	"fmt"
	"slices"
	"strings"
)

// DefaultFragments are what no customer should find in a link: English and
// pinyin obscenities and slurs.
const DefaultFragments = "anal,anus,ass,bitch,cao,cnm,cock,cum,cunt,dick,fag,fck,fuck,fuk,jiba,kkk,nazi,nigg,nmsl,penis,piss,porn,puss,rape,sex,shabi,shit,slut,tit,tmd,twat,wank,whore,wtf,xxx"

// The limits keep nearly all codes free.
const (
	maxFragments   = 200
	minFragmentLen = 3
)

// Fragments are pieces of words that generated codes avoid. The zero value avoids none.
type Fragments struct {
	byFirst map[byte][]string
}

// ParseFragments takes words of ASCII letters and digits. No words means
// DefaultFragments, and the one word "none" means none.
func ParseFragments(words []string) (Fragments, error) {
	switch {
	case len(words) == 0:
		words = strings.Split(DefaultFragments, ",")
	case slices.Equal(words, []string{"none"}):
		return Fragments{}, nil
	case len(words) > maxFragments:
		return Fragments{}, fmt.Errorf("%d fragments are over the limit of %d", len(words), maxFragments)
	}
	f := Fragments{map[byte][]string{}}
	for _, word := range words {
		read := []byte(word)
		for i, c := range read {
			read[i] = readAs(c)
		}
		if len(read) < minFragmentLen || slices.Contains(read, 0) {
			return Fragments{}, fmt.Errorf("%.40q must be at least %d ASCII letters or digits", word, minFragmentLen)
		}
		f.byFirst[read[0]] = append(f.byFirst[read[0]], string(read))
	}
	return f, nil
}

// readAs returns the letter that people see in a character of a code, or 0.
func readAs(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return "oi2eas6789"[c-'0']
	case 'a' <= c|0x20 && c|0x20 <= 'z':
		return c | 0x20
	}
	return 0
}

// In reports whether a generated code spells one of the fragments, in any case or
// with digits for letters.
func (f Fragments) In(code string) bool {
	read := make([]byte, 0, MaxGeneratedLength)
	for i := range len(code) {
		read = append(read, readAs(code[i]))
	}
	for ; len(read) >= minFragmentLen; read = read[1:] {
		for _, word := range f.byFirst[read[0]] {
			if len(word) <= len(read) && string(read[:len(word)]) == word {
				return true
			}
		}
	}
	return false
}
