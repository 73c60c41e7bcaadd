package store_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// newAccount returns the settings of a new store on one server, under an account
// with no grants, and root's connection to that server.
func newAccount(t *testing.T) (cfg store.Config, account string, root store.DB) {
	admin := storetest.MySQL(t)
	admin.Shards, admin.MySQL = 1, admin.MySQL[:1]
	root = storetest.Open(t, admin).Control()
	cfg = storetest.MySQL(t)
	dsn, err := mysql.ParseDSN(cfg.MySQL[0])
	must(t, err)
	dsn.User, dsn.Passwd = "test"+strings.ToLower(rand.Text()[:10]), "a,b"
	account = dsn.User + "@'127.0.0.1'"
	exec(t, root, "CREATE USER "+account+" IDENTIFIED BY 'a,b' WITH MAX_USER_CONNECTIONS 50")
	t.Cleanup(func() {
		_, err := root.Exec(context.Background(), "DROP USER "+account)
		must(t, err)
	})
	cfg.MySQL = []string{dsn.FormatDSN()}
	return cfg, account, root
}

func TestAnAccountWithGrantsByNameAndALimit(t *testing.T) {
	cfg, account, root := newAccount(t)
	var version string
	if must(t, root.Get(t.Context(), &version, "SELECT VERSION()")); !strings.Contains(version, "MariaDB") {
		exec(t, root, "SET GLOBAL partial_revokes = ON")
		defer exec(t, root, "SET GLOBAL partial_revokes = DEFAULT")
	}
	wantRefusal(t, cfg, "each schema by its name")
	prefix := cfg.MySQL[0][strings.LastIndex(cfg.MySQL[0], "/")+1:]
	for _, schema := range []string{"control", "s00", "s01"} {
		exec(t, root, fmt.Sprintf("GRANT ALL ON `%s_%s`.* TO %s", prefix, schema, account))
	}
	s := storetest.Open(t, cfg)

	exec(t, root, "ALTER USER "+account+" WITH MAX_USER_CONNECTIONS 1")
	defer exec(t, root, "ALTER USER "+account+" WITH MAX_USER_CONNECTIONS 0")
	// The urgent connection is yet to be made, and the pool holds the one allowed.
	if err := s.Control().Urgent().Get(t.Context(), new(int), "SELECT 1"); !problem.Is(err, problem.Unavailable) || !strings.Contains(err.Error(), "1226") {
		t.Errorf("a connection over the account's limit gave %v", err)
	}
}

// The limit is the whole server's, so the test raises its error and leaves it alone.
func TestTheLimitOnPreparedStatementsIsAnOutage(t *testing.T) {
	cfg := storetest.MySQL(t)
	cfg.Shards, cfg.MySQL = 1, cfg.MySQL[:1]
	_, err := storetest.Open(t, cfg).Control().Exec(t.Context(), "SIGNAL SQLSTATE '42000' SET MYSQL_ERRNO = 1461")
	if !problem.Is(err, problem.Unavailable) {
		t.Errorf("it gave %v, which would fail a job for good", err)
	}
}
