package rig

import (
	"database/sql"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Pair is a MariaDB primary and its replica, behind an address that can be
// switched between them as a DNS name or a proxy is: open connections stay where
// they are. Both must have been started with --binlog.
type Pair struct {
	// DSN leads to the primary, and ReplicaDSN to the server that began as the
	// replica. Their account, unlike root, cannot write to a read-only server.
	DSN, ReplicaDSN string

	primary, replica *member
	target           atomic.Pointer[member]
}

type member struct {
	addr string
	root *sql.DB
}

func (m *member) run(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := m.root.Exec(statement); err != nil {
			t.Fatalf("%s on %s: %v", statement, m.addr, err)
		}
	}
}

func (m *member) position(t testing.TB) (file string, offset int64) {
	t.Helper()
	check(t, m.root.QueryRow("SHOW MASTER STATUS").Scan(&file, &offset, new(any), new(any)))
	return file, offset
}

// Replicate makes a Pair of two new servers, given by their addresses.
func Replicate(t testing.TB, primary, replica string) *Pair {
	t.Helper()
	open := func(addr string) *member {
		root, err := sql.Open("mysql", "root@tcp("+addr+")/")
		check(t, err)
		t.Cleanup(func() { root.Close() })
		m := &member{addr, root}
		m.run(t, "CREATE USER hopline@'127.0.0.1'", "GRANT ALL ON `%\\_%`.* TO hopline@'127.0.0.1'", "SET GLOBAL log_bin_trust_function_creators = 1")
		return m
	}
	p := &Pair{primary: open(primary), replica: open(replica), ReplicaDSN: "hopline@tcp(" + replica + ")/hopline"}
	p.follow(t)
	p.target.Store(p.primary)
	p.DSN = "hopline@tcp(" + p.listen(t) + ")/hopline"
	return p
}

func (p *Pair) follow(t testing.TB) {
	t.Helper()
	host, port, _ := net.SplitHostPort(p.primary.addr)
	file, offset := p.primary.position(t)
	// IDEMPOTENT, for the status reports that a replica takes while it stands in.
	p.replica.run(t, "SET GLOBAL read_only = 1, slave_exec_mode = IDEMPOTENT", fmt.Sprintf(`CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %s,
		MASTER_USER = 'root', MASTER_LOG_FILE = '%s', MASTER_LOG_POS = %d, MASTER_CONNECT_RETRY = 1`, host, port, file, offset), "START SLAVE")
}

func (p *Pair) listen(t testing.TB) (addr string) {
	listener, err := net.Listen("tcp", FreeAddr(t))
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(client, p.target.Load().addr)
		}
	}()
	return listener.Addr().String()
}

// forward joins a connection to a server until either end closes.
func forward(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	var copying sync.WaitGroup
	for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
		copying.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			ends[0].Close()
		})
	}
	copying.Wait()
}

// AwaitReplica waits until the replica has all that the primary has committed.
func (p *Pair) AwaitReplica(t testing.TB) {
	t.Helper()
	file, offset := p.primary.position(t)
	Eventually(t, func() error {
		var waited sql.NullInt64
		err := p.replica.root.QueryRow("SELECT MASTER_POS_WAIT(?, ?, 1)", file, offset).Scan(&waited)
		if err != nil || !waited.Valid || waited.Int64 < 0 {
			return fmt.Errorf("the replica has not reached %s:%d (%v, %w)", file, offset, waited, err)
		}
		return nil
	})
}

// Switch is a planned switchover, which loses nothing. The old primary stays up,
// read-only, and applies no more changes until Resume or the next Switch.
func (p *Pair) Switch(t testing.TB) {
	t.Helper()
	p.primary.run(t, "SET GLOBAL read_only = 1")
	p.replica.run(t, "START SLAVE")
	p.AwaitReplica(t)
	p.replica.run(t, "STOP SLAVE", "RESET SLAVE ALL")
	p.primary, p.replica = p.replica, p.primary
	p.follow(t)
	p.Lag(t)
	p.primary.run(t, "SET GLOBAL read_only = 0")
	p.target.Store(p.primary)
}

// Lag stops the replica from applying changes, until Resume.
func (p *Pair) Lag(t testing.TB) {
	t.Helper()
	p.replica.run(t, "STOP SLAVE SQL_THREAD")
}

// Resume has the replica apply changes again.
func (p *Pair) Resume(t testing.TB) {
	t.Helper()
	p.replica.run(t, "START SLAVE")
}

// FailOver sends new connections to the replica, however far behind it is, until
// the function that it returns is called.
func (p *Pair) FailOver(t testing.TB) (failBack func()) {
	t.Helper()
	swap := func(from, to *member) {
		from.run(t, "SET GLOBAL read_only = 1")
		to.run(t, "SET GLOBAL read_only = 0")
		p.target.Store(to)
	}
	swap(p.primary, p.replica)
	return func() { swap(p.replica, p.primary) }
}
