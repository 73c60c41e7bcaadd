package link

import (
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/twmb/murmur3"
	"golang.org/x/text/unicode/norm"

	"github.com/hopline/hopline/services/internal/problem"
)

// MaxCodeBytes is the length of the longest code, in UTF-8.
const MaxCodeBytes = 255

// Key identifies a link across the installation.
type Key struct {
	DomainID int64
	Code     string // normalised by Domain.Key
}

// Key returns the key of a code on d. Codes that look the same, and on some
// domains codes that differ in case, get the same key. It does not allocate for
// an ASCII code that needs no change.
func (d *Domain) Key(code string) Key {
	if !IsASCII(code) {
		code = norm.NFC.String(code)
	}
	if d.IgnoreCase {
		code = strings.ToLower(code)
	}
	return Key{DomainID: d.ID, Code: code}
}

// Hash places the key's route on a shard, and stands for it in the change log.
// It is frozen: stored data depends on its value.
func (k Key) Hash() uint64 {
	hash, _ := murmur3.SeedStringSum128(uint64(k.DomainID), 0, k.Code)
	return hash
}

// Shard returns the shard, among n, that holds the route with the given hash.
func Shard(hash uint64, n int) int {
	return int(hash % uint64(n))
}

// GroupHash stands for a whole group in the change log. It is frozen.
func GroupHash(groupID int64) uint64 {
	var id [8]byte
	binary.LittleEndian.PutUint64(id[:], uint64(groupID))
	return murmur3.Sum64(id[:])
}

// reservedFolders hold the server's own paths.
var reservedFolders = []string{"-", "api", "rest", ".well-known"}

// Reserved reports whether the server or browsers use a name for themselves.
func Reserved(code string) bool {
	if folder, _, ok := strings.Cut(code, "/"); ok {
		return slices.ContainsFunc(reservedFolders, func(name string) bool { return strings.EqualFold(name, folder) })
	}
	if len(code) > 4 && !strings.Contains(code, ".") {
		return false // spares most codes a copy in lower case
	}
	switch strings.ToLower(code) {
	case "-", ".", "..", "api", ".well-known", "favicon.ico", "robots.txt", "sitemap.xml", "yourls-api.php",
		"apple-touch-icon.png", "apple-touch-icon-precomposed.png":
		return true
	}
	return false
}

// CheckCode returns an error unless code can name a link.
func CheckCode(code string) error {
	switch {
	case code == "":
		return problem.Field("code", "invalid_code:empty", "must not be empty")
	case len(code) > MaxCodeBytes || (!IsASCII(code) && len(strings.ToLower(norm.NFC.String(code))) > MaxCodeBytes):
		return problem.Field("code", "invalid_code:bytes", "is longer than the limit of {limit} bytes", MaxCodeBytes)
	case Reserved(code):
		return problem.Field("code", "reserved_code", "{code:q} is reserved", code)
	}
	// Browsers and servers tidy such a part away, so nobody could reach the link.
	for part := range strings.SplitSeq(code, "/") {
		if part == "" || part == "." || part == ".." {
			return problem.Field("code", "invalid_code:slash", "must have a name before and after each /, other than . and ..")
		}
	}
	for _, r := range code {
		if !codeRune(r) {
			return problem.Field("code", "invalid_code:character", "must not contain {character:q}", r)
		}
	}
	return nil
}

// MayExist reports whether a stored link can have code. Format 1 had not reserved
// the path of YOURLS's API.
func MayExist(code string) bool {
	return CheckCode(code) == nil || strings.EqualFold(code, "yourls-api.php")
}

// CodePath returns a code as it stands in its short URL.
func CodePath(code string) string { return strings.ReplaceAll(url.PathEscape(code), "%2F", "/") }

// codeRune refuses what cannot be seen, and what ends or escapes a path.
func codeRune(r rune) bool {
	const joiner = '\u200d' // within emoji
	visible := unicode.IsGraphic(r) && !unicode.IsSpace(r) && r != utf8.RuneError
	return (visible || r == joiner) && !strings.ContainsRune(`\?#%"<>`, r)
}

// TrimStray removes one last character of the kind that clings to a link in a
// message, such as a full stop, a bracket or a blank. It reports whether there
// was one.
func TrimStray(code string) (string, bool) {
	r, size := utf8.DecodeLastRuneInString(code)
	stray := unicode.IsPunct(r) || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '>' || r == '`'
	if size == 0 || !stray || r == '-' || r == '_' {
		return code, false
	}
	return code[:len(code)-size], true
}

// IsASCII reports whether s has no byte beyond ASCII.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
