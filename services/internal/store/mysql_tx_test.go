package store_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// relayed returns a DSN that reaches the same server, but for the requests that are lost.
func relayed(t *testing.T, dsn string, lost func(request []byte) bool) string {
	cfg, err := mysql.ParseDSN(dsn)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	network, address := cfg.Net, cfg.Addr
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial(network, address)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server) }()
		for request := make([]byte, 1<<16); err == nil; {
			var n int
			if n, err = client.Read(request); err == nil && !lost(request[:n]) {
				_, err = server.Write(request[:n])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	cfg.Net, cfg.Addr = "tcp", listener.Addr().String()
	return cfg.FormatDSN()
}

func TestTheEndOfATransactionGivesUpASilentServer(t *testing.T) {
	var silent atomic.Bool
	cfg, swallowed := storetest.MySQL(t), make(chan struct{}, 2)
	cfg.Shards, cfg.MySQL = 1, []string{relayed(t, cfg.MySQL[0], func(request []byte) bool {
		if !silent.Load() || !bytes.HasSuffix(request, []byte("COMMIT")) && !bytes.HasSuffix(request, []byte("ROLLBACK")) {
			return false
		}
		swallowed <- struct{}{}
		return true
	})}
	db := storetest.Open(t, cfg).Shard(0)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	silent.Store(true)
	refusal, commit, rollback := errors.New("refused"), make(chan error, 1), make(chan error, 1)
	go func() { commit <- addRoute(ctx, db, "unknown") }()
	go func() { rollback <- db.Tx(ctx, func(store.DB) error { return refusal }) }()
	<-swallowed
	<-swallowed
	silent.Store(false)
	stop()
	stopped := time.Now()
	if err := <-commit; !problem.Is(err, problem.Unavailable) {
		t.Errorf("the commit gave %v", err)
	}
	if err := <-rollback; !errors.Is(err, refusal) {
		t.Errorf("the rollback gave %v", err)
	}
	if took := time.Since(stopped); took > 30*time.Second {
		t.Errorf("they waited %v, as for the read timeout", took)
	}
	must(t, addRoute(t.Context(), db, "later"))
}
