// Package domaindb keeps the files and certificates of domains, in the control schema.
package domaindb

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const fileColumns = "domain_id, path, content_type, size, updated_at"

// Files returns those of every domain, without their contents.
func Files(ctx context.Context, db store.DB) (files []link.File, err error) {
	err = db.Select(ctx, &files, "SELECT "+fileColumns+" FROM $.domain_files")
	return files, err
}

// FilesOf returns one domain's, by path.
func FilesOf(ctx context.Context, db store.DB, domainID int64) (files []link.File, err error) {
	err = db.Select(ctx, &files, "SELECT "+fileColumns+" FROM $.domain_files WHERE domain_id = ? ORDER BY path", domainID)
	return files, err
}

// Content returns a file's bytes, or an error that satisfies store.IsMissing.
func Content(ctx context.Context, db store.DB, key link.Key) (content []byte, err error) {
	err = db.Get(ctx, &content, "SELECT content FROM $.domain_files WHERE domain_id = ? AND path = ?", key.DomainID, key.Code)
	return content, err
}

// InsertFile stores a file at a path that has none.
func InsertFile(ctx context.Context, tx store.DB, f link.File, content []byte) error {
	_, err := tx.Insert(ctx, "domain_files", fileColumns+", content", []any{f.DomainID, f.Path, f.ContentType, f.Size, f.UpdatedAt, content}, "")
	return err
}

// DeleteFile reports whether there was one.
func DeleteFile(ctx context.Context, tx store.DB, key link.Key) (bool, error) {
	n, err := tx.Exec(ctx, "DELETE FROM $.domain_files WHERE domain_id = ? AND path = ?", key.DomainID, key.Code)
	return n > 0, err
}
