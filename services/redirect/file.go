package redirect

import (
	"context"
	"net/http"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// serveFile answers with the domain's file at the request's path, if it has one. It
// comes after the links, so a file never hides one.
func (v *visit) serveFile(ctx context.Context, domain *link.Domain) (served bool, err error) {
	path := httpserver.Borrow(v.c.Request.URI().Path()[1:])
	if v.c.Request.Header.IsPost() || !link.IsFilePath(path) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	key, view := domain.Key(strings.Clone(path)), v.view
	// Whoever uploads a file has it verified at once. Icons are asked for too often for that.
	if view.File(key) != nil || strings.HasPrefix(path, ".") || !icon.MatchString(path) {
		fresh, err := v.cfg.Directory.Paced(ctx)
		if err == nil { // a node that is cut off goes by what it knows
			view = fresh
		}
	}
	file, content, err := view.FileContent(ctx, key)
	if file == nil || err != nil {
		return false, err
	}
	v.c.Response.Header.SetCanonical(cacheControlName, noStore)
	// The console may share this origin.
	v.c.Header("X-Content-Type-Options", "nosniff")
	v.c.Header("Content-Security-Policy", "sandbox; default-src 'none'")
	v.c.Data(http.StatusOK, file.ContentType, content)
	return true, nil
}
