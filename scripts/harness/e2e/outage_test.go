package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// TestOutages takes each server away from one cluster in turn.
func TestOutages(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.On(rig.StartServers(t)))
	for _, outage := range []struct {
		name string
		test func(*testing.T, *rig.Installation)
	}{
		{"Redis flushed", redisFlushed},
		{"Redis frozen", redisFrozen},
		{"Redis killed", redisKilled},
		{"Redis back with old data", redisBackWithOldData},
		{"Kafka down", kafkaDown},
		{"MySQL down", mysqlDown},
	} {
		if !t.Run(outage.name, func(t *testing.T) { outage.test(t, in) }) {
			return
		}
	}
}

func redisOf(t *testing.T, in *rig.Installation) *redis.Client {
	options, err := redis.ParseURL(in.Servers.Redis)
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return client
}

// linksInRedis returns new links that only the first node has opened, so that the second will
// look for them in Redis.
func linksInRedis(t *testing.T, in *rig.Installation, n int) (links []rig.Link) {
	api, cache := in.API(t), redisOf(t, in)
	group := api.NewGroup()
	// After an outage a node leaves Redis alone for a while.
	rig.Eventually(t, func() error {
		before := cache.DBSize(t.Context()).Val()
		links = api.CreateLinks(group, n)
		for _, link := range links {
			in.Node(0).Open(t, link.Code).WantRedirect(link.URL)
		}
		if added := cache.DBSize(t.Context()).Val() - before; added < int64(n) {
			return fmt.Errorf("opening %d links added %d keys to Redis", n, added)
		}
		return nil
	})
	return links
}

// wantRightAnswers uses the first three of links, and every kind of request.
func wantRightAnswers(t *testing.T, in *rig.Installation, links []rig.Link) {
	api := in.API(t)
	kept, edited, deleted := links[0], links[1], links[2]
	api.Patch(rig.LinkPath(edited.Code), rig.JSON{"url": "https://example.com/new"}).Want(http.StatusOK)
	api.Delete(rig.LinkPath(deleted.Code)).Want(http.StatusNoContent)
	made := api.CreateLink(rig.JSON{"url": "https://example.com/made", "code": rig.Unique("made")})
	api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/rival", "code": kept.Code}).WantProblem(http.StatusConflict)
	for _, node := range in.Redirects {
		node.Open(t, kept.Code).WantRedirect(kept.URL)
		node.Open(t, made.Code).WantRedirect(made.URL)
		node.Open(t, rig.Unique("absent")).Want(http.StatusNotFound)
	}
	awaitRedirect(t, in, edited.Code, "https://example.com/new")
	awaitStatus(t, in, deleted.Code, http.StatusGone)
}

func redisFlushed(t *testing.T, in *rig.Installation) {
	links := linksInRedis(t, in, 3)
	if err := redisOf(t, in).FlushAll(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	wantRightAnswers(t, in, links)
}

func redisFrozen(t *testing.T, in *rig.Installation) {
	links := linksInRedis(t, in, 3)
	in.Servers.Freeze(t, "redis")
	defer in.Servers.Thaw(t, "redis")
	wantRightAnswers(t, in, links)
}

func redisKilled(t *testing.T, in *rig.Installation) {
	links := linksInRedis(t, in, 3)
	in.Servers.Kill(t, "redis")
	defer in.Servers.Revive(t)
	wantRightAnswers(t, in, links)
}

func redisBackWithOldData(t *testing.T, in *rig.Installation) {
	links := linksInRedis(t, in, 4)
	if err := redisOf(t, in).Save(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	wantRightAnswers(t, in, links)
	in.Servers.Kill(t, "redis")
	in.Servers.Revive(t)

	// A new process has an empty cache, and saw none of the edits happen.
	node := in.Node(1)
	node.Kill()
	node.Start(t)
	node.Open(t, links[1].Code).WantRedirect("https://example.com/new")
	node.Open(t, links[2].Code).Want(http.StatusGone)
	node.Open(t, links[3].Code).WantRedirect(links[3].URL)
}

func openTimes(t *testing.T, in *rig.Installation, link rig.Link, n int) {
	t.Helper()
	rig.Concurrently(t, n, 8, func(i int) error { return in.Node(i).CheckRedirect(link.Code, link.URL) })
}

func kafkaDown(t *testing.T, in *rig.Installation) {
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/kafka"})
	openTimes(t, in, link, 200)
	in.Servers.Kill(t, "kafka")
	openTimes(t, in, link, 200)
	in.Node(0).Kill()
	in.Node(0).Start(t)
	openTimes(t, in, link, 200)
	in.Servers.Revive(t)
	wantFinalClicks(t, in, link.Code, 600, 0)
}

func mysqlDown(t *testing.T, in *rig.Installation) {
	api := in.API(t)
	links := api.CreateLinks(api.NewGroup(), 3)
	cached, uncached := links[0], links[1]
	limited := api.CreateLink(rig.JSON{"url": "https://example.com/limited", "max_clicks": 100})
	openTimes(t, in, cached, 10)
	openTimes(t, in, limited, 2)

	in.Servers.Kill(t, "mysql0")
	in.Servers.Kill(t, "mysql1")
	openTimes(t, in, cached, 200)
	for _, node := range in.Redirects {
		for _, code := range []string{uncached.Code, limited.Code, rig.Unique("absent")} {
			if answer := node.Open(t, code).Want(http.StatusServiceUnavailable); answer.Header.Get("Retry-After") == "" {
				t.Errorf("%v, with no Retry-After", answer)
			}
		}
	}
	api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/"}).WantProblem(http.StatusServiceUnavailable)
	openTimes(t, in, cached, 200)

	in.Servers.Revive(t)
	awaitRedirect(t, in, uncached.Code, uncached.URL)
	wantFinalClicks(t, in, cached.Code, 410, 0)
}
