package dashboard

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
)

func TestAuditEntriesAreWordedInBothLanguages(t *testing.T) {
	locales, err := locale.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ action, subject, detail, en, zh string }{
		{"account.update", "bo", "disabled", "bo|Disabled", "bo|已停用"},
		{"account.update", "bo", "promoted, enabled", "bo|Made an administrator · Enabled", "bo|设为管理员 · 已启用"},
		{"account.update", "bo", "admin=false disabled=true", "bo|Ordinary account · Disabled", "bo|普通账号 · 已停用"},
		{"invitation.create", "4", "editor for Cy", "for Cy|Editor", "for Cy|编辑者"},
		{"invitation.create", "4", "editor ", "Whoever has the link|Editor", "任何持有链接的人|编辑者"},
		{"invitation.create", "Cy", "viewer", "Cy|Viewer", "Cy|查看者"},
		{"invitation.revoke", "4", "", "Invitation no. 4", "第 4 号邀请"},
		{"member.set_role", "bo", "owner → viewer", "bo|Owner → Viewer", "bo|所有者 → 查看者"},
		{"link.create", "1200 links", "the last is https://go.test/a", "Links: 1,200|The last is go.test/a", "1,200 条链接|最后一条是 go.test/a"},
		{"link.update", "https://go.test/a", "url, title", "go.test/a|Destination · Title", "go.test/a|目标网址 · 标题"},
		{"link.export", "links", "{Group: Domain: Text:spring sale Tag:sms State:}", "Links|Search: spring sale|Tag: sms", "链接|搜索：spring sale|标签：sms"},
		{"link.export", "links", "{Group: Domain: Text: Tag: State:}", "Links", "链接"},
		{"campaign.create", "May", "3 rows", "May|Rows: 3", "May|3 行"},
		{"ban.create", "192.0.2.1/32", "too many " + ratelimit.SignIns.What, "192.0.2.1/32|Too many attempts to sign in", "192.0.2.1/32|尝试登录的次数过多"},
		{"domain.update", "b.test", "base_url=https://b.test workspace=2 root_url= not_found_url=https://example.com/ workspace_name=Our team",
			"b.test|Short links start with: https://b.test|Unknown codes lead to: https://example.com/|Workspace: Our team",
			"b.test|短链接前缀：https://b.test|短码不存在时跳转到：https://example.com/|工作区：Our team"},
		{"domain.create", "b.test", "base_url=https://b.test workspace=2 root_url= not_found_url=",
			"b.test|Short links start with: https://b.test|Workspace no. 2", "b.test|短链接前缀：https://b.test|工作区编号：2"},
		{"tag.rename", "owner", "3 rows", "owner|3 rows", "owner|3 rows"},
	} {
		for i, want := range []string{c.en, c.zh} {
			entry := describeEvent(locales[i], account.Event{Action: c.action, Subject: c.subject, Detail: c.detail})
			if got := strings.Join(append([]string{entry.Subject}, entry.Details...), "|"); got != want {
				t.Errorf("%s %q reads %q, want %q", c.action, c.detail, got, want)
			}
		}
	}

	actions := rapid.SampledFrom([]string{"link.create", "link.export", "link.update", "domain.update", "invitation.create"})
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{" ", "{", "}", "Tag:", "workspace=", "root_url=", "0", " links", `"`, " to ", ": "}))
	rapid.Check(t, func(t *rapid.T) {
		e := account.Event{Action: actions.Draw(t, "action"), Subject: "9 links", Detail: strings.Join(pieces.Draw(t, "detail"), "")}
		if entry := describeEvent(locales[0], e); entry.Subject == "" {
			t.Fatalf("%+v has no subject", e)
		}
	})
}
