package campaigns

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const (
	annsPhone = "13800138000"
	annAndBob = "name,phone\nAnn," + annsPhone + "\nBob,13800138001\n"
)

// interrupted runs meanwhile when a follow-up has read its rows and not yet stored them.
type interrupted struct {
	link.Creator
	meanwhile func()
}

func (c interrupted) CreateGroup(ctx context.Context, group link.Group, key string) (link.Group, error) {
	c.meanwhile()
	return c.Creator.CreateGroup(ctx, group, key)
}

// settle lets the creator do every job that is under way.
func (f *fixture) settle() {
	for _, db := range f.cfg.Store.Shards() {
		f.finishAll(must(campaigndb.Busy(f.ctx, db, f.actor.WorkspaceID)))
	}
}

func TestAFollowUpThatAnErasureOvertakesIsDeleted(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		for name, meanwhile := range map[string]func(){
			"begun": func() { f.startErasing(annsPhone, 1) },
			"ended": func() { f.finishAll(f.startErasing(annsPhone, 1)) },
		} {
			first, writes := f.finish(f.create(annAndBob, byPhone)), f.cfg.Creator
			follow := func() (campaign.Job, error) {
				return f.FollowUp(f.ctx, f.actor, first.ID, FollowUp{Who: campaign.NotClicked}, name)
			}
			f.cfg.Creator = interrupted{writes, meanwhile}
			_, err := follow()
			f.cfg.Creator = writes
			f.wantRefusal(err, "erased:while_copying")
			f.settle()
			for _, db := range f.cfg.Store.Shards() {
				var copies int
				if must(0, db.Get(f.ctx, &copies, "SELECT COUNT(*) FROM $.job_chunks WHERE job_id > ?", first.ID)); copies != 0 {
					t.Errorf("%s: %d copied chunks remain", name, copies)
				}
			}
			f.wantNames(f.finish(follow()), RowQuery{}, "Bob") // with the same key
			f.want(f.found(annsPhone))
		}
	})
}

func TestAnErasureReachesAFollowUpThatStartedAfterItsSearch(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		first := f.finish(f.create(annAndBob, byPhone))
		sightings, _, err := f.locate(f.ctx, f.actor.WorkspaceID, annsPhone)
		second := f.finish(f.follow(must(first, err), campaign.NotClicked, nil))
		rows, started, err := f.eraseWithCopies(f.ctx, f.actor, annsPhone, sightings)
		if f.finishAll(must(started, err)); rows != 2 {
			t.Errorf("%d rows were erased", rows)
		}
		f.wantHeld(second, []string{"u=13800138001"}, annsPhone)
	})
}

func TestAnErasureOutlastsItsGroup(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		// The erasure is kept in the group of the newest campaign of a shard.
		var other, newest campaign.Job
		for byShard := map[int]campaign.Job{}; other.ID == 0; {
			newest = f.finish(f.create(annAndBob, byPhone))
			shard := must(f.shard(f.ctx, newest.GroupID)).Index
			other, byShard[shard] = byShard[shard], newest
		}
		db := must(f.shard(f.ctx, newest.GroupID))
		_, started, err := f.ErasePerson(f.ctx, f.actor, annsPhone)
		if err := f.cfg.Creator.DeleteGroup(f.ctx, newest.GroupID); err != nil {
			t.Fatal(err)
		}
		f.finishAll(must(started, err))
		f.wantHeld(other, []string{"u=13800138001"}, annsPhone)
		if must(groupdb.Unwiped(f.ctx, db, newest.GroupID)) {
			t.Error("the erasure ended before the deleted group was wiped")
		}
	})
}

func TestADeletionLeavesNothingInSQLitesFilesOrRedis(t *testing.T) {
	address := os.Getenv("HOPLINE_TEST_REDIS")
	if address == "" {
		t.Skip("HOPLINE_TEST_REDIS is not set; scripts/test starts the servers and sets it")
	}
	cache := must(redis.Open(redis.Config{URL: address, Prefix: rand.Text(), Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)}))
	defer cache.Close()
	cfg := storetest.SQLite(t)
	f := withRedis(t, storetest.Open(t, cfg), cache)
	deleteCampaign := func(job campaign.Job) { f.finish(f.Delete(f.ctx, f.actor, job.ID)) }
	deleteGroup := func(job campaign.Job) {
		must(0, f.cfg.Creator.DeleteGroup(f.ctx, job.GroupID))
		ctx, stop := context.WithCancel(f.ctx)
		var clearing sync.WaitGroup
		clearing.Go(func() { _ = f.cfg.Creator.(*creator.Service).ClearGroups(ctx) })
		defer clearing.Wait()
		defer stop()
		db := must(f.shard(f.ctx, job.GroupID))
		for end := time.Now().Add(30 * time.Second); must(groupdb.Unwiped(f.ctx, db, job.GroupID)) && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
	}
	shared := must(f.cfg.Creator.CreateGroup(f.ctx, link.Group{Name: "Shared"}, ""))
	for _, c := range []struct {
		name, fields string
		remove       func(campaign.Job)
	}{{"alone", "", deleteCampaign}, {"joined", fmt.Sprint("&group=", shared.ID), deleteCampaign}, {"grouped", "", deleteGroup}} {
		file, cell := "phone,title,tags\n", "cell-of-"+c.name
		for i := range 300 {
			file += fmt.Sprintf("%s%d,%[1]s-title%[2]d,%[1]s-tag%[2]d\n", cell, i)
		}
		job := f.finish(f.create(file, "title_column=title&tags_column=tags&"+byPhone+c.fields))
		made := f.allRows(job)[299].Links[0]
		key := f.cfg.Directory.Current().DomainByID(made.DomainID).Key(made.Code)
		must(must(f.shard(f.ctx, job.GroupID)).Exec(f.ctx, `INSERT INTO $.click_log (group_id, at, seq, link_id, outcome, firsts, rule, variant, visitor,
			bot_reason, country, region, city, browser, os, device, referrer_host, ip, referrer, user_agent)
			VALUES (?, 1, 1, ?, 1, 0, 0, 0, 0, '', '', '', '', '', '', '', '', '', ?, ?)`, job.GroupID, made.ID, cell, cell))
		name := cache.Key(fmt.Sprint(link.SharedPrefix, key.DomainID, ":", key.Code))
		must(0, cache.Do(f.ctx, func(ctx context.Context, conn goredis.UniversalClient) error {
			return conn.Set(ctx, name, cell, time.Minute).Err()
		}))
		want := func(held bool) {
			t.Helper()
			inFiles, inRedis := false, int64(0)
			for _, path := range must(filepath.Glob(filepath.Join(cfg.Dir, "*.db*"))) {
				inFiles = inFiles || !strings.HasSuffix(path, "-shm") && bytes.Contains(must(os.ReadFile(path)), []byte(cell))
			}
			must(0, cache.Do(f.ctx, func(ctx context.Context, conn goredis.UniversalClient) (err error) {
				inRedis, err = conn.Exists(ctx, name).Result()
				return err
			}))
			if inFiles != held || (inRedis == 1) != held {
				t.Errorf("%s: in the files: %v, in Redis: %d, want %v", c.name, inFiles, inRedis, held)
			}
		}
		want(true)
		c.remove(job)
		want(false)
	}
}
