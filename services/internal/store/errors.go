package store

import (
	"context"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/hopline/hopline/services/internal/problem"
)

// MySQL's error numbers. Their texts differ between servers.
const (
	mysqlRecordChanged   = 1020
	mysqlDiskFull        = 1021
	mysqlTooManyClients  = 1040
	mysqlSchemaDenied    = 1044
	mysqlUnknownSchema   = 1049
	mysqlTableExists     = 1050
	mysqlShuttingDown    = 1053
	mysqlUnknownColumn   = 1054
	mysqlDuplicateColumn = 1060
	mysqlDuplicateIndex  = 1061
	mysqlDuplicateKey    = 1062
	mysqlNothingToDrop   = 1091
	mysqlTableFull       = 1114
	mysqlUnknownTable    = 1146
	mysqlTooManyForUser  = 1203
	mysqlLockWaitTimeout = 1205
	mysqlDeadlock        = 1213
	mysqlAccountLimit    = 1226
	mysqlReadOnly        = 1290
	mysqlInterrupted     = 1317
	mysqlTooManyPrepared = 1461
	mysqlKilled          = 1927
)

// IsDuplicate reports whether err is the violation of a unique key.
func IsDuplicate(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() == sqlitecode.SQLITE_CONSTRAINT_UNIQUE || e.Code() == sqlitecode.SQLITE_CONSTRAINT_PRIMARYKEY
	}
	return isMySQL(err, mysqlDuplicateKey)
}

// IsMissing reports whether err says that a query found no row.
func IsMissing(err error) bool { return errors.Is(err, sql.ErrNoRows) }

func isDeadlock(err error) bool { return isMySQL(err, mysqlDeadlock, mysqlRecordChanged) }

func isMySQL(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

// classify turns the errors that time may cure into problem.Unavailable.
func classify(err error) error {
	switch {
	case err == nil || problem.Is(err, problem.Unavailable):
		return err
	case IsDiskFull(err):
		return problem.DiskFull(err)
	case isOutage(err):
		return problem.Outage("the database", err)
	}
	return err
}

// IsDiskFull reports whether err says that the database has no room to write.
func IsDiskFull(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() == sqlitecode.SQLITE_FULL || e.Code() == sqlitecode.SQLITE_IOERR_SHMSIZE
	}
	return isMySQL(err, mysqlDiskFull, mysqlTableFull)
}

// explain adds the remedy to those failures to open whose own text hides it.
func explain(err error) error {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Errorf("%w; for a certificate that names no host, such as the one that MySQL generates, add --mysql-verify ca", err)
	}
	if isMySQL(err, mysqlSchemaDenied) {
		return fmt.Errorf("%w; grant the account each schema by its name, since a pattern grants nothing under partial_revokes", err)
	}
	return err
}

func isOutage(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlitecode.SQLITE_BUSY, sqlitecode.SQLITE_IOERR, sqlitecode.SQLITE_CANTOPEN, sqlitecode.SQLITE_INTERRUPT:
			return true
		}
		return false
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	for _, cause := range []error{
		driver.ErrBadConn, mysql.ErrInvalidConn, errReadOnly, errReplaced, sql.ErrTxDone, sql.ErrConnDone,
		context.DeadlineExceeded, context.Canceled, io.EOF, io.ErrUnexpectedEOF,
	} {
		if errors.Is(err, cause) {
			return true
		}
	}
	// A schema or table is unknown while its shard moves to another server.
	return isMySQL(err, mysqlTooManyClients, mysqlTooManyForUser, mysqlAccountLimit, mysqlUnknownSchema, mysqlShuttingDown,
		mysqlUnknownTable, mysqlLockWaitTimeout, mysqlReadOnly, mysqlInterrupted, mysqlTooManyPrepared, mysqlKilled)
}
