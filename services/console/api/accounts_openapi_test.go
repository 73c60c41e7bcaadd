package api

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/cloudwego/hertz/pkg/common/config"
	"github.com/cloudwego/hertz/pkg/route"
	"go.yaml.in/yaml/v3"

	"github.com/hopline/hopline/idl"
)

func TestTheDescriptionHasExactlyTheRoutesServed(t *testing.T) {
	var spec struct{ Paths map[string]map[string]any }
	if err := yaml.Unmarshal([]byte(idl.OpenAPI), &spec); err != nil {
		t.Fatal(err)
	}
	described := map[Route]bool{}
	for path, operations := range spec.Paths {
		for method := range operations {
			described[Route{strings.ToUpper(method), path}] = true
		}
	}
	r := NewRouter(route.NewEngine(config.NewOptions([]config.Option{{F: func(o *config.Options) { o.DisablePrintRoute = true }}})),
		nil, slog.New(slog.DiscardHandler), nil)
	MountLinks(r, nil)
	MountStatus(r, nil)
	MountStats(r, nil)
	MountConversions(r, nil, nil)
	MountEvents(r, nil)
	MountABTests(r, nil, nil, nil)
	MountShares(r, nil)
	MountCampaigns(r, nil)
	MountAccounts(r, nil)
	MountDomains(r, nil)
	MountAdministration(r, nil)
	for _, served := range r.Routes() {
		if !described[served] {
			t.Errorf("idl/openapi.yaml lacks %v", served)
		}
		delete(described, served)
	}
	for route := range described {
		t.Errorf("%v is described but not served", route)
	}
}
