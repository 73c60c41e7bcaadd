package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestATextFileThatIsNotUnicodeNeedsItsEncoding(t *testing.T) {
	const gbk = "item,url\nT\xd0\xf4,https://example.com/\n"
	in := rig.Shared(t, rig.Single)
	for _, path := range []string{campaignsPath, campaignsPath + "/preview", importsPath} {
		refusal := in.API(t).Upload(path, "list.csv", []byte(gbk), nil).WantProblem(422, "encoding", "line 2", "gb18030")
		sheetWant(t, []string{refusal.Code}, "encoding_needed")
	}
	list, out := sheetSave(t, "list.csv", []byte(gbk)), filepath.Join(t.TempDir(), "out.csv")
	in.Run(t, "campaign", "create", list, "-o", out).WantFailure("--encoding", "line 2", "gb18030")
	command := in.Command(t, "campaign", "create", list, "-o", out)
	command.Env = append(command.Env, "HOPLINE_ENCODING=gb18030")
	rig.Run(t, command).WantSuccess()
	sheetWant(t, sheetColumn(t, sheetLoad(t, out), "item"), "T恤")
}

func TestTheEnvironmentsEncodingDoesNotGarbleUTF8(t *testing.T) {
	in, out := rig.Shared(t, rig.Single), filepath.Join(t.TempDir(), "out.csv")
	create := func(name string, options ...string) *exec.Cmd {
		list := sheetSave(t, "list.csv", []byte("name,url\n"+name+",https://example.com/\n"))
		command := in.Command(t, append([]string{"campaign", "create", list, "-o", out}, options...)...)
		command.Env = append(command.Env, "HOPLINE_ENCODING=gb18030")
		return command
	}
	rig.Run(t, create("张三丰")).WantSuccess()
	sheetWant(t, sheetColumn(t, sheetLoad(t, out), "name"), "张三丰")
	// These bytes are 小谢 in GBK.
	rig.Run(t, create("Сл")).WantFailure("--encoding utf-8", "--encoding gb18030")
	rig.Run(t, create("Сл", "--encoding", "gb18030")).WantSuccess()
	sheetWant(t, sheetColumn(t, sheetLoad(t, out), "name"), "小谢")
}

func TestEveryRowOfASheetIsAccountedFor(t *testing.T) {
	in := rig.Shared(t, rig.Single)
	api, fields := in.API(t), map[string]string{"template": "https://example.com/?u={A}"}
	const file = "Spring sale\nphone\n#N/A\n13800138001\n\u206613800138002\u2069\n138001\n"
	var preview struct {
		OddCells []struct {
			Header  string
			Count   int
			Samples []struct{ Row, Value any }
		} `json:"odd_cells"`
	}
	api.Upload(campaignsPath+"/preview", "list.csv", []byte(file), fields).Want(200).Decode(&preview)
	sheetWant(t, []string{fmt.Sprint(preview.OddCells)}, "[{phone 2 [{3 #N/A} {6 138001}]}]")

	job := startSheetJob(api, campaignsPath, file, fields).wait(t, 3, 1)
	stored, rows := api.Get(job.path).JSON(), job.sheet(t, "")[1:]
	sheetWant(t, []string{fmt.Sprint(stored["header_row"], stored["title_rows"])}, "2 1")
	if reason := sheetColumn(t, rows, "error")[0]; !strings.HasPrefix(reason, `row 3, column "phone", value "#N/A": `) {
		t.Errorf("the reason is %q", reason)
	}
	in.Open(t, sheetCodes(t, rows)[2]).WantRedirect("https://example.com/?u=13800138002")
}

func TestAReturnedSheetGetsNewLinksInPlaceOfItsOld(t *testing.T) {
	api := rig.Shared(t, rig.Single).API(t)
	first := startSheetJob(api, campaignsPath, "name,url\nAnn,example.com/1\nBob,\n", nil).wait(t, 1, 1)
	for _, query := range []string{"format=csv", "format=xlsx&report=true"} {
		returned := api.Get(first.path + "/sheet?" + query).Want(200).Body
		rows := startSheetJob(api, campaignsPath, string(returned), nil).wait(t, 1, 1).sheet(t, "")
		sheetWant(t, rows[0], "name", "url", "short_url", "error")
		if code := sheetCodes(t, rows)[0]; code == "" || code == sheetCodes(t, first.sheet(t, ""))[0] {
			t.Errorf("the new sheet has the code %q", code)
		}
	}
}

func TestACustomerListIsAskedAboutAndDatedInTheWorkspacesZone(t *testing.T) {
	in := rig.Start(t, rig.Single)
	api := in.API(t)
	api.Patch("/api/v1/workspace", rig.JSON{"time_zone": "Asia/Shanghai"}).Want(200)
	list := sheetSave(t, "crm.csv", []byte("姓名,别名,有效期,链接\n李明,小李,2025-01-01,example.com/1\n王芳,小王,2099-01-01,example.com/2?utm_source=own\n"))
	out := filepath.Join(t.TempDir(), "out.csv")
	create := []string{"campaign", "create", list, "-o", out}
	in.Run(t, create...).WantFailure("--code-column", "别名", "--expires-column", "有效期")
	in.Run(t, append(create, "--url-column", "A", "--url-column", "D")...).WantFailure("--url-column", "twice")
	api.Upload(campaignsPath+"?url_column=A", "list.csv", []byte("a,b\na.com/1,a.com/2"), map[string]string{"url_column": "B"}).WantProblem(422, "url_column", "twice")

	in.Run(t, append(create, "--code-column", "none", "--expires-column", "有效期", "--utm-source", "sms")...).WantSuccess()
	rows := sheetLoad(t, out)
	if reason := sheetColumn(t, rows, "error")[0]; !strings.Contains(reason, `row 2, column "有效期", value "2025-01-01": the date has passed`) {
		t.Errorf("the reason is %q", reason)
	}
	made := api.Get(rig.LinkPath(sheetCodes(t, rows)[1])).Want(200)
	sheetWant(t, []string{made.Text("url"), made.Text("expires_at")[:19]}, "https://example.com/2?utm_source=sms", "2099-01-01T16:00:00")
}
