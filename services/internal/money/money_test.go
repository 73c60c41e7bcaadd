package money

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestParse(t *testing.T) {
	for given, want := range map[string]string{
		"59.9|cny": "59.90 CNY", " 0.07 |USD": "0.07 USD", "0|EUR": "0.00 EUR", "1200.00|JPY": "1,200 JPY", "1.005|KWD": "1.005 KWD",
		"15000.50|IDR": "15,000.50 IDR", "9999999999.99|USD": "9,999,999,999.99 USD", "007.100|GBP": "7.10 GBP",
		"10000000000|USD": "invalid_amount:over_limit", "99999999999999999999|JPY": "invalid_amount:over_limit",
		"1.005|USD": "invalid_amount:too_fine", "0.5|JPY": "invalid_amount:too_fine", "-1|USD": "invalid_amount:negative",
		"1,200.00|USD": "invalid_amount:not_decimal", "1e3|USD": "invalid_amount:not_decimal", "1.|USD": "invalid_amount:not_decimal",
		"+1|USD": "invalid_amount:not_decimal", "1.2.3|USD": "invalid_amount:not_decimal", "|USD": "invalid_amount:not_decimal",
		"1|": "invalid_currency:none", "1|RMB": "invalid_currency", "1|XXX": "invalid_currency",
	} {
		decimal, currency, _ := strings.Cut(given, "|")
		a, err := Parse(decimal, currency)
		got := a.String()
		if err != nil {
			got = problem.From(err).ID()
		}
		if got != want {
			t.Errorf("%q: %s; want %s", given, got, want)
		}
	}
}

func TestCurrenciesStayApart(t *testing.T) {
	var sums Sums
	if data, _ := json.Marshal(sums); string(data) != "[]" {
		t.Errorf("no sums: %s", data)
	}
	sums.Add(Amount{"USD", 10}, Amount{}, Amount{"JPY", 500}, Amount{"USD", 20})
	if data, _ := json.Marshal(sums); string(data) != `[{"currency":"JPY","amount":"500"},{"currency":"USD","amount":"0.30"}]` {
		t.Errorf("sums: %s", data)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("59.90", "CNY")
	f.Add("0012.0", "jpy")
	f.Fuzz(func(t *testing.T, decimal, currency string) {
		a, err := Parse(decimal, currency)
		if err != nil {
			return
		}
		given, _ := new(big.Rat).SetString(strings.TrimSpace(decimal))
		if kept, _ := new(big.Rat).SetString(a.Decimal()); kept.Cmp(given) != 0 {
			t.Errorf("%q became %s", decimal, a)
		}
	})
}
