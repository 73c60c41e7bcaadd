package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const recipientsPath = "/api/v1/recipients"

func wantNone(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if at := strings.Index(text, secret); at >= 0 {
			t.Errorf("%s holds %q: %.300s", where, secret, text[max(0, at-100):])
		}
	}
}

// inRedis returns the values of the keys that end with a link's code.
func inRedis(t *testing.T, in *rig.Installation, code string) (values string) {
	t.Helper()
	rig.Tool(t, "redis-cli")
	redis := func(args ...string) string {
		return rig.Run(t, exec.CommandContext(t.Context(), "redis-cli", append([]string{"-u", in.Servers.Redis}, args...)...)).WantSuccess()
	}
	for key := range strings.FieldsSeq(redis("--scan", "--pattern", "hopline:*:"+code)) {
		values += redis("GET", key)
	}
	return values
}

func TestOnePersonsRequest(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, agent := in.API(t), "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Version/17.4 Mobile/15E777 Safari/604.1"
		job := startSheetJob(api, campaignsPath, "name,phone\nAnnabel,13877770001\nRoberta,13877770002\n", map[string]string{"template": "https://example.com/o?u={phone}&s=1"}).wait(t, 2, 0)
		codes := sheetCodes(t, job.sheet(t, ""))
		for i, code := range codes {
			phone := fmt.Sprint("1387777000", i+1)
			in.Open(t, code, rig.UserAgent(agent)).WantRedirect("https://example.com/o?u=" + phone + "&s=1")
			api.WaitClicks(code, 1, 0)
			rig.Eventually(t, func() error {
				if in.Mode == rig.Cluster && !strings.Contains(inRedis(t, in, code), phone) {
					return fmt.Errorf("%s is not in Redis", code)
				}
				return nil
			})
		}
		var found struct {
			Items []struct {
				Campaign string
				Row      int
				Cells    []string
				Links    []struct{ Clicks int }
			}
		}
		api.Post(recipientsPath+"/search", rig.JSON{"value": "+86 138-7777-0001"}).Want(200).Decode(&found)
		sheetWant(t, []string{fmt.Sprint(found.Items)}, "[{"+job.ID+" 2 [Annabel 13877770001] [{1}]}]")
		api.Post(recipientsPath+"/erase", rig.JSON{"value": "Annabel"}).WantProblem(422, "phone number")
		if out := in.Run(t, "recipient", "search", "13877770001").WantSuccess(); !strings.Contains(out, "Annabel") {
			t.Errorf("the search prints %s", out)
		}
		if out := in.Run(t, "recipient", "download", "13877770001").WantSuccess(); !strings.Contains(out, agent) || strings.Contains(out, "Roberta") {
			t.Errorf("the download is %s", out)
		}

		erase := in.Command(t, "recipient", "erase")
		erase.Stdin = strings.NewReader("138 7777 0001\n")
		rig.Run(t, erase).WantSuccess()
		sheetWant(t, []string{fmt.Sprint(api.Post(recipientsPath+"/erase", rig.JSON{"value": "13877770001"}).Want(200).JSON())}, "map[erased:0]")
		report := job.sheet(t, "report=true")
		sheetWant(t, append(sheetColumn(t, report, "name"), sheetColumn(t, report, "clicks")...), "", "Roberta", "1", "1")
		// After the report, because a node may redirect, and count, for another second.
		rig.Eventually(t, func() error { return in.Node(0).CheckStatus(codes[0], 410) })
		clicks := func() string { return string(api.Get("/api/v1/groups/" + job.Group + "/clicks").Want(200).Body) }
		if n := strings.Count(clicks(), agent); n != 1 {
			t.Errorf("%d clicks have the agent, want the other person's", n)
		}

		in.Run(t, "campaign", "erase", job.ID, "--keep", "name").WantSuccess()
		sheetWant(t, sheetColumn(t, job.sheet(t, ""), "name"), "", "Roberta")
		wantNone(t, "the click log", clicks(), agent)
		if in.Mode == rig.Cluster {
			wantNone(t, "Redis", inRedis(t, in, codes[0])+inRedis(t, in, codes[1]), "1387777")
		}
		rig.Eventually(t, func() error { return in.Open(t, codes[1]).CheckRedirect("https://example.com/o?s=1") })

		audit := string(api.Get("/api/v1/audit").Want(200).Body)
		for _, action := range []string{"campaign.download", "recipient.search", "recipient.download", "recipient.erase", "campaign.erase"} {
			if !strings.Contains(audit, action) {
				t.Errorf("the audit log lacks %s", action)
			}
		}
		for _, p := range in.Processes {
			audit += p.Log()
		}
		wantNone(t, "a log", audit, "13877770001", "7777-0001", "7777 0001", "Annabel")
	})
}

func TestTheAuditLogHidesARecipientsCodeWithASlash(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		person := accountsInvite(t, in.API(t), accountsWorkspace(t, in.API(t)), "owner")
		_, key := person.newKey(rig.JSON{})
		_, readOnly := person.newKey(rig.JSON{"read_only": true})
		owner, code := in.API(t).As(key), rig.Unique("vip")+"/annabel"
		startSheetJob(owner, campaignsPath, "code,url\n"+code+",https://example.com/o\n", map[string]string{"code_column": "code"}).wait(t, 1, 0)
		owner.Patch(rig.LinkPath(code), rig.JSON{"forward_query": true}).Want(200)
		if whole := string(owner.Get("/api/v1/audit").Want(200).Body); !strings.Contains(whole, code) {
			t.Errorf("the owner's audit log is %s", whole)
		}
		wantNone(t, "the audit log", string(in.API(t).As(readOnly).Get("/api/v1/audit").Want(200).Body), code)
	})
}

func TestViewersGetOnlyTotals(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		workspace := accountsWorkspace(t, in.API(t))
		person := accountsInvite(t, in.API(t), workspace, "owner")
		_, key := person.newKey(rig.JSON{})
		_, readOnly := person.newKey(rig.JSON{"read_only": true})
		viewer, owner := accountsInvite(t, in.API(t), workspace, "viewer"), in.API(t).As(key)
		// The campaign shares its group with an ordinary link, which everybody may see.
		group := owner.NewGroup()
		plain := owner.CreateLink(rig.JSON{"url": "https://example.com/public", "group": group, "tags": []string{"poster"}})
		job := startSheetJob(owner, campaignsPath, "name,phone,level\nAnnabel,13866660001,goldcard\n", map[string]string{
			"template": "https://example.com/o?u={phone}", "title_column": "name", "tags_column": "level", "group": group,
		}).wait(t, 1, 0)
		code := sheetCodes(t, job.sheet(t, ""))[0]
		owner.Post(job.path+"/rewrites", rig.JSON{"find": "o?u=13866660001", "replace": "p?u=13866660001"}).Want(200)
		in.Open(t, code, rig.Header("Referer", "https://mail.example/Annabel")).Want(302)
		owner.WaitClicks(code, 1, 0)
		secrets := []string{"Annabel", "13866660001", "goldcard", code}

		owner.Patch(rig.LinkPath(code), rig.JSON{"forward_query": true}).Want(200)
		owner.Patch(rig.LinkPath(plain.Code), rig.JSON{"forward_query": true}).Want(200)
		audit := string(in.API(t).As(readOnly).Get("/api/v1/audit").Want(200).Body)
		wantNone(t, "the audit log", audit, secrets...)
		if whole := string(owner.Get("/api/v1/audit").Want(200).Body); !strings.Contains(whole, code) || !strings.Contains(audit, plain.Code) {
			t.Errorf("the owner's audit log is %s, and the read-only key's %s", whole, audit)
		}

		open := strings.Fields(`links links?sort=clicks links?tag=goldcard links?q=13866660001 links?group=$g tags export campaigns campaigns/$c campaigns/$c/reach
			campaigns/$c/rewrites groups/$g/rewrites groups/$g/top-links groups/$g/clicks groups/$g/clicks.csv groups/$g/stats workspace/top-links workspace/clicks`)
		closed := strings.Fields("campaigns/$c/sheet campaigns/$c/rows links/$l links/$l/history links/$l/qr links/$l/stats links/$l/clicks")
		fill := strings.NewReplacer("$g", group, "$c", job.ID, "$l", code).Replace
		for _, token := range []string{readOnly, viewer.cookie.Value} {
			api := in.API(t).As(token)
			for _, path := range open {
				wantNone(t, path, string(api.Get("/api/v1/"+fill(path)).Want(200).Body), secrets...)
			}
			for _, path := range closed {
				api.Get("/api/v1/"+fill(path)).WantProblem(403, "totals")
			}
			api.Get(rig.LinkPath(plain.Code)).Want(200)
			sheetWant(t, []string{fmt.Sprint(len(rig.List[rig.JSON](api, "/api/v1/links")), len(rig.List[rig.JSON](api, "/api/v1/tags")), api.Get(job.path + "/reach").JSON()["clicked"])}, "1 1 1")
		}
		for _, path := range strings.Fields(`links links?group=$g links/export tags tags/options tags/find analytics analytics?group=$g analytics/clicks
			analytics/clicks.csv campaigns campaigns/$c campaigns/$c/rows campaigns/$c/sheet campaigns/$c/fix groups/$g/fix`) {
			page, err := rig.TrySend("GET", in.Consoles[0].URL()+"/-/"+fill(path), nil, viewer.session)
			if err != nil || page.Status != 200 && page.Status != 403 {
				t.Fatal(path, page, err)
			}
			wantNone(t, "the page "+path, string(page.Body), secrets...)
		}

		owner.Patch("/api/v1/workspace", rig.JSON{"erase_after_days": -1}).WantProblem(422, "between")
		if out := in.Run(t, "recipient", "settings", "--key", key, "--viewers-see-recipients", "--erase-after-days", "90").WantSuccess(); !strings.Contains(out, "90") {
			t.Errorf("the settings are %s", out)
		}
		for _, path := range closed {
			in.API(t).As(readOnly).Get("/api/v1/" + fill(path)).Want(200)
		}
		in.API(t).As(readOnly).Post(recipientsPath+"/search", rig.JSON{"value": "13866660001"}).Want(200)
		in.API(t).As(readOnly).Post(recipientsPath+"/erase", rig.JSON{"value": "13866660001"}).Want(403)
	})
}
