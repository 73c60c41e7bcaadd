package account

// Times in these records are Unix milliseconds, and zero means none.

// FirstID is the first administrator, whom HOPLINE_ADMIN_KEY stands for. That
// account can be neither disabled nor demoted, so there is always a way in.
const FirstID = 1

// Account is a person who can sign in.
type Account struct {
	ID        int64  `db:"id"`
	Name      string `db:"name"`
	Admin     bool   `db:"admin"`
	Disabled  bool   `db:"disabled"`
	CreatedAt int64  `db:"created_at"`
	// SecondFactor says that its password is not enough.
	SecondFactor bool `db:"second_factor"`
	// SingleSignOn says that it is tied to someone at an OpenID provider.
	SingleSignOn bool `db:"single_sign_on"`
}

// Member is an account's place in a workspace.
type Member struct {
	WorkspaceID   int64  `db:"workspace_id"`
	WorkspaceName string `db:"workspace_name"`
	AccountID     int64  `db:"account_id"`
	Name          string `db:"name"` // of the account
	Disabled      bool   `db:"disabled"`
	Role          Role   `db:"role"`
	CreatedAt     int64  `db:"created_at"`
	// ViewersSeeRecipients is the workspace's setting of that name.
	ViewersSeeRecipients bool `db:"viewers_see_recipients"`
}

// IsActiveOwner reports whether m is an owner who can sign in.
func (m Member) IsActiveOwner() bool { return m.Role == Owner && !m.Disabled }

// Session is one signed-in browser.
type Session struct {
	ID        int64        `db:"id"`
	AccountID int64        `db:"account_id"`
	Address   string       `db:"address"`
	UserAgent string       `db:"user_agent"`
	Method    SignInMethod `db:"method"`
	CreatedAt int64        `db:"created_at"`
	ExpiresAt int64        `db:"expires_at"`
}

// Key is an API key, without its secret. It acts in one workspace, with the
// role that the account which made it has there now.
type Key struct {
	ID          int64  `db:"id"`
	WorkspaceID int64  `db:"workspace_id"`
	AccountID   int64  `db:"account_id"`
	AccountName string `db:"account_name"`
	Name        string `db:"name"`
	Hint        string `db:"hint"` // how the secret starts
	ReadOnly    bool   `db:"read_only"`
	// WorkspaceKey makes it an editor in its own right, whatever becomes of its account.
	WorkspaceKey bool `db:"workspace_key"`
	// ConversionsOnly keeps the key from everything but conversions.
	ConversionsOnly bool `db:"conversions_only"`
	// Admin lets the key use its account's rights as an administrator.
	Admin      bool  `db:"admin"`
	CreatedAt  int64 `db:"created_at"`
	ExpiresAt  int64 `db:"expires_at"`
	LastUsedAt int64 `db:"last_used_at"` // to within a minute

	// These are of its account, as it now stands.
	AccountRole     Role `db:"account_role"`
	AccountAdmin    bool `db:"account_admin"`
	AccountDisabled bool `db:"account_disabled"`
}

// Effective returns the key without the rights that its account has lost.
func (k Key) Effective() Key {
	if k.WorkspaceKey {
		k.AccountDisabled = false
		return k
	}
	k.Admin = k.Admin && k.AccountAdmin
	k.ReadOnly = k.ReadOnly || (!k.Admin && k.AccountRole < Editor)
	return k
}

// Invitation lets one person join a workspace.
type Invitation struct {
	ID            int64  `db:"id"`
	WorkspaceID   int64  `db:"workspace_id"`
	WorkspaceName string `db:"workspace_name"`
	Role          Role   `db:"role"`
	Note          string `db:"note"` // whom it is for
	CreatedBy     int64  `db:"created_by"`
	CreatedAt     int64  `db:"created_at"`
	ExpiresAt     int64  `db:"expires_at"`
}

// Ban is a range of addresses that is refused.
type Ban struct {
	ID        int64  `db:"id"`
	CIDR      string `db:"cidr"`
	Reason    string `db:"reason"`
	Automatic bool   `db:"automatic"`
	CreatedAt int64  `db:"created_at"`
	ExpiresAt int64  `db:"expires_at"`
}

// BlockedHost is a host that no link may lead to, nor to its subdomains.
type BlockedHost struct {
	Host      string `db:"host"`
	Reason    string `db:"reason"`
	CreatedAt int64  `db:"created_at"`
}

// Event is an entry of the audit log.
type Event struct {
	At int64 `db:"created_at"`
	ID int64 `db:"id"`
	// WorkspaceID is zero for what concerns the whole installation.
	WorkspaceID int64 `db:"workspace_id"`
	// AccountID is zero for Hopline itself and its command line.
	AccountID   int64  `db:"account_id"`
	AccountName string `db:"account_name"`
	KeyID       int64  `db:"key_id"`
	// Action is a noun and a verb, such as "link.create".
	Action  string `db:"action"`
	Subject string `db:"subject"`
	Detail  string `db:"detail"`
}
