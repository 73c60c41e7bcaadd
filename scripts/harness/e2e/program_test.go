package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// freePorts keeps a test away from the default ports, which whoever runs it may be using.
func freePorts(t *testing.T) (node *rig.Process, env []string) {
	node = &rig.Process{Name: "hopline", Addr: rig.FreeAddr(t), OpsAddr: rig.FreeAddr(t)}
	return node, []string{"HOPLINE_LISTEN=" + node.Addr, "HOPLINE_OPS_LISTEN=" + node.OpsAddr, "HOPLINE_RPC_LISTEN=" + rig.FreeAddr(t)}
}

// serveInBackground returns what the server has printed by the time that it is ready.
func serveInBackground(t *testing.T, serve *exec.Cmd, node *rig.Process) string {
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	serve.Stdout, serve.Stderr = output, output
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = serve.Process.Kill()
		_ = serve.Wait()
	})
	rig.Eventually(t, func() error {
		_, err := node.TryOps("/readyz")
		return err
	})
	printed, err := os.ReadFile(output.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(printed)
}

func TestFirstRunNeedsNoSettings(t *testing.T) {
	node, ports := freePorts(t)
	serve := rig.Command(t, "serve")
	home := slices.Clone(serve.Env)
	serve.Env = append(serve.Env, ports...)
	if printed := serveInBackground(t, serve, node); !strings.Contains(printed, node.URL()+"/-/setup") {
		t.Errorf("the first run does not say how to get in:\n%s", printed)
	}
	if _, err := os.Stat(filepath.Join(serve.Dir, "hopline-data")); err != nil {
		t.Error(err)
	}
	rig.NewClient(t, node.URL(), rig.AdminKey).Get("/api/v1/links").WantProblem(http.StatusUnauthorized)

	// The same user, in another folder.
	shorten := rig.Command(t, "shorten", "https://example.com/first")
	shorten.Env = home
	short := rig.Run(t, shorten).WantSuccess()
	node.Open(t, strings.TrimPrefix(short, node.URL()+"/")).WantRedirect("https://example.com/first")
}

func TestShortenCommand(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := rig.Unique("cli")
		if got := in.Run(t, "shorten", "https://example.com/a?b=1&c=%2B", "--code", code).WantSuccess(); got != in.BaseURL+"/"+code {
			t.Errorf("printed %q; want only the short URL", got)
		}
		in.Open(t, code).WantRedirect("https://example.com/a?b=1&c=%2B")
		in.Run(t, "shorten", "https://example.com/", "--code", code).WantFailure(code)
		in.Run(t, "shorten", "example.com/sale").WantFailure("scheme")
		in.Run(t, "shorten", "https://example.com/", "--key", "not-a-key").WantFailure("key")
		in.Run(t, "shorten", "https://example.com/", "--url", "http://"+rig.FreeAddr(t)).WantFailure("cannot reach")
	})
}

func TestHelpAndVersion(t *testing.T) {
	for command, words := range map[string][]string{
		"version":        {"hopline"},
		"version --json": {`"version"`, `"go"`},
		"help":           {"serve", "shorten", "backup", "restore", "campaign", "import"},
		"serve --help": {
			"--data", "--listen", "--rpc-listen", "--ops-listen", "--base-url", "--mysql", "--redis", "--kafka", "--creator",
			"--trusted-proxies", "--geo-db", "--rate-limits", "--config", "127.0.0.1:8080", "127.0.0.1:8081", "127.0.0.1:8082",
		},
	} {
		printed := rig.Run(t, rig.Command(t, strings.Fields(command)...)).WantSuccess()
		for _, word := range words {
			if !strings.Contains(printed, word) {
				t.Errorf("hopline %s does not mention %s", command, word)
			}
		}
	}
}

func TestBadSettingIsNamedAtTheStart(t *testing.T) {
	in := rig.Start(t, rig.Single)
	running := in.Processes[0]
	for _, c := range []struct{ args, env, want string }{
		{args: "redirector", want: "redirector"},
		{args: "redirect", want: "--mysql"},
		{args: "--base-url go.example.com/x", want: "--base-url"},
		{args: "--trusted-proxies everybody", want: "--trusted-proxies"},
		{args: "--schemes javascript", want: "--schemes"},
		{args: "--geo-db absent.mmdb", want: "absent.mmdb"},
		{args: "--config absent.yaml", want: "absent.yaml"},
		{args: "--mysql nonsense", want: "--mysql"},
		{args: "--listen " + running.Addr, want: running.Addr},
		{args: "--data " + running.DataDir, want: running.DataDir},
		{env: "HOPLINE_RATE_LIMITS=maybe", want: "--rate-limits"},
		{env: "HOPLINE_ADMIN_KEY=short", want: "HOPLINE_ADMIN_KEY"},
	} {
		t.Run(strings.Fields(c.args + c.env)[0], func(t *testing.T) {
			_, ports := freePorts(t)
			serve := rig.Command(t, strings.Fields("serve "+c.args)...)
			serve.Env = slices.Concat(serve.Env, ports, strings.Fields(c.env))
			rig.Run(t, serve).WantFailure(c.want)
		})
	}
	// A new domain makes the process read its domains again.
	in.API(t).NewDomain()
	if link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"}); link.ShortURL != in.BaseURL+"/"+link.Code {
		t.Errorf("a process that was refused changed the short URLs of the running one to %s", link.ShortURL)
	}
}

func TestFlagBeatsEnvironmentBeatsConfigFile(t *testing.T) {
	node, ports := freePorts(t)
	serve := rig.Command(t, "serve", "--config", "hopline.yaml", "--base-url", "https://flag.test")
	config := "listen: " + rig.FreeAddr(t) + "\nbase-url: https://file.test\nschemes: [weixin, shopapp]\n"
	if err := os.WriteFile(filepath.Join(serve.Dir, "hopline.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	serve.Env = append(append(serve.Env, ports...), "HOPLINE_BASE_URL=https://env.test", "HOPLINE_ADMIN_KEY="+rig.AdminKey)
	serveInBackground(t, serve, node)
	if link := node.API(t).CreateLink(rig.JSON{"url": "shopapp://item"}); link.ShortURL != "https://flag.test/"+link.Code {
		t.Errorf("the short URL is %s", link.ShortURL)
	}
}

func TestProcessRefusesServersThatDisagreeWithTheShardMap(t *testing.T) {
	in := rig.Shared(t, rig.Cluster)
	dsns := in.Servers.DSNs(in.Prefix)
	_, ports := freePorts(t)
	serve := rig.Command(t, "serve", "creator", "--mysql", dsns[0])
	serve.Env = append(serve.Env, ports...)
	rig.Run(t, serve).WantFailure("--mysql")
}
