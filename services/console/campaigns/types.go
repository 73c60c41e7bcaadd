// Package campaigns is the console's side of campaigns, fixes, imports and
// exports. It checks requests and records them as jobs, which creators carry
// out.
package campaigns

import (
	"net/url"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// Upload is a file that has been received, with the request's other fields.
// The caller closes it.
type Upload struct {
	Name string
	// Fields holds options by their names in the API.
	Fields url.Values

	file   *sheet.TempFile
	size   int64
	digest []byte
	done   func()
}

// SheetQuery chooses the form of a returned sheet.
type SheetQuery struct {
	// Format is that of the upload if empty.
	Format sheet.Format
	RowQuery
	// Zone is the IANA time zone of click times; the workspace's if empty.
	Zone string
}
