package store

import (
	"io/fs"
	"testing/fstest"
)

// WithSteps adds schema files, by path, to the real ones.
func (c Config) WithSteps(files map[string]string) Config {
	all := fstest.MapFS{}
	paths, _ := fs.Glob(schemaFiles, "schema/*/*.sql")
	for _, path := range paths {
		text, _ := schemaFiles.ReadFile(path)
		all[path] = &fstest.MapFile{Data: text}
	}
	for path, text := range files {
		all[path] = &fstest.MapFile{Data: []byte(text)}
	}
	c.schemaFiles = all
	return c
}

// WithSlicesOf sets the rows of every backfill's slices.
func (c Config) WithSlicesOf(rows int) Config {
	c.sliceRows = rows
	return c
}
