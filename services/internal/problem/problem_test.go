package problem

import "testing"

func TestValuesAreNamedAndStayText(t *testing.T) {
	p := Field("code", "invalid_code:long", "{code:.7q} has over {limit} bytes; see {column}", "{limit}\nmore", 9)
	if want := `code: "{limit}" has over 9 bytes; see {column}`; p.Detail != want || p.Code != "invalid_code" || p.Variant != "long" {
		t.Errorf("got %+v, want %s", p, want)
	}
	if got, want := p.Fill("{limit}: {code} {other}"), `9: "{limit}" {other}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
