package api

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestAnUnknownParameterIsAnsweredWithTheNearest(t *testing.T) {
	for _, c := range []struct{ method, path, name, nearest string }{
		{"GET", "/api/v1/campaigns/{id}/sheet", "not_clicked", "clicked"},
		{"GET", "/api/v1/export", "tags", "tag"},
		{"GET", "/api/v1/links", "Group_ID", "group"},
		{"GET", "/api/v1/workspace/stats", "Format", "format"},
		{"GET", "/api/v1/workspace/clicks.csv", "bots", "bot"},
		{"POST", "/api/v1/imports", "dryrun", "dry_run"},
		{"GET", "/api/v1/account", "limit", ""},
	} {
		route := Route{c.method, c.path}
		if p := problem.From(checkQuery(route, []string{c.name})); p.Code != "unknown_parameter" || p.Field != c.name || p.Values["nearest"] != c.nearest {
			t.Errorf("%s?%s gives %+v, want the nearest to be %q", c.path, c.name, p, c.nearest)
		}
		if err := checkQuery(route, []string{c.nearest}); err != nil && c.nearest != "" {
			t.Errorf("%s?%s gives %v", c.path, c.nearest, err)
		}
	}
}

func TestAParameterThatIsNearToNoneIsAnsweredWithAll(t *testing.T) {
	if p := problem.From(checkQuery(Route{"GET", "/api/v1/workspace/stats"}, []string{"timezone"})); !strings.Contains(p.Detail, ", tz,") {
		t.Errorf("the answer is %q", p.Detail)
	}
}

func TestASecondValueOfAFilterIsNotPassedOver(t *testing.T) {
	if p := problem.From(checkQuery(Route{"GET", "/api/v1/export"}, []string{"tag", "q", "tag"})); p.Code != "repeated_parameter" || p.Field != "tag" {
		t.Errorf("the answer is %+v", p)
	}
}
