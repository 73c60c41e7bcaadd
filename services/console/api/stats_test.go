package api

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/internal/click/dimension"
)

func TestTheDescriptionHasEveryDimension(t *testing.T) {
	type parameter struct {
		Ref  string `yaml:"$ref"`
		Name string
	}
	var spec struct {
		Paths map[string]struct {
			Get struct{ Parameters []parameter }
		}
		Components struct{ Parameters map[string]parameter }
	}
	if err := yaml.Unmarshal([]byte(idl.OpenAPI), &spec); err != nil {
		t.Fatal(err)
	}
	logs := 0
	for path, route := range spec.Paths {
		if !strings.HasSuffix(strings.TrimSuffix(path, ".csv"), "/clicks") {
			continue
		}
		logs++
		for _, d := range dimension.All {
			if !slices.ContainsFunc(route.Get.Parameters, func(p parameter) bool {
				return spec.Components.Parameters[strings.TrimPrefix(p.Ref, "#/components/parameters/")].Name == d.Name
			}) {
				t.Errorf("%s lacks the filter %s", path, d.Name)
			}
		}
	}
	if logs == 0 {
		t.Error("no route gives the access log")
	}
	for _, d := range dimension.All {
		if !strings.Contains(idl.OpenAPI, " "+d.Name+`: { $ref: "#/components/schemas/Breakdown" }`) {
			t.Errorf("a report lacks the breakdown %s", d.Name)
		}
	}
}
