package link

import (
	"bytes"
	"encoding/json"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of a domain's files.
const (
	MaxFileBytes = 128 << 10
	MaxFiles     = 50
)

// File is one that a domain serves as it is, to prove whose the domain is or to tie
// it to an app.
type File struct {
	DomainID int64 `db:"domain_id"`
	// Path has no first slash, and is normalised as a code is.
	Path        string `db:"path"`
	ContentType string `db:"content_type"`
	Size        int64  `db:"size"`
	UpdatedAt   int64  `db:"updated_at"`
}

// Key returns the key that a link at the file's path would have.
func (f File) Key() Key { return Key{DomainID: f.DomainID, Code: f.Path} }

// filePath never matches a generated code, nor ends in what TrimStray takes off.
var filePath = regexp.MustCompile(`^(\.well-known/([\w-][\w.-]*/)*[\w-]+(\.[\w-]+)*|([\w-][\w.-]*/)*[\w-]+(\.[\w-]+)+|apple-app-site-association)$`)

// ownPaths are answered by the server itself, with all below them.
var ownPaths = []string{"-", "api", "rest", "yourls-api.php", ".well-known/acme-challenge"}

// IsFilePath reports whether a domain can have a file at path.
func IsFilePath(path string) bool {
	if len(path) > MaxCodeBytes || !strings.Contains(path, ".") && path != "apple-app-site-association" || !filePath.MatchString(path) {
		return false
	}
	return !slices.ContainsFunc(ownPaths, func(own string) bool { return strings.HasPrefix(strings.ToLower(path)+"/", own+"/") })
}

// CleanFilePath returns a path as it is stored, or says why it cannot be a file's.
func (d *Domain) CleanFilePath(path string) (string, error) {
	if path = strings.TrimPrefix(strings.TrimSpace(path), "/"); !IsFilePath(path) {
		return "", problem.Field("path", "invalid_path", "{path:.80q} cannot be a file's path. Use up to {limit} letters, digits, _, -, . and /, "+
			"with an extension or under .well-known/, and not under -/, api/, rest/ or .well-known/acme-challenge/", path, MaxCodeBytes)
	}
	return d.Key(path).Code, nil
}

// inertTypes are those that no browser runs, or shows as a page.
var inertTypes = []string{
	"text/plain", "application/json", "application/pkcs7-mime", "image/png", "image/jpeg", "image/gif", "image/webp", "image/x-icon", "image/vnd.microsoft.icon",
}

// FileType returns the type with which to serve content that came as the given type.
// Browsers and curl know none for Apple's file, which must be served as JSON.
func FileType(given string, content []byte) string {
	name, params, _ := mime.ParseMediaType(given)
	switch {
	case slices.Contains(inertTypes, name) && params["charset"] != "" && len(params["charset"]) <= 40:
		return mime.FormatMediaType(name, map[string]string{"charset": params["charset"]})
	case slices.Contains(inertTypes, name):
		return name
	case json.Valid(content) && strings.IndexByte("[{", bytes.TrimSpace(content)[0]) >= 0:
		return "application/json"
	case name == "application/octet-stream":
		return name
	}
	return "text/plain"
}
