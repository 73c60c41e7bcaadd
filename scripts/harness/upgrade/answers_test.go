package upgrade

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// An answer is what the first release gave for a path.
type answer struct {
	path  string
	value any
}

// paths returns the reads that together show all of the sample. The audit log comes before the
// downloads, which add to it.
func (s *sample) paths() []string {
	paths := []string{
		"audit?limit=1000", "admin/audit?limit=1000", "keys", "account", "workspace", "members", "invitations", "domains", "groups", "tags", "campaigns", "imports",
		"admin/accounts", "admin/bans", "admin/blocked-hosts", "export?format=csv&state=active", "workspace/clicks?format=csv",
		"imports/" + s.imported + "/sheet?format=csv", strings.TrimPrefix(s.fix, "/api/v1/"), "links/sale?domain=" + host,
	}
	for _, query := range []string{"", "sort=clicks", "tag=sale", "q=spring", "q=春", "domain=" + host, "state=deleted", "state=blocked", "state=used_up"} {
		paths = append(paths, "links?limit=1000&"+query)
	}
	for _, id := range s.campaigns {
		for _, part := range []string{"", "/reach", "/sheet?format=csv", "/sheet?format=csv&failed=true", "/sheet?format=csv&report=true"} {
			paths = append(paths, "campaigns/"+id+part)
		}
	}

	now := time.Now().UTC()
	days := func(from, to int) string {
		return fmt.Sprintf("from=%s&to=%s", now.AddDate(0, 0, from).Format(time.DateOnly), now.AddDate(0, 0, to).Format(time.DateOnly))
	}
	// This range ends inside a quarter of an hour, so log rows are added to stored totals.
	untilNow := fmt.Sprintf("from=%s&to=%s", now.AddDate(0, 0, -3).Format(time.RFC3339), now.Add(time.Second).Format(time.RFC3339))
	reports := func(scope string) {
		paths = append(paths, scope+"/stats?interval=day&"+days(-60, 1), scope+"/stats?interval=hour&bots=true&"+untilNow,
			scope+"/stats?interval=day&tz=Asia/Shanghai&compare=true&"+days(-20, -2), scope+"/clicks?limit=1000")
	}
	for _, code := range s.codes {
		if code != "purged" && code != "deleted" {
			path := strings.TrimPrefix(rig.LinkPath(code), "/api/v1/")
			paths = append(paths, path+"/history")
			reports(path)
		}
	}
	for _, id := range s.groups {
		paths = append(paths, "links?group="+id, "groups/"+id+"/top-links")
		reports("groups/" + id)
	}
	reports("workspace")
	return append(paths, "workspace/top-links?limit=100", "workspace/top-links?limit=100&"+days(-20, -2), "workspace/stats?format=csv&"+days(-60, 1),
		"workspace/clicks?country=CN&device=phone&bot=false")
}

func read(t *testing.T, api *rig.Client, path string) any {
	t.Helper()
	response := api.Get("/api/v1/" + path).Want(200)
	if strings.Contains(path, "format=csv") {
		return parseCSV(t, response.Body)
	}
	return parseJSON(t, response.Body)
}

func (s *sample) record(t *testing.T, in *rig.Installation) (answers []answer) {
	t.Helper()
	for _, path := range s.paths() {
		answers = append(answers, answer{path, read(t, in.API(t).Unchecked(), path)})
	}
	return answers
}

// wantAnswers lets the named fields differ, and "detail": notes are worded anew, and the upgrade
// takes destinations out of the audit log.
func wantAnswers(t *testing.T, in *rig.Installation, answers []answer, ignored ...string) {
	t.Helper()
	for _, old := range answers {
		was, is := old.value, read(t, in.API(t), old.path)
		if strings.Contains(old.path, "audit") || old.path == "keys" { // Downloads add entries, and a new data folder a key.
			entries, kept := is.(rig.JSON)["items"].([]any), len(was.(rig.JSON)["items"].([]any))
			is.(rig.JSON)["items"] = entries[max(0, len(entries)-kept):]
		}
		wantSame(t, old.path, was, is, append(ignored, "detail")...)
	}
}
