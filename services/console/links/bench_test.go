package links

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const benchLinks = 50_000

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// BenchmarkGroups reports how much longer a workspace's lists take with 10,000
// groups than with 200, for the same links. Run it with -benchtime 1x.
func BenchmarkGroups(b *testing.B) {
	for _, engine := range []string{"sqlite", "mysql"} {
		b.Run(engine, func(b *testing.B) {
			few, many := newWorkspace(b, engine, 200), newWorkspace(b, engine, 10_000)
			for name, work := range map[string]func(workspace){
				"first-page":  func(w workspace) { w.list(Query{}, 50) },
				"by-clicks":   func(w workspace) { w.list(Query{Sort: "clicks"}, 50) },
				"search-rare": func(w workspace) { w.list(Query{Filter: Filter{Text: "/12345/"}}, 1) },
				"search-none": func(w workspace) { w.list(Query{Filter: Filter{Text: "nowhere"}, Sort: "clicks"}, 0) },
				"by-tag":      func(w workspace) { w.list(Query{Filter: Filter{Tag: "tag 30"}}, 50) },
				"tags":        func(w workspace) { must(w.Tags(b.Context(), w.actor, TagQuery{})) },
				"groups":      func(w workspace) { must(w.FindGroups(b.Context(), w.actor, GroupQuery{NewestFirst: true})) },
				"export":      workspace.export,
				"new-group":   func(w workspace) { w.addGroups(1); w.list(Query{}, 50) },
			} {
				times := medians(func() { work(few) }, func() { work(many) })
				b.ReportMetric(times[1].Seconds()*1000, name+"-ms")
				b.ReportMetric(float64(times[1])/float64(times[0]), name+"-ratio")
			}
		})
	}
}

// medians times pieces of work, which take turns for about a second.
func medians(work ...func()) (middle []time.Duration) {
	times := make([][]time.Duration, len(work))
	for began := time.Now(); len(times[0]) < 3 || (len(times[0]) < 51 && time.Since(began) < time.Second); {
		for i, fn := range work {
			start := time.Now()
			fn()
			times[i] = append(times[i], time.Since(start))
		}
	}
	for _, some := range times {
		middle = append(middle, slices.Sorted(slices.Values(some))[len(some)/2])
	}
	return middle
}

type workspace struct {
	*Service
	b     *testing.B
	actor account.Actor
}

func openStore(b *testing.B, engine string) *store.Store {
	config := storetest.SQLite
	if engine == "mysql" {
		config = storetest.MySQL
	}
	cfg := config(b)
	cfg.Shards = 0 // as many as an installation gets
	return storetest.Open(b, cfg)
}

func newWorkspace(b *testing.B, engine string, groups int) workspace {
	ctx, s := b.Context(), openStore(b, engine)
	must(0, directory.SetBaseURL(ctx, s, "https://go.example", true))
	w := workspace{New(s, must(directory.Open(ctx, s)), nil), b, account.Actor{AccountID: 1, Role: account.Viewer}}
	must(0, s.Change(ctx, func(tx store.DB) error {
		made, err := controldb.InsertWorkspace(ctx, s, tx, "Team")
		w.actor.WorkspaceID = made.ID
		return err
	}))
	all, byShard := w.addGroups(groups), map[int][]linkdb.New{}
	for i := range benchLinks {
		group := all[i*groups/benchLinks]
		byShard[group.Shard] = append(byShard[group.Shard], linkdb.New{Link: benchLink(group, i)})
	}
	for shard, links := range byShard {
		must(0, s.Shard(shard).Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, links) }))
	}
	return w
}

func benchLink(group link.Group, i int) *link.Link {
	l := &link.Link{ID: int64(i + 1), GroupID: group.ID, WorkspaceID: group.WorkspaceID, CreatedAt: int64(i + 1), Version: 1}
	l.Code, l.URL = fmt.Sprintf("%08x", uint32(i)*2654435761), fmt.Sprintf("https://example.com/%d/spring?utm_source=sms", i)
	if l.Key = (link.Key{DomainID: 1, Code: l.Code}); i%10 == 0 {
		l.Clicks, l.Tags = int64(i%97), []string{fmt.Sprint("tag ", i%200)}
	}
	return l
}

func (w workspace) addGroups(n int) []link.Group {
	ctx, groups := w.b.Context(), make([]link.Group, n)
	must(0, w.store.Change(ctx, func(tx store.DB) error {
		for i := range groups {
			groups[i] = link.Group{WorkspaceID: w.actor.WorkspaceID, Name: fmt.Sprint("Campaign ", i)}
			must(0, controldb.InsertGroup(ctx, w.store, tx, &groups[i]))
		}
		return nil
	}))
	must(w.directory.Fresh(ctx))
	return groups
}

func (w workspace) list(q Query, want int) {
	q.Limit = 50
	page := must(w.List(w.b.Context(), w.actor, q))
	if must(w.GroupsOf(w.b.Context(), page.Items)); len(page.Items) != want {
		w.b.Fatalf("%+v gave %d links, want %d", q, len(page.Items), want)
	}
}

func (w workspace) export() {
	scanner := must(w.Scan(w.b.Context(), w.actor, Filter{}))
	for read := 0; read < benchLinks; {
		links, group, err := scanner.Next(w.b.Context())
		if err != nil || len(links) == 0 || group.ID != links[0].GroupID {
			w.b.Fatalf("after %d links: %v", read, err)
		}
		read += len(links)
	}
}

// BenchmarkWorkspaceIndexes reports how much longer it takes to insert links and
// to raise their counters with the workspace's indexes than without.
func BenchmarkWorkspaceIndexes(b *testing.B) {
	const batch = 1000
	for _, engine := range []string{"sqlite", "mysql"} {
		b.Run(engine, func(b *testing.B) {
			ctx, shards := b.Context(), []store.DB{openStore(b, engine).Shard(0), openStore(b, engine).Shard(0)}
			for _, table := range []string{"links", "link_counts", "link_tags"} {
				statement := "DROP INDEX " + table + "_by_workspace"
				if engine == "mysql" {
					statement += " ON $." + table
				}
				must(shards[0].Exec(ctx, statement))
			}
			var made, rounds [2]int
			insert := func(n int) {
				links := make([]linkdb.New, batch)
				for i := range links {
					links[i].Link = benchLink(link.Group{ID: 1, WorkspaceID: 1}, made[n]+i)
				}
				made[n] += batch
				must(0, shards[n].Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, links) }))
			}
			count := func(n int) {
				rounds[n]++
				must(shards[n].Exec(ctx, "UPDATE $.link_counts SET clicks = clicks + 1 WHERE group_id = 1 AND link_id > ? AND link_id <= ?",
					rounds[n]%3*batch, (rounds[n]%3+1)*batch))
			}
			inserts := medians(func() { insert(0) }, func() { insert(1) })
			counts := medians(func() { count(0) }, func() { count(1) })
			b.ReportMetric(float64(inserts[1])/float64(inserts[0]), "insert-ratio")
			b.ReportMetric(float64(counts[1]-counts[0])/batch/1000, "added-µs/counter")
		})
	}
}
