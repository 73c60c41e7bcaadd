// Package money holds amounts exactly, as whole numbers of a currency's smallest unit.
package money

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// MaxMinor is the largest amount, in the smallest unit. Nine million of them
// still add up within an int64.
const MaxMinor = 999_999_999_999

// Amount is some money. The zero value is no amount at all.
type Amount struct {
	Currency string // an ISO 4217 code
	Minor    int64  // in the currency's smallest unit, and never negative
}

// Parse reads digits with an optional decimal point. It never rounds: places beyond
// the currency's must be zeros. Errors name the field "amount" or "currency".
func Parse(decimal, currency string) (Amount, error) {
	code, err := Currency(currency)
	if err != nil {
		return Amount{}, err
	}
	whole, fraction, pointed := strings.Cut(strings.TrimSpace(decimal), ".")
	if strings.HasPrefix(whole, "-") {
		return Amount{}, problem.Field("amount", "invalid_amount:negative", "must not be negative; for a refund, delete the conversion")
	}
	if !isDigits(whole) || pointed && !isDigits(fraction) {
		return Amount{}, problem.Field("amount", "invalid_amount:not_decimal", "{value:.32q} must be digits with an optional decimal point, such as 1200.50", decimal)
	}
	places := Places(code)
	if fraction = strings.TrimRight(fraction, "0"); len(fraction) > places {
		return Amount{}, problem.Field("amount", "invalid_amount:too_fine", "{value:.32q} has more decimal places than the {places} of {currency}", decimal, places, code)
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if err != nil || minor > MaxMinor {
		return Amount{}, OverLimit(code)
	}
	return Amount{code, minor}, nil
}

// OverLimit is the error for an amount of more than MaxMinor.
func OverLimit(currency string) error {
	return problem.Field("amount", "invalid_amount:over_limit", "is over the limit of {most}", Amount{currency, MaxMinor}.String())
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// Less reports whether a is less than b, in the same currency.
func (a Amount) Less(b Amount) bool { return a.Currency == b.Currency && a.Minor < b.Minor }

// Decimal returns the amount in its currency's usual places, such as "59.90", or ""
// for no amount.
func (a Amount) Decimal() string {
	if a.Currency == "" {
		return ""
	}
	places := Places(a.Currency)
	digits := fmt.Sprintf("%0*d", places+1, a.Minor)
	if places == 0 {
		return digits
	}
	return digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

// String returns the amount for people, such as "1,200.00 CNY", or "" for no amount.
func (a Amount) String() string { return strings.TrimSpace(a.Grouped() + " " + a.Currency) }

// Grouped is Decimal with commas between thousands, as in both English and Chinese.
func (a Amount) Grouped() string {
	text := a.Decimal()
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// MarshalJSON writes the amount as a string, which no reader takes for a float.
func (a Amount) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Currency string `json:"currency"`
		Amount   string `json:"amount"`
	}{a.Currency, a.Decimal()})
}

// Sums holds one Amount for each currency, in the order of their codes.
type Sums []Amount

// Add adds each amount to its own currency's sum.
func (s *Sums) Add(amounts ...Amount) {
	for _, a := range amounts {
		if a.Currency == "" {
			continue
		}
		i, found := slices.BinarySearchFunc(*s, a, func(x, y Amount) int { return strings.Compare(x.Currency, y.Currency) })
		if found {
			(*s)[i].Minor += a.Minor
		} else {
			*s = slices.Insert(*s, i, a)
		}
	}
}

// Of returns the sum of one currency, which may be zero.
func (s Sums) Of(currency string) Amount {
	if i := slices.IndexFunc(s, func(a Amount) bool { return a.Currency == currency }); i >= 0 {
		return s[i]
	}
	return Amount{Currency: currency}
}

// String lists the sums for people.
func (s Sums) String() string {
	texts := make([]string, len(s))
	for i, a := range s {
		texts[i] = a.String()
	}
	return strings.Join(texts, " · ")
}

// MarshalJSON writes no sums as an empty list.
func (s Sums) MarshalJSON() ([]byte, error) { return json.Marshal(append([]Amount{}, s...)) }
