package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/hopline/server"
)

// parse reads the settings of serve as the program would, and checks them.
func parse(t *testing.T, config string, args ...string) (*pflag.FlagSet, error) {
	if config != "" {
		path := filepath.Join(t.TempDir(), "hopline.yaml")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, "--config", path)
	}
	s := &server.Settings{}
	probe := &cobra.Command{Use: "probe", RunE: func(_ *cobra.Command, args []string) error { return s.Check(args) }}
	s.Bind(probe.Flags())
	root := rootCommand("dev")
	acceptDays(probe)
	root.AddCommand(probe)
	root.SetArgs(append([]string{"probe"}, args...))
	return probe.Flags(), root.Execute()
}

func value(flags *pflag.FlagSet, name string) string { return flags.Lookup(name).Value.String() }

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	t.Setenv("HOPLINE_LISTEN", "env:1")
	t.Setenv("HOPLINE_RPC_LISTEN", "env:2")
	t.Setenv("HOPLINE_SCHEMES", "'weixin, ShopApp://'")
	s, err := parse(t, "\ufefflisten: file:1\r\nrpc_listen: file:2\r\nops-listen: file:3\r\nrate-limits: off\r\ncache-size: 2 MiB\r\nmysql: ['a:b,c@tcp(d)/e']\r\n", "--listen", "flag:1")
	if err != nil {
		t.Fatal(err)
	}
	got := []string{value(s, "listen"), value(s, "rpc-listen"), value(s, "ops-listen"), value(s, "rate-limits"), value(s, "cache-size"),
		(*s.Lookup("mysql").Value.(interface{ Values() *[]string }).Values())[0], value(s, "schemes")}
	if want := []string{"flag:1", "env:2", "file:3", "off", "2MB", "a:b,c@tcp(d)/e", "weixin,shopapp"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDurationsAndSizesHaveTheirUsualSpellings(t *testing.T) {
	for _, c := range []struct{ flag, given, want string }{
		{"audit-retention", "365d", "8760h0m0s"}, {"audit-retention", "8760h", "8760h0m0s"}, {"audit-retention", "0", "0s"},
		{"max-stale", "1d12h", "36h0m0s"}, {"redis-timeout", "0.25s", "250ms"},
		{"click-retention", "720h", "30d"}, {"click-retention", "30d", "30d"}, {"click-retention", "30", "30d"}, {"click-retention", "0", "0d"},
		{"cache-size", "67108864", "64MB"}, {"cache-size", "64m", "64MB"}, {"cache-size", "1.5GiB", "1.5GB"},
	} {
		if s, err := parse(t, "", "--"+c.flag, c.given); err != nil || value(s, c.flag) != c.want {
			t.Errorf("--%s %s gave %s, %v; want %s", c.flag, c.given, value(s, c.flag), err, c.want)
		}
	}
}

func TestEveryDocumentOfTheFileCounts(t *testing.T) {
	for config, want := range map[string]string{
		"# listen: a:1\n":                           "127.0.0.1:8080",
		"---\n# listen: a:1\n":                      "127.0.0.1:8080",
		"---\nmax-stale: 1m\n---\nlisten: a:1\n---": "a:1",
	} {
		if s, err := parse(t, config); err != nil || value(s, "listen") != want {
			t.Errorf("%q gave %s, %v; want %s", config, value(s, "listen"), err, want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, c := range []struct{ config, args, want string }{
		{"", "redirector", `"redirector" is not a role`},
		{"", "redirect", "need --mysql"},
		{"", "console --mysql x", "needs --creator"},
		{"", "redirect --mysql x", "--kafka"},
		{"", "--base-url go.example", "--base-url"},
		{"", "--schemes javascript", "can never be allowed"},
		{"", "--trusted-proxies 10.0.0.0/33", "10.0.0.0/33"},
		{"", "--country-header CF-IPCountry", "needs --trusted-proxies"},
		{"", "--click-retention 6m", "whole number of days"},
		{"", "--max-stale 90", "such as 90s"},
		{"", "--cache-size lots", "expected a size"},
		{"listen: a\nlisen: b", "", `line 2: "lisen" is not a setting`},
		{"listen: a\nlisten: b", "", "is set twice"},
		{"listen: a\n---\nlisten: b", "", `line 3: "listen" is set twice`},
		{"# ours\nlisten=a", "", "line 2: expected lines like"},
		{"max-stale: soon", "", `line 1: "max-stale" is not valid`},
		{"listen: [a, b]", "", "single value"},
	} {
		if _, err := parse(t, c.config, strings.Fields(c.args)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %s gave %v, want %q", c.config, c.args, err, c.want)
		}
	}
}
