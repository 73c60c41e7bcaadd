package campaign

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

// maxAmountBytes is far more than any amount needs.
const maxAmountBytes = 64

var (
	// amountForm is a number with a currency on one side of it.
	amountForm = regexp.MustCompile(`^([^\d.,]*?) ?([.,]?\d(?:[\d., ']*\d)?) ?([^\d.,]*)$`)
	// groupedDigits has one mark between threes or, as in India, twos and a last three.
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+|(?:,\d\d)+,\d{3})$`)
	// noCents is the German way to write 12,00.
	noCents = regexp.MustCompile(`(\d),[-–]{1,2}`)
	// eitherWay is a thousand times more if its mark is not the decimal one.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// currencySigns lists the currencies that each sign may stand for.
var currencySigns = map[string]string{
	"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₫": "VND", "฿": "THB", "₱": "PHP", "₺": "TRY", "ZŁ": "PLN",
	"RMB": "CNY", "人民币": "CNY", "CN¥": "CNY", "JP¥": "JPY", "円": "JPY", "日元": "JPY", "美元": "USD", "欧元": "EUR", "港币": "HKD", "港元": "HKD",
	"US$": "USD", "HK$": "HKD", "NT$": "TWD", "S$": "SGD", "A$": "AUD", "C$": "CAD", "CA$": "CAD", "R$": "BRL", "RM": "MYR", "RP": "IDR",
	"¥": "CNY JPY", "元": "CNY TWD HKD MOP", "KR": "SEK NOK DKK ISK", "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP",
}

// writtenAmount is a cell such as "¥1,200.00", in its parts.
type writtenAmount struct{ sign, number string }

func splitAmount(cell string) (w writtenAmount, ok bool) {
	if len(cell) > maxAmountBytes {
		return w, false
	}
	text := strings.Join(strings.Fields(strings.ToUpper(width.Fold.String(visible(cell)))), " ")
	text = noCents.ReplaceAllString(text, "$1,00")
	m := amountForm.FindStringSubmatch(strings.ReplaceAll(strings.TrimLeft(text, "'`"), "’", "'"))
	if m == nil || m[1] != "" && m[3] != "" && m[1]+m[3] != "¥元" {
		return w, false
	}
	return writtenAmount{cmp.Or(m[3], m[1]), m[2]}, true
}

// decimal returns the number as a plain decimal, if it can be read with that mark.
func (w writtenAmount) decimal(mark string) (plain string, ok bool) {
	whole, fraction, _ := strings.Cut(w.number, mark)
	if groupedDigits.MatchString(whole) {
		whole = strings.Map(func(r rune) rune {
			if r < '0' {
				return -1
			}
			return r
		}, whole)
	}
	return strings.TrimSuffix(cmp.Or(whole, "0")+"."+strings.TrimRight(fraction, "0"), "."), !strings.ContainsAny(whole+fraction, "., '")
}

// shownMark returns the decimal mark that the number proves, if any.
func (w writtenAmount) shownMark() string {
	_, point := w.decimal(".")
	_, comma := w.decimal(",")
	switch {
	case point == comma:
		return ""
	case point:
		return "."
	}
	return ","
}

// currency returns that of an amount whose row or file gives the currency usual,
// which may be empty.
func (w writtenAmount) currency(usual string) (string, error) {
	if w.sign == "" && usual == "" {
		return "", problem.Field("currency", "missing_currency:order", "is needed, since the amount names none")
	}
	choices := strings.Fields(cmp.Or(currencySigns[w.sign], w.sign, usual))
	switch {
	case slices.Contains(choices, usual):
		return usual, nil
	case len(choices) == 1:
		return money.Currency(choices[0])
	}
	return "", problem.Field("currency", "ambiguous_currency", "the sign {sign} is ambiguous: it could be {choices}; say which", w.sign, strings.Join(choices, ", "))
}

// amountReader reads the amounts of one file.
type amountReader struct {
	// chosen is the user's decimal mark, or empty.
	chosen string
	// shown holds those that the file's amounts prove.
	shown map[string]bool
}

func (r amountReader) observe(cell string) {
	if w, ok := splitAmount(cell); ok {
		r.shown[w.shownMark()] = true
	}
}

// read returns a cell's amount, once all cells have been observed.
func (r amountReader) read(cell, usualCurrency string) (money.Amount, error) {
	w, ok := splitAmount(cell)
	if !ok || strings.ContainsAny(w.sign, "-−(") {
		return money.Amount{}, notAnAmount()
	}
	currency, err := w.currency(usualCurrency)
	if err != nil {
		return money.Amount{}, err
	}
	mark := cmp.Or(w.shownMark(), ".")
	if eitherWay.MatchString(w.number) {
		if mark, err = r.markOf(w, currency); err != nil {
			return money.Amount{}, err
		}
	}
	plain, ok := w.decimal(mark)
	if !ok {
		return money.Amount{}, notAnAmount()
	}
	return money.Parse(plain, currency)
}

// storedAmount returns the amount of a workbook's cell that holds the number stored,
// and takes from what it shows only the currency. A formula's result that is finer
// than the currency is rounded as a spreadsheet does, if the format hides that.
func storedAmount(stored, shown, usualCurrency string) (money.Amount, error) {
	if strings.HasPrefix(stored, "-") {
		return money.Amount{}, notAnAmount()
	}
	w, ok := splitAmount(shown)
	if !ok { // an accounting format shows zero as a dash
		w = writtenAmount{sign: strings.Trim(shown, "-– ")}
	}
	currency, err := w.currency(usualCurrency)
	if err != nil {
		return money.Amount{}, err
	}
	if exact, ok := new(big.Rat).SetString(stored); ok && !strings.Contains(strings.ReplaceAll(shown, ",", ""), stored) {
		stored = exact.FloatString(money.Places(currency))
	}
	return money.Parse(stored, currency)
}

// markOf settles a number such as 1,200.
func (r amountReader) markOf(w writtenAmount, currency string) (string, error) {
	hasComma := strings.Contains(w.number, ",")
	switch point, comma := r.shown["."], r.shown[","]; {
	case r.chosen != "":
		return r.chosen, nil
	case point && !comma, point == comma && hasComma && money.Places(currency) == 0:
		return ".", nil
	case comma && !point, money.Places(currency) == 0:
		return ",", nil
	}
	return "", problem.Field("decimal_mark", "ambiguous_amount",
		`{amount} is ambiguous: its mark could stand before decimals or between thousands; choose "." or "," as the decimal mark`, w.number)
}

func notAnAmount() error {
	return problem.New(problem.Invalid, "invalid_amount:cell", "this is not an amount of zero or more, such as 1,200.00 or 1.200,00")
}
