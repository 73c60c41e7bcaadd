package creator

import (
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestGeneratedCodesAvoidFragmentsAndChosenOnesDoNot(t *testing.T) {
	// About one code in twelve would hold one of these.
	var words []string
	for _, first := range "aeios" {
		for _, second := range "aeios" {
			for _, third := range "aeios" {
				words = append(words, string([]rune{first, second, third}))
			}
		}
	}
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		f.cfg.Avoid = must(link.ParseFragments(words))
		for _, strategy := range []link.Strategy{link.Snowflake, link.Random, link.Hash, link.Counter} {
			group := must(f.CreateGroup(f.ctx, link.Group{Name: string(strategy), Strategy: strategy, CodeLength: 8}, ""))
			drafts := make([]link.Draft, 200)
			for i := range drafts {
				drafts[i] = to(i)
				drafts[i].GroupID = group.ID
			}
			for _, r := range f.create(drafts...) {
				if r.Err != nil || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(r.Link.Code), word) }) {
					t.Fatalf("%s gave %q, %v", strategy, r.Link.Code, r.Err)
				}
			}
		}
		chosen := to("sea")
		chosen.Code = "sea"
		if r := f.create(chosen)[0]; r.Err != nil {
			t.Errorf("a chosen code was refused: %v", r.Err)
		}
	})
}
