package reference

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/idl"
)

func TestEveryOperationIsLaidOut(t *testing.T) {
	document, err := Parse([]byte(idl.OpenAPI))
	if err != nil {
		t.Fatal(err)
	}
	operations := map[string]Operation{}
	for _, section := range document.Sections {
		for _, o := range section.Operations {
			operations[o.ID] = o
			for _, parameter := range o.Parameters {
				if parameter.Name == "" {
					t.Errorf("%s has a parameter with no name", o.ID)
				}
			}
		}
	}
	if want := strings.Count(idl.OpenAPI, "operationId:"); len(operations) != want {
		t.Errorf("%d operations are laid out, of %d", len(operations), want)
	}
	if got := operations["createLinks"].Example("https://go.example.com"); !strings.Contains(got, `-d '{"links": [{"url": "https://example.com/"}]}'`) {
		t.Errorf("the example of a batch is %s", got)
	}
}
