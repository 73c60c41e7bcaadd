package domaindb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// Item is something that the ACME client keeps.
type Item struct {
	Sealed    []byte `db:"sealed"`
	UpdatedAt int64  `db:"updated_at"`
}

// GetItem returns an item, or an error that satisfies store.IsMissing.
func GetItem(ctx context.Context, db store.DB, name string) (item Item, err error) {
	err = db.Get(ctx, &item, "SELECT sealed, updated_at FROM $.acme_items WHERE name = ?", name)
	return item, err
}

// PutItem adds or replaces an item.
func PutItem(ctx context.Context, db store.DB, name string, sealed []byte) error {
	set := "sealed = " + db.Inserted("sealed") + ", updated_at = " + db.Inserted("updated_at")
	_, err := db.Insert(ctx, "acme_items", "name, sealed, updated_at", []any{name, sealed, time.Now().UnixMilli()}, db.Upsert("name", set))
	return err
}

// below selects the names that start with a folder's and a slash, which "0" follows.
const below = "(name > ? AND name < ?)"

// ItemsBelow returns the names of all items in a folder, at any depth, in order.
func ItemsBelow(ctx context.Context, db store.DB, folder string) (names []string, err error) {
	err = db.Select(ctx, &names, "SELECT name FROM $.acme_items WHERE "+below+" ORDER BY name", folder+"/", folder+"0")
	return names, err
}

// DeleteItems removes an item, or a folder of them.
func DeleteItems(ctx context.Context, db store.DB, name string) error {
	_, err := db.Exec(ctx, "DELETE FROM $.acme_items WHERE name = ? OR "+below, name, name+"/", name+"0")
	return err
}

// TryLock takes a lock for the length of a lease, unless somebody has it.
func TryLock(ctx context.Context, db store.DB, name, holder string, lease time.Duration) (bool, error) {
	now := db.Now()
	if _, err := db.Exec(ctx, "DELETE FROM $.acme_locks WHERE name = ? AND expires_at < ?", name, now.UnixMilli()); err != nil {
		return false, err
	}
	n, err := db.Insert(ctx, "acme_locks", "name, holder, expires_at", []any{name, holder, now.Add(lease).UnixMilli()}, db.KeepExisting("name"))
	return n > 0, err
}

// Unlock gives up a lock, if holder still has it.
func Unlock(ctx context.Context, db store.DB, name, holder string) error {
	_, err := db.Exec(ctx, "DELETE FROM $.acme_locks WHERE name = ? AND holder = ?", name, holder)
	return err
}
