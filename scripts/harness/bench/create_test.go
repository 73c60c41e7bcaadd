package bench

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// BenchmarkCreate pins nothing: the console, the creator and MySQL share both cores.
// The rate limits are counted, at a rate that one key does not reach.
func BenchmarkCreate(b *testing.B) {
	const clients = 64
	servers := rig.StartServers(b)
	in := rig.Start(b, rig.Cluster, rig.On(servers), rig.Copies(1), rig.Flags("--rate-limits", "on", "--key-rate", "100000"))
	db, err := sql.Open("mysql", servers.DSNs("")[0]+"?interpolateParams=true")
	check(b, err)
	defer db.Close()
	db.SetMaxIdleConns(clients)
	for _, statement := range []string{
		"CREATE DATABASE baseline",
		"CREATE TABLE baseline.links (code VARBINARY(255) PRIMARY KEY, url BLOB NOT NULL, created_at BIGINT NOT NULL)",
	} {
		_, err := db.ExecContext(b.Context(), statement)
		check(b, err)
	}
	raw := &contender{name: "raw single-row inserts", turn: func() sample {
		var rows atomic.Int64
		start := time.Now()
		rig.Concurrently(b, clients, clients, func(int) (err error) {
			for err == nil && time.Since(start) < time.Duration(*seconds)*time.Second {
				url := fmt.Sprint("https://shop.example.com/spring-sale/offer?utm_source=sms&recipient=", rows.Add(1))
				_, err = db.Exec("INSERT INTO baseline.links VALUES (?, ?, ?)", rand.Text()[:12], url, start.UnixMilli())
			}
			return err
		})
		return sample{answered: int(rows.Load()), took: time.Since(start)}
	}}
	ours := &contender{name: "REST, Kitex and MySQL", turn: func() sample {
		creator := in.Creators[0].PID()
		before := cpuTime(b, creator)
		result := serverOf(in.Consoles[0]).load(b, "0,1", *seconds, "create.lua", rig.AdminKey)
		result.cpu, result.memory = result.cpu+cpuTime(b, creator)-before, result.memory+peakMemory(b, creator)
		return result
	}}
	ours.turn()
	race("Single creates, 64 clients", raw, ours)
	compare("rate", sample.rate, ours, raw)
	profile(b, "creator", in.Creators[0], ours)
	profile(b, "console", in.Consoles[0], ours)
}
