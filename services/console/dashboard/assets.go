package dashboard

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/cloudwego/hertz/pkg/app"
)

//go:embed static styles
var assetFiles embed.FS

// stylesheet is the files of styles/, joined in the order of their names.
const stylesheet = "dashboard.css"

// Package mime would ask the system, and Windows may call a script plain text.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// assets are served under a digest of them all, so browsers can keep them for ever.
type assets struct {
	version string
	plain   map[string][]byte
	zipped  map[string]func() []byte
}

func loadAssets() (*assets, error) {
	a := &assets{plain: map[string][]byte{}, zipped: map[string]func() []byte{}}
	files, err := fs.Glob(assetFiles, "*/*")
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, file := range files {
		data, err := assetFiles.ReadFile(file)
		if err != nil {
			return nil, err
		}
		name := path.Base(file)
		if path.Dir(file) == "styles" {
			name = stylesheet
		}
		digest.Write(data)
		a.plain[name] = append(a.plain[name], data...)
		a.zipped[name] = sync.OnceValue(func() []byte { return zip(a.plain[name]) })
	}
	a.version = hex.EncodeToString(digest.Sum(nil)[:6])
	return a, nil
}

func zip(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

func (a *assets) address(name string) string { return "/-/static/" + a.version + "/" + name }

func (a *assets) scripts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.plain)), func(name string) bool { return path.Ext(name) != ".js" })
}

func (a *assets) serve(_ context.Context, c *app.RequestContext) {
	name := c.Param("name")
	data, ok := a.plain[name]
	if !ok {
		c.AbortWithMsg("there is no such file", http.StatusNotFound)
		return
	}
	// During an upgrade a page may come from another version than its assets.
	if c.Param("version") == a.version {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		c.Header("Cache-Control", "no-store")
	}
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Vary", "Accept-Encoding")
	if strings.Contains(c.Request.Header.Get("Accept-Encoding"), "gzip") {
		c.Header("Content-Encoding", "gzip")
		data = a.zipped[name]()
	}
	c.Data(http.StatusOK, assetTypes[path.Ext(name)], data)
}
