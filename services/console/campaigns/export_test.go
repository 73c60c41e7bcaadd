package campaigns

import (
	"context"
	"testing"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/account"
)

func TestTheAuditLogSaysThatAnExportWasSearchedAndNotForWhat(t *testing.T) {
	f := onSQLite(t)
	var got string
	f.cfg.Audit = func(_ context.Context, _ account.Actor, _, _, detail string) { got = detail }
	defer must(f.Export(f.ctx, f.actor, links.Filter{Text: "13800000002", Tag: "sms"}, "")).Close()
	if want := "{Group: Domain: Text:*** Tag:sms State:}"; got != want {
		t.Errorf("the entry is %q, want %q", got, want)
	}
}
