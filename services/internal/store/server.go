package store

import (
	"errors"

	"github.com/jmoiron/sqlx"
)

// Server is one MySQL server or one SQLite file. The schemas on a server share
// its connections, and one transaction can span them.
type Server struct {
	Index int
	// Name identifies the server in messages. It holds no secret.
	Name string

	mysql  bool
	prefix string // of its MySQL schemas
	// On MySQL, writer and reader are one pool. SQLite allows one writer at a
	// time, so writes queue for a single connection instead of polling a lock.
	writer, reader *sqlx.DB
	urgent         *sqlx.DB // see DB.Urgent
	untimed        *sqlx.DB // for migrations on MySQL, where an index can take hours
	primary        primary
	replica        *replica // nil if there is none
}

// Waits returns how often a writer of this process has had to wait for a connection.
func (s *Server) Waits() int64 { return s.writer.Stats().WaitCount }

func (s *Server) close() error {
	pools := []*sqlx.DB{s.untimed, s.urgent, s.reader, s.writer}
	if s.replica != nil {
		pools = append(pools, s.replica.pool, s.replica.probes)
	}
	var errs []error
	for _, pool := range pools {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	if s.mysql { // it fails only to say goodbye on a connection that has been cut
		return nil
	}
	return errors.Join(errs...)
}
