package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Mode is a way to run Hopline.
type Mode string

const (
	// Single is one process on SQLite.
	Single Mode = "single"
	// Cluster is two processes of each role on MySQL, Redis and Kafka.
	Cluster Mode = "cluster"
)

// AdminKey is the API key of every installation's first administrator.
const AdminKey = "rig-administrator-key-0123456789abcdef"

// Installation is a running Hopline.
type Installation struct {
	Mode Mode
	// BaseURL is the default short domain: the address of the first redirect node.
	BaseURL string

	// In single mode each list holds the one process.
	Creators, Redirects, Analytics, Consoles []*Process
	// Processes holds each process once.
	Processes []*Process

	// These are set in cluster mode. Schemas are named Prefix_control, Prefix_s00 and so on.
	Servers *Servers
	Prefix  string
	Topic   string

	dir string
}

// An Option changes how [Start] sets up an installation.
type Option func(*options)

type options struct {
	flags, env []string
	servers    *Servers
	copies     int
	stopped    bool
	route      func(name, addr string) string
}

// Flags adds flags to every process. They override the rig's, of which "--rate-limits off" is
// the only one that is not an address or a name.
func Flags(flags ...string) Option {
	return func(o *options) { o.flags = append(o.flags, flags...) }
}

// Env adds NAME=VALUE entries to every process's environment. "HOPLINE_ADMIN_KEY=" gives an
// installation with no administrator.
func Env(entries ...string) Option {
	return func(o *options) { o.env = append(o.env, entries...) }
}

// On puts a cluster on the given servers instead of the shared ones.
func On(servers *Servers) Option { return func(o *options) { o.servers = servers } }

// Copies sets how many processes of each role a cluster has, instead of two.
func Copies(n int) Option { return func(o *options) { o.copies = n } }

// Stopped leaves the processes for the test to start, say after restoring a backup.
func Stopped() Option { return func(o *options) { o.stopped = true } }

// CreatorsThrough makes consoles reach each creator at the address that route returns for it.
func CreatorsThrough(route func(name, addr string) string) Option {
	return func(o *options) { o.route = route }
}

// BothModes runs test as the subtests "single" and "cluster". With no options they use the
// [Shared] installations; with any, each starts its own.
func BothModes(t *testing.T, test func(t *testing.T, in *Installation), opts ...Option) {
	t.Helper()
	for _, mode := range []Mode{Single, Cluster} {
		t.Run(string(mode), func(t *testing.T) {
			if len(opts) == 0 {
				test(t, Shared(t, mode))
			} else {
				test(t, Start(t, mode, opts...))
			}
		})
	}
}

// Start gives the test a new, empty installation, and removes it when the test ends.
func Start(t testing.TB, mode Mode, opts ...Option) *Installation {
	t.Helper()
	o := gather(opts)
	in := plan(t, mode, o)
	t.Cleanup(in.remove)
	in.watch(t)
	if !o.stopped {
		in.Start(t)
	}
	return in
}

var shared struct {
	mu     sync.Mutex
	byMode map[Mode]*Installation // a nil entry failed to start
}

// Shared returns the installation that all tests of the package share in this mode. A test
// keeps to its own links and groups there (see [Unique]), and stops no process.
//
// It believes X-Forwarded-For from loopback, and has MaxMind's test database when
// HOPLINE_CORPUS is set.
func Shared(t testing.TB, mode Mode) *Installation {
	t.Helper()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if in, tried := shared.byMode[mode]; tried {
		if in == nil {
			t.Fatalf("the shared %s installation did not start: see the first failure", mode)
		}
		in.watch(t)
		return in
	}
	if shared.byMode == nil {
		shared.byMode = map[Mode]*Installation{}
	}
	shared.byMode[mode] = nil
	in := plan(t, mode, gather(sharedOptions()))
	atEnd(in.remove)
	in.watch(t)
	in.Start(t)
	shared.byMode[mode] = in
	return in
}

func sharedOptions() []Option {
	opts := []Option{Flags("--trusted-proxies", "127.0.0.0/8", "--webhook-networks", "127.0.0.1")}
	if corpus := os.Getenv("HOPLINE_CORPUS"); corpus != "" {
		opts = append(opts, Flags("--geo-db", filepath.Join(corpus, "maxmind/GeoLite2-City-Test.mmdb")))
	}
	return opts
}

func gather(opts []Option) options {
	o := options{copies: 2, route: func(_, addr string) string { return addr }}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

func plan(t testing.TB, mode Mode, o options) *Installation {
	t.Helper()
	Binary(t)
	dir, err := os.MkdirTemp(session.dir, string(mode)+"-")
	check(t, err)
	in := &Installation{Mode: mode, dir: dir}
	if mode == Single {
		only := []*Process{in.add(t, "hopline")}
		in.Creators, in.Redirects, in.Analytics, in.Consoles = only, only, only, only
	} else {
		in.planCluster(t, o)
	}
	// Each process polls every shard, which at the default of 16 costs tests a good part of a core.
	// An installation that is not started may be meant for a restore, which chooses for itself.
	if _, measuring := t.(*testing.B); mode == Cluster && !measuring && !o.stopped {
		o.flags = append([]string{"--shards", "4"}, o.flags...)
	}
	in.BaseURL = in.Redirects[0].URL()
	for _, p := range in.Processes {
		p.Args = slices.Concat(p.Args, in.serverFlags(), []string{"--base-url", in.BaseURL}, o.flags)
		p.Env = append(p.Env, o.env...)
	}
	return in
}

func (in *Installation) planCluster(t testing.TB, o options) {
	t.Helper()
	if in.Servers = o.servers; in.Servers == nil {
		in.Servers = SharedServers(t)
	}
	in.Prefix = Unique("rig")
	in.Topic = in.Prefix + "-clicks"
	copies := func(role string) (processes []*Process) {
		for i := range o.copies {
			processes = append(processes, in.add(t, fmt.Sprint(role, i), role))
		}
		return processes
	}
	in.Creators, in.Redirects = copies("creator"), copies("redirect")
	in.Analytics, in.Consoles = copies("analytics"), copies("console")

	var creators []string
	for _, p := range in.Creators {
		creators = append(creators, o.route(p.Name, p.RPCAddr))
	}
	for _, p := range in.Consoles {
		p.Args = append(p.Args, "--creator", strings.Join(creators, ","))
	}
}

func (in *Installation) add(t testing.TB, name string, roles ...string) *Process {
	t.Helper()
	p := &Process{
		Name: name, Addr: FreeAddr(t), RPCAddr: FreeAddr(t), OpsAddr: FreeAddr(t),
		DataDir: filepath.Join(in.dir, name),
		Env:     []string{"HOPLINE_ADMIN_KEY=" + AdminKey},
		logFile: filepath.Join(in.dir, name+".log"),
	}
	p.Args = slices.Concat([]string{"serve"}, roles, []string{
		"--data", p.DataDir, "--listen", p.Addr, "--rpc-listen", p.RPCAddr, "--ops-listen", p.OpsAddr,
		"--rate-limits", "off",
	})
	in.Processes = append(in.Processes, p)
	return p
}

// StorageFlags returns the flags that point a command such as backup at the installation.
func (in *Installation) StorageFlags() []string {
	return append([]string{"--data", in.Redirects[0].DataDir}, in.serverFlags()...)
}

func (in *Installation) serverFlags() []string {
	if in.Mode == Single {
		return nil
	}
	return []string{
		"--mysql", strings.Join(in.Servers.DSNs(in.Prefix), ","),
		"--redis", in.Servers.Redis, "--kafka", in.Servers.Kafka, "--kafka-topic", in.Topic,
	}
}

// Start starts, all at once, the processes that are not running, and waits until all are ready.
func (in *Installation) Start(t testing.TB) {
	t.Helper()
	for _, p := range in.Processes {
		if !p.Running() {
			p.Launch(t)
		}
	}
	for _, p := range in.Processes {
		p.WaitReady(t)
	}
}

// Kill is kill -9 of every process.
func (in *Installation) Kill() {
	for _, p := range in.Processes {
		p.Kill()
	}
}

func (in *Installation) remove() {
	in.Kill()
	if in.Mode == Cluster {
		in.Servers.forget(in.Prefix, in.Topic)
	}
	_ = os.RemoveAll(in.dir)
}

// watch fails the test if a process ends unasked, and shows what the processes logged during
// a test that failed.
func (in *Installation) watch(t testing.TB) {
	seen := map[*Process]int64{}
	for _, p := range in.Processes {
		if log, err := os.Stat(p.logFile); err == nil {
			seen[p] = log.Size()
		}
	}
	t.Cleanup(func() {
		for _, p := range in.Processes {
			if p.cmd != nil && !p.Running() {
				t.Errorf("%s ended by itself with %v\n%s", p.Name, p.cmd.ProcessState, crashReport(p.Log()))
			}
		}
		if !t.Failed() {
			return
		}
		for _, p := range in.Processes {
			if log := p.Log()[seen[p]:]; log != "" {
				t.Logf("log of %s:\n%s", p.Name, lastLines(log, logLines))
			}
		}
	})
}

// crashReport returns the start of a Go crash, which names the cause, unlike the log's end.
func crashReport(log string) string {
	start := max(strings.LastIndex(log, "\npanic: "), strings.LastIndex(log, "\nfatal error: "))
	if start < 0 {
		return ""
	}
	return log[start:min(len(log), start+3000)]
}
