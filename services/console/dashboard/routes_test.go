package dashboard

import (
	"os"
	"strings"
	"testing"
)

// The table is with the tests that run the program, which cannot see the site map.
func TestEveryPageHasARule(t *testing.T) {
	const path = "../../../scripts/harness/e2e/accounts_pages_test.go"
	table, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parameters := strings.NewReplacer(":id", "{id}", ":token", "$report")
	for _, e := range new(Dashboard).siteMap() {
		route := e.method + " /-/" + parameters.Replace(e.path)
		_, rest, found := strings.Cut(string(table), "\t{\""+route+`", `)
		row, _, _ := strings.Cut(rest, "\n")
		if !found {
			t.Errorf("%s lacks %s", path, route)
		} else if strings.Contains(row, "accountsPublic") != (e.options&public != 0) {
			t.Errorf("%s and the site map disagree on whether %s is public", path, route)
		}
	}
}
