package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func BenchmarkCached(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	s := newSite(b, rig.Cluster, servers, linkCount)
	s.quiet()
	s.warm()
	move()
	spread := zipf(b, s.links)
	nginx, hertz := startNginx(b, s.links), startHertz(b, spread)

	ours, theirs, bare := s.contend("Hopline", spread), nginx.contend(b, "nginx", spread), hertz.contend(b, "bare Hertz", spread)
	hot := s.contend("Hopline, one hot link", inTurn(b, s.links[:1]))
	ours.turn() // lets the broker's JIT compiler settle
	buffered := startNginx(b, s.links, "buffer=64k").contend(b, "nginx with a buffered log", spread)
	race("Cached redirect", theirs, buffered, bare, ours, hot)
	compare("CPU", sample.cpuEach, ours, theirs)
	compare("CPU", sample.cpuEach, ours, buffered)
	compare("p99", sample.p99Millis, ours, theirs)
	compare("CPU", sample.cpuEach, ours, bare)
	compare("CPU", sample.cpuEach, hot, ours)
	profile(b, "cached", s.node(), ours)

	spread.reconnect = true
	ours, theirs = s.contend("Hopline", spread), nginx.contend(b, "nginx", spread)
	race("A new connection for each request", theirs, hertz.contend(b, "bare Hertz", spread), ours)
	compare("CPU", sample.cpuEach, ours, theirs)
	profile(b, "reconnect", s.node(), ours)
	s.checkClicks()
}

func BenchmarkRedis(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	s := newSite(b, rig.Cluster, servers, linkCount)
	s.quiet()
	s.node().Args = append(s.node().Args, "--cache-size", "0")
	s.node().Restart(b)
	s.warm()
	move()
	spread := zipf(b, s.links)
	ours, plain := s.contend("Hopline with no local cache", spread), startHertz(b, spread, "-redis", servers.Redis).contend(b, "Hertz with one GET", spread)
	ours.turn()
	before := s.node().Metrics(b)
	race("Redirect served from Redis", plain, ours)
	compare("rate", sample.rate, ours, plain)
	fmt.Printf("- Redis answered %.1f%% of the look-ups.\n", 100*share(before, s.node().Metrics(b), "redis"))
	profile(b, "redis", s.node(), ours)
	s.checkClicks()
}

// share is the part of the look-ups between two readings that a layer answered.
func share(before, after rig.Metrics, layer string) float64 {
	const name = "hopline_redirect_lookups_total"
	return (after.Sum(name, "layer="+layer) - before.Sum(name, "layer="+layer)) / (after.Sum(name) - before.Sum(name))
}

func BenchmarkSQLite(b *testing.B) {
	s := newSite(b, rig.Single, nil, linkCount)
	s.warm()
	s.WaitForClicks(b)
	spread := zipf(b, s.links)
	ours, bare := s.contend("Hopline, until stored and totalled", spread), startHertz(b, spread).contend(b, "bare Hertz", spread)
	race("Single process on SQLite", bare, ours)
	compare("CPU", sample.cpuEach, ours, bare)
	profile(b, "sqlite", s.node(), ours)
	s.checkClicks()
}

func BenchmarkCold(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	s := newSite(b, rig.Cluster, servers, linkCount)
	once := inTurn(b, s.links)
	madeUp := make([]rig.Link, linkCount)
	for i := range madeUp {
		madeUp[i] = rig.Link{Code: fmt.Sprint("none-", i), URL: "-"}
	}
	flood := inTurn(b, madeUp)
	s.quiet()
	move()
	// One address sends all of the flood, and would only be told to slow down.
	s.node().Args = append(s.node().Args, "--rate-limits", "off", "--cache-size", "0")
	var queries []float64
	cold := &contender{name: "each link opened once", turn: func() sample {
		servers.Kill(b, "redis")
		servers.Revive(b)
		move()
		s.node().Restart(b)
		before := s.node().Metrics(b)
		result := s.open(s.node(), once, *seconds)
		if share(before, s.node().Metrics(b), "database") < 0.99 {
			b.Fatal("some links were cached: lower -seconds")
		}
		return result
	}}
	unknown := &contender{name: "a flood of unknown codes", turn: func() sample {
		before, start := s.node().Metric(b, "hopline_sql_queries_total"), time.Now()
		result := serverOf(s.node()).open(b, flood, *seconds)
		queries = append(queries, (s.node().Metric(b, "hopline_sql_queries_total")-before)/time.Since(start).Seconds())
		return result
	}}
	race("Past the caches", cold, unknown)
	fmt.Printf("- The flood caused %.0f SQL queries a second, over two servers.\n", median(queries))
	s.checkClicks()
}

func BenchmarkEdit(b *testing.B) {
	in := rig.Start(b, rig.Cluster, rig.On(rig.StartServers(b)))
	api := in.API(b)
	spread := zipf(b, makeLinks(b, api, api.NewGroup(), linkCount))
	edited := api.CreateLink(rig.JSON{"url": "https://example.com/0"})
	var millis []float64
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		serverOf(in.Node(0)).load(b, "0,1", *rounds**seconds, "open.lua", spread.links, spread.order)
	}()
	for i := 1; ; i++ {
		select {
		case <-finished:
			fmt.Printf("\n### An edit under load\n\n- From its answer until both nodes showed it: median **%.0f ms**, worst **%.0f ms**, in %d edits.\n",
				median(millis), slices.Max(millis), len(millis))
			return
		case <-time.After(time.Duration(i*37%100) * time.Millisecond): // out of step with the nodes' polls
		}
		url := fmt.Sprint("https://example.com/", i)
		api.Patch(rig.LinkPath(edited.Code), rig.JSON{"url": url}).Want(200)
		start := time.Now()
		for _, node := range in.Redirects {
			for node.CheckRedirect(edited.Code, url) != nil && time.Since(start) < rig.Patience {
				time.Sleep(2 * time.Millisecond)
			}
		}
		millis = append(millis, time.Since(start).Seconds()*1000)
	}
}

func BenchmarkLarge(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	small, large := newSite(b, rig.Cluster, servers, linkCount), newSite(b, rig.Cluster, servers, *largeLinks)
	loaded := func() error {
		if n := large.node().Metric(b, "hopline_filter_loading_shards"); n > 0 {
			return fmt.Errorf("%.0f filters are loading", n)
		}
		return nil
	}
	rig.Eventually(b, loaded)
	for _, s := range []*site{small, large} {
		s.quiet()
	}
	large.node().Stop(b)
	start := time.Now()
	large.node().Start(b)
	rig.Eventually(b, loaded)
	ready := time.Since(start)
	for _, s := range []*site{small, large} {
		s.warm()
	}
	move()
	few, many := small.contend("100,000 links", zipf(b, small.links)), large.contend(fmt.Sprint(*largeLinks, " links"), zipf(b, large.links))
	few.turn()
	race("A node with many links stored", few, many)
	compare("CPU", sample.cpuEach, many, few)
	fmt.Printf("- After a restart it was ready, with its filter loaded, in **%.1f s**.\n", ready.Seconds())
	small.checkClicks()
	large.checkClicks()
}
