// Baseline is the least that a Hertz shortener can do, for Hopline to be
// measured against: it answers from a Go map, or with one Redis GET.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/app/server"
	"github.com/cloudwego/hertz/pkg/common/hlog"
	"github.com/cloudwego/hertz/pkg/network/standard"
	"github.com/redis/go-redis/v9"
)

type lookup func(ctx context.Context, code string) string

func main() {
	listen := flag.String("listen", "", "address")
	file := flag.String("links", "", "file with a code and a URL on each line")
	redisURL := flag.String("redis", "", "keep the links in this Redis")
	flag.Parse()

	data, err := os.ReadFile(*file)
	if err != nil {
		log.Fatal(err)
	}
	links := map[string]string{}
	for line := range strings.Lines(string(data)) {
		code, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		links[code] = url
	}
	var find lookup = func(_ context.Context, code string) string { return links[code] }
	if *redisURL != "" {
		find = inRedis(*redisURL, links)
	}

	hlog.SetLevel(hlog.LevelFatal)
	h := server.New(server.WithHostPorts(*listen), server.WithTransport(standard.NewTransporter))
	h.GET("/:code", func(ctx context.Context, c *app.RequestContext) {
		if url := find(ctx, c.Param("code")); url != "" {
			c.Redirect(http.StatusFound, []byte(url))
		} else {
			c.SetStatusCode(http.StatusNotFound)
		}
	})
	log.Fatal(h.Run())
}

func inRedis(url string, links map[string]string) lookup {
	options, err := redis.ParseURL(url)
	if err != nil {
		log.Fatal(err)
	}
	options.PoolSize = 64 // one for each of wrk's connections
	client := redis.NewClient(options)
	pipe := client.Pipeline()
	for code, url := range links {
		pipe.Set(context.Background(), "baseline:"+code, url, 0)
	}
	if _, err := pipe.Exec(context.Background()); err != nil {
		log.Fatal(err)
	}
	return func(ctx context.Context, code string) string { return client.Get(ctx, "baseline:"+code).Val() }
}
