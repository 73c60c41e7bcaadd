package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const countedURL = "https://example.com/counted"

// loggedClick is a row of the access log.
type loggedClick struct {
	Code, Outcome, IP, Referrer string
	Country, Region, City       string
	Browser, OS, Device         string
	Bot                         bool
	BotReason                   string `json:"bot_reason"`
	UserAgent                   string `json:"user_agent"`
}

// clickLog returns a link's log, newest first, once every click has been stored.
func clickLog(t *testing.T, in *rig.Installation, code string, rows int) []loggedClick {
	t.Helper()
	in.WaitForClicks(t)
	log := rig.List[loggedClick](in.API(t), rig.LinkPath(code)+"/clicks")
	if len(log) != rows {
		t.Fatalf("the log has %d rows, want %d: %+v", len(log), rows, log)
	}
	return log
}

func TestHeadAndPrefetchRedirectButCountNoPerson(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := in.API(t).CreateLink(rig.JSON{"url": countedURL}).Code
		for _, tweak := range []rig.Tweak{rig.Method(http.MethodHead), rig.Header("Sec-Purpose", "prefetch"), rig.Header("X-Purpose", "preview")} {
			in.Open(t, code, tweak).WantRedirect(countedURL)
		}
		for i, row := range clickLog(t, in, code, 3) {
			if want := []string{"prefetch", "prefetch", "head_request"}[i]; !row.Bot || row.BotReason != want {
				t.Errorf("got %+v, want the reason %s", row, want)
			}
		}
		in.API(t).WaitClicks(code, 0, 3)
	})
}

func TestBotsAreCountedApartOnASingleUseLink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := in.API(t).CreateLink(rig.JSON{"url": countedURL, "max_clicks": 1}).Code
		for _, tweak := range []rig.Tweak{
			rig.Method(http.MethodHead), rig.UserAgent(rig.Preview), rig.UserAgent("WhatsApp/2.24.10.74 A"),
			rig.Header("Sec-Purpose", "prefetch"), rig.Header("X-Purpose", "preview"),
		} {
			in.Open(t, code, tweak).Want(http.StatusOK)
		}
		in.Open(t, code).WantRedirect(countedURL)
		in.Open(t, code).Want(http.StatusGone)

		if log := clickLog(t, in, code, 7); log[0].Outcome != "used_up" || log[1].Outcome != "redirected" || log[2].Outcome != "previewed" {
			t.Errorf("the log is %+v", log)
		}
		if s := statsAt(t, in, rig.LinkPath(code)+"/stats"); s.Clicks != 1 || s.BotClicks != 5 {
			t.Errorf("got %+v, want 1 click and 5 by bots", s)
		}
	})
}

func TestOnlyTrustedProxiesNameTheVisitor(t *testing.T) {
	for name, c := range map[string]struct {
		flags       []string
		ip, country string
	}{
		"trusted":     {[]string{"--trusted-proxies", "127.0.0.0/8,198.51.100.7/32", "--country-header", "CF-IPCountry"}, "203.0.113.9", "NZ"},
		"other proxy": {[]string{"--trusted-proxies", "198.51.100.7/32", "--country-header", "CF-IPCountry"}, "127.0.0.1", ""},
		"nobody":      {nil, "127.0.0.1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := rig.Start(t, rig.Single, rig.Flags(append(c.flags, "--ip-storage", "full")...))
			code := in.API(t).CreateLink(rig.JSON{"url": countedURL}).Code
			in.Open(t, code, rig.From("203.0.113.9, 198.51.100.7"), rig.Header("CF-IPCountry", "NZ")).WantRedirect(countedURL)
			if row := clickLog(t, in, code, 1)[0]; row.IP != c.ip || row.Country != c.country {
				t.Errorf("got %+v, want %s in %q", row, c.ip, c.country)
			}
			body := in.API(t).Get(rig.LinkPath(code) + "/stats").Body
			if explained := strings.Contains(string(body), "--geo-db"); explained != (c.country == "") {
				t.Errorf("the statistics are %s", body)
			}
		})
	}
}

func TestClicksAreLocated(t *testing.T) {
	rig.Corpus(t, "maxmind/GeoLite2-City-Test.mmdb")
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := in.API(t).CreateLink(rig.JSON{"url": countedURL}).Code
		in.Open(t, code, rig.From("2001:250::1")).WantRedirect(countedURL)
		in.Open(t, code, rig.From("2.125.160.217")).WantRedirect(countedURL)
		log := clickLog(t, in, code, 2)
		if log[1].Country != "CN" || log[1].IP != "2001:250::" || log[0].City != "Boxford" || log[0].IP != "2.125.160.0" {
			t.Errorf("the log is %+v", log)
		}
		statsAt(t, in, rig.LinkPath(code)+"/stats").want(t, "region", "England", 1)
	})
}

func TestOddHeadersAreStoredAndNoCookieIsSet(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := in.API(t).CreateLink(rig.JSON{"url": countedURL}).Code
		for _, odd := range []string{"\xff\xfe\xb4", strings.Repeat("长", 1000), "=1+1"} {
			answer := in.Open(t, code, rig.UserAgent(rig.IPhone+" "+odd), rig.Header("Referer", odd)).WantRedirect(countedURL)
			if cookie := answer.Header.Get("Set-Cookie"); cookie != "" {
				t.Errorf("the redirect set the cookie %s", cookie)
			}
		}
		if log := clickLog(t, in, code, 3); log[0].UserAgent != rig.IPhone+" =1+1" || log[2].Referrer != "\ufffd\ufffd\ufffd" {
			t.Errorf("the log is %+v", log)
		}
		file := string(in.API(t).Get(rig.LinkPath(code) + "/clicks?format=csv").Want(http.StatusOK).Body)
		if strings.Count(file, "\r\n") != 4 || !strings.Contains(file, ",'=1+1,") {
			t.Errorf("the CSV file is %s", file)
		}
	})
}

func TestBadAnalyticsSettingsStopTheStart(t *testing.T) {
	for flag, value := range map[string]string{
		"--ip-storage": "some", "--visitor-zone": "Mars/Olympus", "--click-retention": "6m", "--geo-db": "absent.mmdb",
	} {
		cmd := rig.Command(t, "serve", flag, value, "--listen", rig.FreeAddr(t), "--rpc-listen", rig.FreeAddr(t), "--ops-listen", rig.FreeAddr(t))
		rig.Run(t, cmd).WantFailure(flag)
	}
}
