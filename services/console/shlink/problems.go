package shlink

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/problem"
)

// slugKey holds, in a request, the custom slug that it asked for.
const slugKey = "shlink.slug"

// fieldNames are Shlink's names for the inputs that the services' errors blame.
var fieldNames = map[string]string{
	"url": "longUrl", "code": "customSlug", "starts_at": "validSince", "expires_at": "validUntil", "max_clicks": "maxVisits",
	"q": "searchTerm", "from": "startDate", "rules": "redirectRules", "name": "newName",
	"root_url": "baseUrlRedirect", "not_found_url": "invalidShortUrlRedirect",
}

func writeProblem(c *app.RequestContext, p *problem.Error) {
	status, body := p.Kind.Status(), object{"detail": p.Detail}
	title := http.StatusText(status)
	kind := strings.ReplaceAll(strings.ToLower(title), " ", "-")
	switch {
	case p.Code == "code_taken":
		status, kind, title, body["customSlug"] = http.StatusBadRequest, "non-unique-slug", "Invalid custom slug", c.GetString(slugKey)
	case p.Code == "link_not_found":
		kind, title, body["shortCode"] = "short-url-not-found", "Short URL not found", c.Param("code")
	case p.Code == "tag_not_found", p.Code == "tag_conflict", p.Code == "domain_not_found":
		kind = strings.ReplaceAll(p.Code, "_", "-")
	case p.Code == "unauthenticated":
		kind, title = "missing-authentication", "Invalid authorization"
	case p.Kind == problem.Unauthenticated:
		kind, title = "invalid-api-key", "Invalid API key"
	case p.Kind == problem.Forbidden && !c.IsGet() && strings.HasSuffix(string(c.Path()), "/tags"):
		kind = "forbidden-tag-operation"
	case p.Kind == problem.Malformed:
		kind, title = "malformed-request-body", "Malformed request body"
	case p.Kind == problem.Invalid:
		status, kind, title, body["invalidElements"] = http.StatusBadRequest, "invalid-data", "Invalid data", []string{}
		if field, _, _ := strings.Cut(p.Field, "["); field != "" {
			name := cmp.Or(fieldNames[field], field)
			body["invalidElements"], body["detail"] = []string{name}, strings.Replace(p.Detail, field, name, 1)
		}
	}
	writeError(c, status, kind, title, body)
}

// writeError adds to a body that has its detail.
func writeError(c *app.RequestContext, status int, kind, title string, body object) {
	body["type"], body["title"], body["status"] = "https://shlink.io/api/error/"+kind, title, status
	c.JSON(status, body)
	c.SetContentType("application/problem+json")
}
