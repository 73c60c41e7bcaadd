package creator

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	_ "github.com/hopline/hopline/services/internal/testkit/backfills"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestOneOfManyEditsOfAVersionWins(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		ref := link.Ref{Code: f.create(to(1))[0].Link.Code, IfVersion: 1}
		var wg sync.WaitGroup
		var won atomic.Int32
		for i := range 8 {
			wg.Go(func() {
				_, err := f.UpdateLink(f.ctx, ref, link.Patch{Fields: []string{"title"}, Settings: link.Settings{Title: fmt.Sprint(i)}})
				if err == nil {
					won.Add(1)
				} else if !problem.Is(err, problem.PreconditionFailed) {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		_, err := f.ChangeLink(f.ctx, ref, link.Delete, 0)
		if l := must(f.GetLink(f.ctx, ref)); won.Load() != 1 || l.Version != 2 || !problem.Is(err, problem.PreconditionFailed) {
			t.Errorf("%d edits won, the version is %d, and a late delete gave %v", won.Load(), l.Version, err)
		}
	})
}

func TestALinkStoredWithNoIDsGetsThem(t *testing.T) {
	variants := func(paths ...string) (s link.Settings) {
		for _, path := range paths {
			s.Variants = append(s.Variants, link.Variant{URL: to(path).URL, Weight: 1})
		}
		s.URL = to("").URL
		return s
	}
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		l := f.create(to(""))[0].Link
		ref := link.Ref{Code: l.Code}
		_, group, err := f.cfg.Directory.Current().AnyLink(f.ctx, ref)
		must(0, err)
		// As format 1 did: A and B, then B alone.
		change := linkdb.Change{Before: l, After: l}
		change.Before.Settings, change.After.Settings = variants("a", "b"), variants("b")
		must(0, s.Shard(group.Shard).Tx(f.ctx, func(tx store.DB) error {
			return linkdb.Save(f.ctx, tx, []linkdb.Change{change}, linkdb.Cause{At: 1, Action: link.Update})
		}))
		want := func(l link.Link, want string) {
			t.Helper()
			got := ""
			for _, v := range l.Variants {
				got += fmt.Sprint(v.URL[len(v.URL)-1:], v.ID)
			}
			if got != want {
				t.Errorf("the variants are %s; want %s", got, want)
			}
		}
		update := func(paths ...string) link.Link {
			return must(f.UpdateLink(f.ctx, ref, link.Patch{Fields: []string{"variants"}, Settings: variants(paths...)}))
		}
		want(must(f.GetLink(f.ctx, ref)), "b1")
		want(update("c", "b"), "c4b1")
		want(must(f.ChangeLink(f.ctx, ref, link.Revert, 1)), "a3b1")
		want(update(), "")
		want(update("d"), "d5")
	})
}

// Stored idempotency keys hold a digest of this text.
func TestAListInPiecesIsItsJSON(t *testing.T) {
	for _, drafts := range [][]link.Draft{nil, {}, {to("<a>")}, {to("a"), to("b")}} {
		if got, want := bytes.Join(slices.Collect(jsonPieces(drafts)), nil), must(json.Marshal(drafts)); !bytes.Equal(got, want) {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func auditDetails(t *testing.T, s *store.Store) (details []string) {
	must(0, s.Control().Select(t.Context(), &details, "SELECT detail FROM $.audit_log ORDER BY created_at, id"))
	return details
}

func TestTheAuditLogHoldsNoDestination(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		ref := link.Ref{Code: f.create(to("secret"))[0].Link.Code}
		must(f.UpdateLink(f.ctx, ref, link.Patch{Fields: []string{"url"}, Settings: to("secret-too").Settings}))
		must(f.ChangeLink(f.ctx, ref, link.Revert, 1))
		must(0, f.cfg.Guard.Close(context.Background()))
		if details := auditDetails(t, s); len(details) < 3 || strings.Contains(fmt.Sprint(details), "secret") {
			t.Errorf("the log holds %q", details)
		}
	})
}

func TestAnUpgradeTakesDestinationsOutOfTheAuditLog(t *testing.T) {
	const short, secret = "https://go.example/a", "https://example.com/?phone=138: 1"
	entries := [][4]string{
		{"link.create", short, secret, ""},
		{"link.create", "2 links", "the last is " + short, "the last is " + short},
		{"link.update", short, "title, url: " + secret, "title, url"},
		{"link.update", short, "tags", "tags"},
		{"link.revert", short, secret, ""},
		{"rewrite.create", "Spring", `"a" to "` + secret + `" in 2 links`, ""},
		{"rewrite.undo", "Spring", `"a" to "` + secret + `"`, ""},
		{"tag.rename", "a", "b: c", "b: c"},
		{"link.export", "links", "{Group:7 Domain: Text:李 13800000002 Tag:短信 State:}", "{Group:7 Domain: Text:*** Tag:短信 State:}"},
		{"link.export", "links", "{Group: Domain: Text:" + secret, "{Group: Domain: Text:***"},
		{"link.export", "links", "{Group: Domain: Text: Tag:sms State:}", "{Group: Domain: Text: Tag:sms State:}"},
	}
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		for i, e := range entries {
			must(s.Control().Exec(t.Context(), `INSERT INTO $.audit_log (created_at, id, workspace_id, account_id, account_name, key_id, action, subject, detail)
				VALUES (1, ?, 1, 1, 'admin', 0, ?, ?, ?)`, i, e[0], e[1], e[2]))
		}
	}, func(t *testing.T, s *store.Store) {
		if got := auditDetails(t, s); !slices.EqualFunc(got, entries, func(got string, e [4]string) bool { return got == e[3] }) {
			t.Errorf("the log holds %q", got)
		}
	})
}
