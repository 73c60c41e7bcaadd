package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// TestOutages and the fault test run all four servers through the script. This one is about
// what people type and read.
func TestClusterScript(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my cluster")
	cluster := func(args ...string) rig.Result { return rig.Run(t, exec.Command(rig.Path("scripts/cluster"), args...)) }
	shell := func(script string) string { return rig.Run(t, exec.Command("sh", "-c", script, dir)).WantSuccess() }
	up := func() string { return cluster("up", dir, "mysql0", "redis").WantSuccess() }

	cluster("up", dir, "postgres").WantFailure("unknown server postgres")
	cluster("up", dir, "--mysqld", "/no/such/mysqld", "mysql").WantFailure("/no/such/mysqld")

	t.Cleanup(func() { cluster("down", "--kill", dir) })
	env := up()
	if dsn := shell(`. "$0/env" && echo "$HOPLINE_MYSQL"`); !strings.HasPrefix(dsn, "root@tcp(127.0.0.1:") {
		t.Errorf("a shell reads HOPLINE_MYSQL as %q", dsn)
	}
	redisAddr := strings.TrimPrefix(shell(`. "$0/env" && echo "$HOPLINE_REDIS"`), "redis://")

	mysqlPID, redisPID := shell(`cat "$0/mysql0.pid"`), shell(`cat "$0/redis.pid"`)
	shell(`pid=$(cat "$0/redis.pid") && kill -9 "$pid"`)
	rig.Eventually(t, func() error { return checkPortIsFree(redisAddr) })
	if again := up(); again != env {
		t.Errorf("the settings changed from\n%s\nto\n%s", env, again)
	}
	if shell(`cat "$0/mysql0.pid"`) != mysqlPID || shell(`cat "$0/redis.pid"`) == redisPID || checkPortIsFree(redisAddr) == nil {
		t.Error("want Redis restarted, and MySQL left alone")
	}

	cluster("down", dir).WantSuccess()
	rig.Eventually(t, func() error { return checkPortIsFree(redisAddr) })
	if _, err := os.Stat(filepath.Join(dir, "mysql0.data")); err != nil {
		t.Errorf("down did not keep the data: %v", err)
	}
}

func checkPortIsFree(addr string) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	return listener.Close()
}
