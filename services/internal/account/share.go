package account

// Share lets whoever has its link read the totals of a campaign, a link or else a
// group. Times are Unix milliseconds.
type Share struct {
	ID          int64  `db:"id"`
	WorkspaceID int64  `db:"workspace_id"`
	GroupID     int64  `db:"group_id"`
	CampaignID  int64  `db:"campaign_id"`
	Domain      string `db:"domain"`
	Code        string `db:"code"`
	// Name is what its subject was called when it was made.
	Name string `db:"name"`
	// Columns names those of the campaign's that it shows results by.
	Columns      []string `db:"-"`
	PasswordHash string   `db:"password_hash"`
	// It lasts only while its maker is an editor, and their key, if any, is good.
	AccountID   int64  `db:"account_id"`
	AccountName string `db:"account_name"`
	KeyID       int64  `db:"key_id"`
	CreatedAt   int64  `db:"created_at"`
	ExpiresAt   int64  `db:"expires_at"`
	// OpenedAt is when an opening was last audited.
	OpenedAt int64 `db:"opened_at"`
}
