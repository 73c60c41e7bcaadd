package directory

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/domaindb"
)

func (v *View) loadFiles(ctx context.Context) error {
	files, err := domaindb.Files(ctx, v.store.Control())
	v.files = make(map[link.Key]*link.File, len(files))
	for _, f := range files {
		v.files[f.Key()] = &f
	}
	return err
}

// File returns the file that a domain has at a path, or nil.
func (v *View) File(key link.Key) *link.File { return v.files[key] }

// FileContent is File with the file's bytes, which are read when first asked for.
func (v *View) FileContent(ctx context.Context, key link.Key) (*link.File, []byte, error) {
	file := v.files[key]
	cached, _ := v.contents.Load(key)
	if content, ok := cached.([]byte); ok || file == nil {
		return file, content, nil
	}
	content, err := domaindb.Content(ctx, v.store.Control(), key)
	if store.IsMissing(err) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	v.contents.Store(file.Key(), content)
	return file, content, nil
}
