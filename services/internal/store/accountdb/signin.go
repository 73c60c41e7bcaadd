package accountdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
)

// SecondFactor is the state of an account's authenticator.
type SecondFactor struct {
	AccountID int64  `db:"account_id"`
	Secret    []byte `db:"secret"` // encrypted
	// LastStep is the time step of the last code that was accepted.
	LastStep int64 `db:"last_step"`
	// ForgivenAt is when the wrong codes so far stop counting.
	ForgivenAt int64 `db:"forgiven_at"`
}

const factorColumns = "account_id, secret, last_step, forgiven_at"

// LockSecondFactor returns an account's authenticator, which no other transaction
// then gets until db's ends.
func LockSecondFactor(ctx context.Context, db store.DB, accountID int64) (f SecondFactor, err error) {
	err = db.Get(ctx, &f, "SELECT "+factorColumns+" FROM $.second_factors WHERE account_id = ?"+db.ForUpdate(), accountID)
	return f, err
}

// SaveSecondFactor stores f in place of the account's authenticator, if it has one.
func SaveSecondFactor(ctx context.Context, db store.DB, f SecondFactor) error {
	set := "secret = " + db.Inserted("secret") + ", last_step = " + db.Inserted("last_step") + ", forgiven_at = " + db.Inserted("forgiven_at")
	_, err := db.Insert(ctx, "second_factors", factorColumns, []any{f.AccountID, f.Secret, f.LastStep, f.ForgivenAt}, db.Upsert("account_id", set))
	return err
}

// EnableSecondFactor makes an account's authenticator count, with these recovery
// codes and no others.
func EnableSecondFactor(ctx context.Context, tx store.DB, accountID int64, codeHashes [][]byte) error {
	if _, err := tx.Exec(ctx, "UPDATE $.accounts SET second_factor = 1 WHERE id = ?", accountID); err != nil {
		return err
	}
	if err := deleteOwned(ctx, tx, accountID, "recovery_codes"); err != nil {
		return err
	}
	var values []any
	for _, hash := range codeHashes {
		values = append(values, accountID, hash)
	}
	_, err := tx.Insert(ctx, "recovery_codes", "account_id, code_hash", values, "")
	return err
}

// DeleteSecondFactor removes an account's authenticator and recovery codes.
func DeleteSecondFactor(ctx context.Context, tx store.DB, accountID int64) error {
	if _, err := tx.Exec(ctx, "UPDATE $.accounts SET second_factor = 0 WHERE id = ?", accountID); err != nil {
		return err
	}
	return deleteOwned(ctx, tx, accountID, "second_factors", "recovery_codes")
}

// SpendRecoveryCode removes a code, and reports whether the account had it.
func SpendRecoveryCode(ctx context.Context, db store.DB, accountID int64, hash []byte) (bool, error) {
	n, err := db.Exec(ctx, "DELETE FROM $.recovery_codes WHERE account_id = ? AND code_hash = ?", accountID, hash)
	return n > 0, err
}

// RecoveryCodesLeft counts an account's unused recovery codes.
func RecoveryCodesLeft(ctx context.Context, db store.DB, accountID int64) (n int64, err error) {
	err = db.Get(ctx, &n, "SELECT COUNT(*) FROM $.recovery_codes WHERE account_id = ?", accountID)
	return n, err
}

// AccountWithIdentity returns the account that an OpenID identity is tied to.
func AccountWithIdentity(ctx context.Context, db store.DB, identity []byte) (l Login, err error) {
	err = db.Get(ctx, &l, selectLogin+" WHERE id = (SELECT account_id FROM $.identities WHERE identity_hash = ?)", identity)
	return l, err
}

// SetIdentity ties an identity to an account, in place of any that it had. The
// error is a duplicate if another account has it.
func SetIdentity(ctx context.Context, tx store.DB, accountID int64, identity []byte) error {
	if err := DeleteIdentity(ctx, tx, accountID); err != nil {
		return err
	}
	_, err := tx.Insert(ctx, "identities", "identity_hash, account_id", []any{identity, accountID}, "")
	return err
}

// DeleteIdentity unties an account from its OpenID identity, if it has one.
func DeleteIdentity(ctx context.Context, tx store.DB, accountID int64) error {
	return deleteOwned(ctx, tx, accountID, "identities")
}

// InsertReset stores a link that sets an account's password.
func InsertReset(ctx context.Context, db store.DB, accountID int64, hash []byte, expiresAt int64) error {
	_, err := db.Insert(ctx, "password_resets", "token_hash, account_id, expires_at", []any{hash, accountID, expiresAt}, "")
	return err
}

// OpenResets counts the reset links of an account that work at now.
func OpenResets(ctx context.Context, db store.DB, accountID, now int64) (n int, err error) {
	err = db.Get(ctx, &n, "SELECT COUNT(*) FROM $.password_resets WHERE account_id = ? AND expires_at > ?", accountID, now)
	return n, err
}

// AccountToReset returns the account of a reset link that works at now.
func AccountToReset(ctx context.Context, db store.DB, hash []byte, now int64) (l Login, err error) {
	err = db.Get(ctx, &l, selectLogin+" WHERE id = (SELECT account_id FROM $.password_resets WHERE token_hash = ? AND expires_at > ?)", hash, now)
	return l, err
}

// DeleteReset voids one reset link.
func DeleteReset(ctx context.Context, db store.DB, hash []byte) error {
	_, err := db.Exec(ctx, "DELETE FROM $.password_resets WHERE token_hash = ?", hash)
	return err
}

// DeleteResets voids an account's reset links.
func DeleteResets(ctx context.Context, db store.DB, accountID int64) error {
	return deleteOwned(ctx, db, accountID, "password_resets")
}

func deleteOwned(ctx context.Context, db store.DB, accountID int64, tables ...string) error {
	for _, table := range tables {
		if _, err := db.Exec(ctx, "DELETE FROM $."+table+" WHERE account_id = ?", accountID); err != nil {
			return err
		}
	}
	return nil
}
