// Package backupfile is the format of backup files. It knows tables and rows, but
// no database.
//
// A file is a line of text that gives the format's version, then records in
// Snappy's framing, which checksums each block. A record is a kind, a length
// and a body. The header comes first, then each table followed by its rows,
// and last the SHA-256 of all the records before it.
package backupfile

import (
	"errors"
	"time"
)

const (
	magic         = "Hopline backup, format "
	formatVersion = 1
	// maxRecord is twice the largest value that a table can hold.
	maxRecord = 32 << 20
)

// The kinds of record.
const (
	kindHeader = 'H'
	kindTable  = 'T'
	kindRow    = 'R'
	kindEnd    = 'E'
)

// The types of value in a row. Text is written as bytes.
const (
	typeNull = iota
	typeInteger
	typeFloat
	typeBytes
)

// ErrDamaged is wrapped by the errors that mean that a backup is not whole.
var ErrDamaged = errors.New("the backup is damaged or incomplete")

// Header describes a backup.
type Header struct {
	// Schema is the version of the tables.
	Schema int `json:"schema"`
	// Started is when the backup began. It holds all that was committed before.
	Started time.Time `json:"started"`
	// Secret is the installation's, from which its keyed hashes derive.
	Secret []byte `json:"secret"`
}

// Table names the rows that follow it. A sharded table appears once a shard.
type Table struct {
	Name    string   `json:"name"`
	Sharded bool     `json:"sharded"`
	Columns []string `json:"columns"`
}

// Row holds one value for each column: nil, an int64, a float64 or a []byte.
type Row []any
