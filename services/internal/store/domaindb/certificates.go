package domaindb

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const certificateColumns = "host, issuer, expires_at, automatic, seen_at, problem, failures, failed_at, retry_at"

// Certificates returns the reports on some hosts, by host. One with no report is left out.
func Certificates(ctx context.Context, db store.DB, hosts ...string) (map[string]link.Certificate, error) {
	if len(hosts) == 0 {
		return nil, nil
	}
	var reports []link.Certificate
	list, args := store.In(hosts)
	err := db.Select(ctx, &reports, "SELECT "+certificateColumns+" FROM $.certificates WHERE host IN "+list, args...)
	byHost := map[string]link.Certificate{}
	for _, c := range reports {
		byHost[c.Host] = c
	}
	return byHost, err
}

// ReportCertificate records what a node serves, and leaves the failures as they are.
func ReportCertificate(ctx context.Context, db store.DB, c link.Certificate) error {
	set := "seen_at = " + db.Inserted("seen_at")
	for _, column := range []string{"issuer", "expires_at", "automatic"} {
		set += ", " + column + " = " + db.Inserted(column)
	}
	_, err := db.Insert(ctx, "certificates", certificateColumns,
		[]any{c.Host, c.Issuer, c.ExpiresAt, c.Automatic, c.SeenAt, "", 0, 0, 0}, db.Upsert("host", set))
	return err
}

// ReportFailures records how orders for a reported host have gone.
func ReportFailures(ctx context.Context, db store.DB, c link.Certificate) error {
	_, err := db.Exec(ctx, "UPDATE $.certificates SET problem = ?, failures = ?, failed_at = ?, retry_at = ? WHERE host = ?",
		c.Problem, c.Failures, c.FailedAt, c.RetryAt, c.Host)
	return err
}

// RetrySoon cuts the wait after a failed order down to the first, of a minute.
func RetrySoon(ctx context.Context, db store.DB, host string) error {
	_, err := db.Exec(ctx, "UPDATE $.certificates SET retry_at = failed_at + 60000 WHERE host = ? AND failures > 0", host)
	return err
}
