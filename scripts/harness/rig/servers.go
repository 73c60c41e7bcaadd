package rig

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/segmentio/kafka-go"
)

// Servers says where MySQL, Redis and Kafka are. Those that [StartServers] made can also be
// killed and frozen, by the names "mysql0", "mysql1", "redis" and "kafka".
type Servers struct {
	MySQL []string // DSNs
	Redis string   // a URL
	Kafka string   // HOST:PORT

	dir  string // of scripts/cluster; empty for servers that are not the rig's
	args []string
}

var sharedServers = sync.OnceValues(func() (*Servers, error) {
	s := &Servers{}
	s.read(func(name string) string { return os.Getenv("HOPLINE_TEST_" + name) })
	if len(s.MySQL) > 0 && s.Redis != "" && s.Kafka != "" {
		return s, nil
	}
	stop, err := s.start()
	atEnd(stop)
	return s, err
})

// SharedServers returns the servers that clusters run on by default. Tests leave them running.
func SharedServers(t testing.TB) *Servers {
	t.Helper()
	s, err := sharedServers()
	check(t, err)
	return &Servers{MySQL: s.MySQL, Redis: s.Redis, Kafka: s.Kafka}
}

// StartServers starts servers that last as long as the test, passing args to "scripts/cluster up".
// When args name only some servers, the others are the shared ones.
func StartServers(t testing.TB, args ...string) *Servers {
	t.Helper()
	s := &Servers{args: args}
	if _, measuring := t.(*testing.B); !measuring {
		s.args = append([]string{"--volatile"}, args...)
	}
	stop, err := s.start()
	t.Cleanup(stop)
	check(t, err)
	if len(s.MySQL) == 0 {
		s.MySQL = SharedServers(t).MySQL
	}
	if s.Redis == "" {
		s.Redis = SharedServers(t).Redis
	}
	if s.Kafka == "" {
		s.Kafka = SharedServers(t).Kafka
	}
	return s
}

func (s *Servers) start() (stop func(), err error) {
	if s.dir, err = os.MkdirTemp("", "hopline-servers-"); err != nil {
		return func() {}, err
	}
	if stop, err = s.guard(); err != nil {
		return func() {}, err
	}
	env, err := s.up()
	s.read(func(name string) string {
		_, rest, _ := strings.Cut(env, "HOPLINE_"+name+"=")
		value, _, _ := strings.Cut(rest, "\n")
		return strings.Trim(value, "'")
	})
	return stop, err
}

// guard starts a shell that stops the servers when its input closes, which happens even if the
// test binary is killed.
func (s *Servers) guard() (stop func(), err error) {
	guard := exec.Command("sh", "-c", `read -r _; "$0" down --kill "$1"; rm -rf "$1"`, Path("scripts/cluster"), s.dir)
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		input.Close()
		_ = guard.Wait()
	}, guard.Start()
}

func (s *Servers) up() (env string, err error) {
	var problems strings.Builder
	up := exec.Command(Path("scripts/cluster"), append([]string{"up", s.dir}, s.args...)...)
	up.Stderr = &problems
	out, err := up.Output()
	if err != nil {
		return "", fmt.Errorf("scripts/cluster up: %w\n%s", err, &problems)
	}
	return string(out), nil
}

func (s *Servers) read(setting func(name string) string) {
	s.MySQL = strings.FieldsFunc(setting("MYSQL"), func(r rune) bool { return r == ',' })
	s.Redis, s.Kafka = setting("REDIS"), setting("KAFKA")
}

// DSNs returns the MySQL DSNs with another database name.
func (s *Servers) DSNs(database string) []string {
	var dsns []string
	for _, dsn := range s.MySQL {
		if config, err := mysql.ParseDSN(dsn); err == nil {
			config.DBName = database
			dsn = config.FormatDSN()
		}
		dsns = append(dsns, dsn)
	}
	return dsns
}

// Addr returns where one of the test's own servers listens.
func (s *Servers) Addr(t testing.TB, name string) string {
	t.Helper()
	return "127.0.0.1:" + s.file(t, name+".port")
}

// Kill is kill -9 of a server. It returns once the server is gone.
func (s *Servers) Kill(t testing.TB, name string) {
	t.Helper()
	s.down(t, name, "--kill")
}

// Stop shuts a server down in order.
func (s *Servers) Stop(t testing.TB, name string) {
	t.Helper()
	s.down(t, name)
}

func (s *Servers) down(t testing.TB, name string, flags ...string) {
	t.Helper()
	s.file(t, name+".pid")
	Run(t, exec.Command(Path("scripts/cluster"), append([]string{"down", s.dir, name}, flags...)...)).WantSuccess()
}

// Revive restarts the servers that were killed or stopped, and waits until they are ready.
func (s *Servers) Revive(t testing.TB) {
	t.Helper()
	s.file(t, "env")
	_, err := s.up()
	check(t, err)
}

// Freeze suspends a server, which keeps its connections open and answers none of them.
func (s *Servers) Freeze(t testing.TB, name string) {
	t.Helper()
	s.signal(t, name, syscall.SIGSTOP)
}

// Thaw undoes Freeze.
func (s *Servers) Thaw(t testing.TB, name string) {
	t.Helper()
	s.signal(t, name, syscall.SIGCONT)
}

func (s *Servers) signal(t testing.TB, name string, signal syscall.Signal) {
	t.Helper()
	check(t, syscall.Kill(s.PID(t, name), signal))
}

// PID returns the process id of one of the test's own servers.
func (s *Servers) PID(t testing.TB, name string) int {
	t.Helper()
	pid, err := strconv.Atoi(s.file(t, name+".pid"))
	check(t, err)
	return pid
}

func (s *Servers) file(t testing.TB, name string) string {
	t.Helper()
	if s.dir == "" {
		t.Fatal("these servers are shared: a test that disturbs servers makes its own with rig.StartServers")
	}
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	check(t, err)
	return strings.TrimSpace(string(text))
}

// forget removes an installation's schemas and topic from servers that will outlive it.
func (s *Servers) forget(prefix, topic string) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var errs []error
	if !s.owns("mysql0") {
		for _, dsn := range s.DSNs("") {
			errs = append(errs, dropSchemas(ctx, dsn, prefix))
		}
	}
	if !s.owns("kafka") {
		client := kafka.Client{Addr: kafka.TCP(strings.Split(s.Kafka, ",")...)}
		_, err := client.DeleteTopics(ctx, &kafka.DeleteTopicsRequest{Topics: []string{topic, topic + ".dead"}})
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		fmt.Fprintf(os.Stderr, "rig: could not remove the installation %s: %v\n", prefix, err)
	}
}

func (s *Servers) owns(name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, name+".port"))
	return s.dir != "" && err == nil
}

func dropSchemas(ctx context.Context, dsn, prefix string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	for {
		var schema string
		err := db.QueryRowContext(ctx, "SHOW DATABASES LIKE '"+prefix+"%'").Scan(&schema)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err == nil {
			_, err = db.ExecContext(ctx, "DROP DATABASE `"+schema+"`")
		}
		if err != nil {
			return err
		}
	}
}
