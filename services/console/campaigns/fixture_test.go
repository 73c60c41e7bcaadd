package campaigns

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"log/slog"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/creator/jobs"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const adminKey = "a-key-for-the-campaign-tests-0123456789"

// fixture is a console and a creator. The creator works on jobs only during finish.
type fixture struct {
	*Service
	t       *testing.T
	ctx     context.Context
	actor   account.Actor
	worker  *jobs.Worker
	metrics *prometheus.Registry
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		metrics := prometheus.NewRegistry()
		cfg.Metrics = metrics
		f := newFixture(t, storetest.Open(t, cfg))
		f.metrics = metrics
		test(t, f)
	})
}

func onSQLite(t *testing.T) *fixture { return newFixture(t, storetest.Open(t, storetest.SQLite(t))) }

func newFixture(t *testing.T, s *store.Store) *fixture { return withRedis(t, s, nil) }

func withRedis(t *testing.T, s *store.Store, cache *redis.Client) *fixture {
	log, credential := slog.New(slog.DiscardHandler), account.Credential{Token: adminKey}
	ctx := account.WithCredential(t.Context(), credential)
	must(0, directory.SetBaseURL(ctx, s, "https://go.example", true))
	guard := must(auth.New(ctx, auth.Config{Store: s, AdminKey: adminKey, Log: log}))
	t.Cleanup(func() { must(0, guard.Close(context.Background())) })
	dir := must(directory.Open(ctx, s))
	writes := must(creator.New(creator.Config{
		Store: s, Directory: dir, Follower: changelog.New(changelog.Config{Store: s, Log: log}), Guard: guard, Limiter: ratelimit.New(ratelimit.Config{Off: true}), Log: log,
		Redis: cache,
	}))
	worker := jobs.New(jobs.Config{Store: s, Directory: dir, Creator: writes, Redis: cache, Log: log})
	service := New(Config{Store: s, Directory: dir, Creator: writes, Links: links.New(s, dir, writes), Ledger: ledger.New(s, dir, guard), Audit: guard.Record, Wake: worker.Wake, TempDir: t.TempDir(), Log: log})
	return &fixture{Service: service, t: t, ctx: ctx, actor: must(guard.Authenticate(ctx, dir.Current(), credential)), worker: worker}
}

// upload takes the form's other fields as a query.
func (f *fixture) upload(file, fields string) *Upload {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, values := range must(url.ParseQuery(fields)) {
		must(0, form.WriteField(name, values[0]))
	}
	must(io.WriteString(must(form.CreateFormFile("file", "list.csv")), file))
	must(0, form.Close())
	return must(f.Receive(f.actor, form.FormDataContentType(), &body))
}

func (f *fixture) create(file, fields string) (campaign.Job, error) {
	up := f.upload(file, fields)
	defer up.Close()
	return f.Create(f.ctx, f.actor, up, "")
}

func (f *fixture) bring(file, fields string) (campaign.Job, error) {
	up := f.upload(file, fields)
	defer up.Close()
	return f.Import(f.ctx, f.actor, up, "")
}

// finish lets the creator work until a job that has just been started has ended.
func (f *fixture) finish(job campaign.Job, err error) campaign.Job {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
	ctx, stop := context.WithCancel(f.ctx)
	var working sync.WaitGroup
	working.Go(func() { _ = f.worker.Run(ctx) })
	defer working.Wait()
	defer stop()
	if job = must(f.Wait(ctx, job)); job.State == campaign.Failed {
		f.t.Fatal(job.Error)
	}
	return job
}

func scopeOf(job campaign.Job) Scope { return Scope{Kind: job.Kind, ID: job.ID} }

func (f *fixture) fix(scope Scope, find, replace string) (campaign.Job, error) {
	return f.Fix(f.ctx, f.actor, scope, campaign.Replacement{Find: find, Replace: replace}, "")
}

func (f *fixture) newLink(code, destination string, groupID int64) link.Link {
	return must(f.cfg.Links.Create(f.ctx, f.actor, link.Draft{Code: code, GroupID: groupID, Settings: link.Settings{URL: destination}}, "")).Link
}

func (f *fixture) link(code string) (link.Link, error) {
	return f.cfg.Creator.GetLink(f.ctx, link.Ref{Code: code})
}

// wantPaths takes pairs of a code and the path of its destination.
func (f *fixture) wantPaths(pairs ...string) {
	f.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if l, err := f.link(pair[0]); err != nil || campaign.Readable(l.URL) != "https://a.com"+pair[1] {
			f.t.Errorf("%s leads to %s (%v), want %s", pair[0], l.URL, err, pair[1])
		}
	}
}

func (f *fixture) wantRefusal(err error, id string, phrases ...string) {
	f.t.Helper()
	if err == nil || problem.From(err).ID() != id || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(err.Error(), phrase) }) {
		f.t.Errorf("got %v, want %s with %q", err, id, phrases)
	}
}

// sheet returns a download's name and its columns by header.
func (f *fixture) sheet(job campaign.Job, q RowQuery) (string, map[string][]string) {
	file := must(f.Sheet(f.ctx, f.actor, job.Kind, job.ID, SheetQuery{RowQuery: q}))
	defer file.Close()
	rows := must(csv.NewReader(bytes.NewReader(bytes.TrimPrefix(must(io.ReadAll(file)), []byte("\ufeff")))).ReadAll())
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			columns[rows[0][i]] = append(columns[rows[0][i]], cell)
		}
	}
	return file.FileName, columns
}

func (f *fixture) want(got []string, want ...string) {
	f.t.Helper()
	if !slices.Equal(got, want) {
		f.t.Errorf("got %q, want %q", got, want)
	}
}

// stored returns all the text that the database holds of a job's rows and their errors.
func (f *fixture) stored(job campaign.Job) (text string) {
	db := must(f.shard(f.ctx, job.GroupID))
	for seq := range must(f.reload(f.ctx, job)).Spec.Chunks {
		for _, row := range must(campaigndb.Rows(f.ctx, db, job, seq)) {
			text += strings.Join(slices.Concat(row.Cells, row.Behind), " ") + "\n"
		}
		for _, outcome := range must(campaigndb.Outcomes(f.ctx, db, job, seq)) {
			text += outcome.ErrorText() + "\n"
		}
	}
	return text
}
