package link

import "time"

// Certificate is what the nodes that serve HTTPS last said of a host's.
type Certificate struct {
	Host string `db:"host"`
	// Issuer and ExpiresAt are empty while there is none.
	Issuer    string `db:"issuer"`
	ExpiresAt int64  `db:"expires_at"`
	// Automatic says that it comes by ACME, not from the operator's files.
	Automatic bool  `db:"automatic"`
	SeenAt    int64 `db:"seen_at"`

	// Problem is why the last order failed, and Failures how many have in a row.
	Problem  string `db:"problem"`
	Failures int    `db:"failures"`
	FailedAt int64  `db:"failed_at"`
	RetryAt  int64  `db:"retry_at"`
}

// CertificateState sums up a Certificate.
type CertificateState string

// The states of a certificate.
const (
	CertificateValid      CertificateState = "valid"
	CertificateExpiring   CertificateState = "expiring"
	CertificateExpired    CertificateState = "expired"
	CertificatePending    CertificateState = "pending"
	CertificateFailed     CertificateState = "failed"
	CertificateNotCovered CertificateState = "not_covered"
	CertificateUnmanaged  CertificateState = "unmanaged"
)

// CertificateReportInterval is the longest time between a node's reports.
const CertificateReportInterval = time.Hour

// State returns the state at the time now.
func (c Certificate) State(now time.Time) CertificateState {
	const warning = 10 * 24 * time.Hour
	switch left := time.UnixMilli(c.ExpiresAt).Sub(now); {
	case c.SeenAt < now.Add(-2*CertificateReportInterval).UnixMilli():
		return CertificateUnmanaged
	case left > warning:
		return CertificateValid
	case left > 0:
		return CertificateExpiring
	case c.ExpiresAt != 0:
		return CertificateExpired
	case !c.Automatic:
		return CertificateNotCovered
	case c.Problem != "":
		return CertificateFailed
	}
	return CertificatePending
}

// NeedsAttention reports whether visitors get a warning from their browser, or soon will.
func (s CertificateState) NeedsAttention() bool {
	return s != CertificateValid && s != CertificatePending && s != CertificateUnmanaged
}
