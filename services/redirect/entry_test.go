package redirect

import (
	"testing"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/testkit/linktest"
)

func TestEveryFieldOfALinkSurvivesTheCache(t *testing.T) {
	want := linktest.Full(t, 0)
	e, err := decode(link.Key{DomainID: 1, Code: "a"}, newEntry(link.Key{}, &link.Link{Settings: want}, changelog.Stamp{}).encode())
	if err != nil {
		t.Fatal(err)
	}
	got := e.options.Settings
	got.URL = e.url
	want.Title, want.Tags, want.ExternalID, want.Metadata = "", nil, "", "" // a redirect has no use for these
	linktest.WantSame(t, "cache", got, want)
}
