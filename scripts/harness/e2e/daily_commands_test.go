package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestADayAtTheCommandLine(t *testing.T) {
	t.Parallel()
	in, name := rig.Shared(t, rig.Single), rig.Unique("day")
	run := func(args ...string) string { return in.Run(t, args...).WantSuccess() }
	want := func(text string, words ...string) {
		t.Helper()
		for _, word := range words {
			if !strings.Contains(text, word) {
				t.Errorf("want %q in %.2000s", word, text)
			}
		}
	}
	decode := func(text string, into any) {
		t.Helper()
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatalf("%v: %.2000s", err, text)
		}
	}

	run("group", "create", name)
	short := run("shorten", "https://example.com/a", "--code", name+"/a", "--group", strings.ToUpper(name), "--tags", "x,y", "--max-clicks", "9",
		"--external-id", name, "--metadata", `{"n": "<1>"}`, "--rules", `[{"when": {"os": ["ios"]}, "url": "https://example.com/ios"}]`)
	want(run("link", "get", short), `{"n":"<1>"}`, "example.com/ios", `["x","y"]`)
	want(run("link", "set", name+"/a", "--destination", "https://example.com/b", "--max-clicks", "", "--json"), `"max_clicks":null`, "example.com/b", `"tags":["x","y"]`)
	in.Run(t, "link", "set", short, "--title", "t", "--url", in.BaseURL+"/page").WantFailure("--destination")
	in.Run(t, "link", "set", short, "--redirect-status", "303").WantFailure("--redirect-status", "301")
	in.Open(t, name+"/a").WantRedirect("https://example.com/b")
	in.API(t).WaitClicks(name+"/a", 1, 0)
	want(run("link", "stats", short), "clicks", "Chrome (1)")
	want(run("link", "stats", short, "--browser", "Chrome", "--json"), `"clicks":1`)
	if out := run("link", "stats", short, "--browser", "WeChat"); strings.Contains(out, "Chrome") {
		t.Errorf("the filter is ignored: %s", out)
	}
	want(run("link", "qr", short, "--format", "svg", "-o", "-"), "<svg")
	want(run("link", "list", "--external-id", name), short)
	want(run("__complete", "link", "list", "--group", name[:len(name)-1]), name)

	piped := in.Command(t, "shorten", "--group", name)
	piped.Stdin = strings.NewReader("\ufeffhttps://example.com/1\r\n\r\nnonsense\r\n" + strings.Repeat("https://example.com/2\r\n", 1000))
	result := rig.Run(t, piped)
	result.WantFailure("Line 3", "1 line got no link")
	if lines := strings.Split(result.Stdout, "\n"); len(lines) != 1004 || lines[0] == "" || lines[1]+lines[2] != "" || lines[1002] == "" {
		t.Errorf("got %d lines: %.300q", len(lines), result.Stdout)
	}
	want(run("link", "delete", short, "--json"), "{}")
	var page struct{ Items []rig.Link }
	if decode(run("link", "list", "--group", name, "--limit", "0", "--json"), &page); len(page.Items) != 1001 {
		t.Errorf("listed %d links", len(page.Items))
	}
	want(in.Run(t, "link", "get", short, "--json").Stdout, `"code":"link_not_found"`)

	var job struct{ Created, Failed int }
	file := sheetSave(t, "list.csv", []byte("url\nhttps://example.com/\njavascript:0\n"))
	if decode(run("campaign", "create", file, "--group", name, "--json"), &job); job.Created != 1 || job.Failed != 1 {
		t.Errorf("the campaign is %+v", job)
	}
	run("group", "create", name)
	in.Run(t, "export", "--group", name).WantFailure("2 groups")

	var key struct{ ID, Key string }
	created := in.Run(t, "key", "create", name, "--read-only", "--json")
	if decode(created.WantSuccess(), &key); strings.Contains(created.Stderr, key.Key) {
		t.Error("the key is on standard error, and so in a script's log")
	}
	want(run("key", "list"), name)
	in.Run(t, "shorten", "https://example.com/", "--key", key.Key).WantFailure("read")
	run("key", "revoke", key.ID)
	in.API(t).As(key.Key).Get("/api/v1/links").Want(401)

	run("domain", "add", name+".test")
	want(run("domain", "set", name+".test", "--root-url", "https://example.com/home"), "example.com/home")
	want(run("domain", "list"), strings.ToLower(name)+".test")

	want(operate(t, in, "shard", "list", "--json").WantSuccess(), `{"items":[{"address":`, `"shard":0`)
	backup := filepath.Join(t.TempDir(), "backup")
	want(operate(t, in, "backup", backup, "--json").WantSuccess(), `"links":`)
	want(operate(t, in, "restore", backup, "--verify-only", "--json").WantSuccess(), `"as_of":`)
	operate(t, in, "backup", "-", "--json").WantFailure("name a file")
}
