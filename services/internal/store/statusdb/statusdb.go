// Package statusdb keeps the latest report of each process.
package statusdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
)

// Put replaces a process's report.
func Put(ctx context.Context, control store.DB, process string, at int64, report []byte) error {
	set := "reported_at = " + control.Inserted("reported_at") + ", report = " + control.Inserted("report")
	_, err := control.Unheld().Exec(ctx, "INSERT INTO $.process_reports (process, reported_at, report) VALUES (?, ?, ?) "+
		control.Upsert("process", set), process, at, report)
	return err
}

// Since returns the reports made from a time on, in the order of their processes' names.
func Since(ctx context.Context, control store.DB, at int64) (reports [][]byte, err error) {
	err = control.Select(ctx, &reports, "SELECT report FROM $.process_reports WHERE reported_at >= ? ORDER BY process", at)
	return reports, err
}

// Forget removes a process's report, and any that was made before a time.
func Forget(ctx context.Context, control store.DB, process string, before int64) error {
	_, err := control.Unheld().Exec(ctx, "DELETE FROM $.process_reports WHERE process = ? OR reported_at < ?", process, before)
	return err
}
