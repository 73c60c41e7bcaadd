package link

// Recipient names the row of a campaign for which a link was made. It is zero
// for any other link.
type Recipient struct {
	JobID int64 `db:"job_id"`
	// Position says where the row is stored; see campaign.Position.
	Position int64 `db:"job_row"`
	// Link is the link's place among those of its row, from 0.
	Link int `db:"job_link"`
}
