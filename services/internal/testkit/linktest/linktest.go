// Package linktest makes a link with every field set, so that a test fails where
// a new field has been forgotten.
package linktest

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
)

// fixed holds, by path, the fields that a made-up value would not be valid for.
// Each has one value for an even seed and one for an odd seed.
var fixed = map[string][2]any{
	"RedirectStatus":      {307, 308},
	"StartsAt":            {date(2020), date(2021)},
	"ExpiresAt":           {date(2200), date(2201)},
	"Preview.Image":       {"https://example.com/even.png", "https://example.com/odd.png"},
	"Rules.ID":            {7, 7},
	"LastRuleID":          {7, 7},
	"Variants.ID":         {9, 9},
	"LastVariantID":       {9, 9},
	"Rules.When.Device":   {"phone", "tablet"},
	"Rules.When.OS":       {"ios", "android"},
	"Rules.When.App":      {"wechat", "alipay"},
	"Rules.When.Country":  {"CN", "GB"},
	"Rules.When.Language": {"zh-CN", "en"},
	"Metadata":            {`{"a":"<&>","n":[1]}`, `{"b":null}`},
	"PasswordHash":        {"even", "odd"},
}

func date(year int) int64 { return time.Date(year, 2, 3, 4, 5, 6, 7e6, time.UTC).UnixMilli() }

// Full returns settings in which no field is empty, and no two have the same text.
// All but PasswordHash are valid and clean. Another seed gives other values.
func Full(tb testing.TB, seed int) (s link.Settings) {
	fill(tb, reflect.ValueOf(&s).Elem(), "", seed)
	return s
}

func fill(tb testing.TB, v reflect.Value, path string, seed int) {
	if values, ok := fixed[path]; ok && v.Kind() != reflect.Slice {
		v.Set(reflect.ValueOf(values[seed%2]).Convert(v.Type()))
		return
	}
	switch text := strings.ToLower(path) + strings.Repeat("_", seed); {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			fill(tb, value, strings.TrimPrefix(path+"."+field.Name, "."), seed)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(tb, v.Index(0), path, seed)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(100*len(path) + seed))
	case v.Kind() == reflect.String && strings.HasSuffix(path, "URL"):
		v.SetString("https://example.com/?a=1&b=" + text)
	case v.Kind() == reflect.String:
		v.SetString(text)
	default:
		tb.Fatalf("linktest cannot fill %s, of the type %s", path, v.Type())
	}
}

// WantSame fails the test for each field that differs, and says where that was seen.
func WantSame(tb testing.TB, where string, got, want link.Settings) {
	tb.Helper()
	for field, value := range reflect.ValueOf(got).Fields() {
		if wanted := reflect.ValueOf(want).FieldByIndex(field.Index); !reflect.DeepEqual(value.Interface(), wanted.Interface()) {
			tb.Errorf("%s: %s is %v; want %v", where, field.Name, value, wanted)
		}
	}
}
