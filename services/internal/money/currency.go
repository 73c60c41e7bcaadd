package money

import (
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// places holds the minor units of ISO 4217, with some codes that were withdrawn
// lately. Stored amounts depend on it, so an entry never changes or goes. It is not
// x/text/currency's table, which is CLDR's and gives the rupiah, say, no places.
var places = func() map[string]int {
	all := map[string]int{}
	for n, codes := range map[int]string{
		0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
		2: `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD
			CAD CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
			GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR
			LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB
			PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP
			SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG ZWL`,
		3: "BHD IQD JOD KWD LYD OMR TND",
		4: "CLF UYW",
	} {
		for code := range strings.FieldsSeq(codes) {
			all[code] = n
		}
	}
	return all
}()

// Currency returns the ISO 4217 code that text spells in any case. Errors name the
// field "currency".
func Currency(text string) (string, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if code == "" {
		return "", problem.Field("currency", "invalid_currency:none", "is needed with an amount: give an ISO 4217 code, such as CNY or USD")
	}
	if _, known := places[code]; !known {
		return "", problem.Field("currency", "invalid_currency", "{value:.16q} is not an ISO 4217 code, such as CNY or USD", text)
	}
	return code, nil
}

// Places returns the number of decimal places of a code that Currency gave.
func Places(code string) int { return places[code] }
