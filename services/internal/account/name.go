package account

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of names and passwords.
const (
	MaxName     = 254  // bytes, as for an e-mail address
	MinPassword = 10   // characters
	MaxPassword = 1024 // bytes
)

// CleanName returns an account's name in its stored form.
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return "", problem.Field("name", "required", "is required")
	case len(name) > MaxName || len(NameKey(name)) > MaxName:
		return "", problem.Field("name", "too_long:bytes", "is longer than the limit of {limit} bytes", MaxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, notInName) || !strings.ContainsFunc(name, isAlphanumeric):
		return "", problem.Field("name", "invalid_name:account", "must be an e-mail address, or letters and digits with any of . _ - + @ '")
	}
	return name, nil
}

func notInName(r rune) bool {
	invisible := unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	return invisible || (!isAlphanumeric(r) && !unicode.IsMark(r) && !strings.ContainsRune("._-+@'", r))
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// NameKey returns the form in which names are compared, which ignores case,
// width and how accents are encoded.
func NameKey(name string) string {
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(strings.TrimSpace(name))))
}

// CheckPassword returns an error, naming field, unless password may be chosen.
func CheckPassword(field, password string) error {
	switch {
	case utf8.RuneCountInString(password) < MinPassword:
		return problem.Field(field, "password_too_short", "must have at least {least} characters", MinPassword)
	case len(password) > MaxPassword:
		return problem.Field(field, "too_long:bytes", "is longer than the limit of {limit} bytes", MaxPassword)
	}
	return nil
}
