package useragent

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	android = "Mozilla/5.0 (Linux; Android 14; V2309A Build/UP1A.231005.007; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 Chrome/122.0.6261.120 Mobile Safari/537.36 "
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 "
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36 "
)

func TestPeopleShowUnderTheirOwnNames(t *testing.T) {
	phone := func(browser, os, app string) Agent { return Agent{Browser: browser, OS: os, Device: Phone, App: app} }
	for header, want := range map[string]Agent{
		android + "MQQBrowser/6.2 MicroMessenger/8.0.49.2600(0x28003133) NetType/5G": phone("WeChat", "android", "wechat"),
		iPhone + "MicroMessenger/8.0.49(0x18003137) Language/zh_CN":                  phone("WeChat", "ios", "wechat"),
		iPhone + "wxwork/4.1.26 MicroMessenger/7.0.1":                                phone("WeCom", "ios", "wecom"),
		android + "MQQBrowser/6.2 V1_AND_SQ_9.0.60_6478_YYB_D QQ/9.0.60.17095":       phone("QQ", "android", "qq"),
		android + "UCBS/3.22 AliApp(AP/10.5.96) AlipayClient/10.5.96":                phone("Alipay", "android", "alipay"),
		android + "AliApp(DingTalk/7.6.0) com.alibaba.android.rimet/37 UT4Aplus/0.2": phone("DingTalk", "android", "dingtalk"),
		iPhone + "aweme_30.4.0 JsSdk/2.0 Channel/App Store":                          phone("Douyin", "ios", "douyin"),
		iPhone + "Weibo (iPhone15,2__weibo__14.6.1__iphone__os17.5)":                 phone("Weibo", "ios", "weibo"),
		android + "T7/13.60 baiduboxapp/13.60.0.10 (Baidu; P1 14) NABar/1.0":         phone("Baidu App", "android", "baidu"),
		android + "SogouMSE,SogouMobileBrowser/14.2.0":                               phone("Sogou Browser", "android", ""),
		android + "UCBrowser/16.5.2.1303":                                            phone("UC Browser", "android", ""),
		android + "Quark/7.0.5.601":                                                  phone("Quark", "android", ""),
		android + "MQQBrowser/15.1":                                                  phone("QQ Browser", "android", ""),
		android + "VivoBrowser/20.5.0.0":                                             phone("vivo Browser", "android", ""),
		android + "HeyTapBrowser/40.8.36.1":                                          phone("OPPO Browser", "android", ""),
		android + "XiaoMi/MiuiBrowser/18.4.70":                                       phone("Xiaomi Browser", "android", ""),
		iPhone + "Safari/604.1":                                                      phone("Safari", "ios", ""),

		"Mozilla/5.0 (Phone; OpenHarmony 5.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/114.0.0.0 Safari/537.36 ArkWeb/4.1.6.1 Mobile HuaweiBrowser/5.0.4": phone("Huawei Browser", "harmonyos", ""),
		"Mozilla/5.0 (Linux; Android 12; CUBOT KingKong 7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36":                       phone("Chrome", "android", ""),

		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36": {Browser: "Chrome", OS: "android", Device: Tablet},
		"Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1":            {Browser: "Safari", OS: "ios", Device: Tablet},
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:128.0) Gecko/20100101 Firefox/128.0":                     {Browser: "Firefox", OS: "macos", Device: Desktop},
		"Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0) AppleWebKit/537.36 SamsungBrowser/5.0 TV Safari/537.36":          {Browser: "Samsung Internet", OS: "tizen", Device: Other},

		windows + "Edg/126.0.0.0":     {Browser: "Edge", OS: "windows", Device: Desktop},
		windows + "SE 2.X MetaSr 1.0": {Browser: "Sogou Browser", OS: "windows", Device: Desktop},
	} {
		if got := parse(header); got != want {
			t.Errorf("%s\n got %+v\nwant %+v", header, got, want)
		}
	}
}

func TestBotsHaveAReason(t *testing.T) {
	for header, want := range map[string]string{
		"":                              ReasonNoAgent,
		"WhatsApp/2.24.10.74 A":         ReasonPreview,
		"TelegramBot (like TwitterBot)": ReasonPreview,
		"Slackbot-LinkExpanding 1.0":    ReasonPreview,
		"Mozilla/5.0 (Macintosh) AppleWebKit/601.2.4 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0": ReasonPreview,

		windows + "SkypeUriPreview Preview/0.5":           ReasonPreview,
		"Barracuda Sentinel (EE)":                         ReasonScanner,
		"Microsoft Office Existence Discovery":            ReasonScanner,
		strings.Replace(windows, "Chr", "HeadlessChr", 1): ReasonAutomation,
		"curl/8.8.0":                             ReasonLibrary,
		"Go-http-client/1.1":                     ReasonLibrary,
		"NightOwl uptime/3":                      ReasonMonitor,
		iPhone + "(compatible; Baiduspider/2.0)": ReasonCrawler,
		android + "MicroMessenger/8.0 mpcrawler": ReasonCrawler,
		windows + "NeverSeenBeforeBot/0.1":       ReasonCrawler,
		windows + "(ops@newcomer.example)":       ReasonCrawler,
		"Mozilla/5.0 (compatible; Newcomer/1.0)": ReasonNotBrowser,
		"Mozilla/5.0":                            ReasonNotBrowser,
		"\xff\xfe\x00":                           ReasonNotBrowser,
	} {
		if got := parse(header).BotReason; got != want {
			t.Errorf("%q is %q, want %q", header, got, want)
		}
	}
}

func TestOddHeadersOfPeople(t *testing.T) {
	const chrome = " AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"
	plain := "Mozilla/5.0 (Linux; Android 13; K)" + chrome
	for kind, header := range map[string]string{
		"no brackets":            "Maker_T9/1.0 Linux/3.4 Android/4.4 Release/03.2015 Browser/AppleWebKit537.36 Mozilla/5.0 Mobile",
		"semicolons":             "Mozilla/5.0 ;Linux; Android 9; X1; AppleWebKit/537.36; KHTML; like Gecko; Chrome/80.0 Mobile",
		"a carrier's prefix":     "Maker X1/V2, " + plain,
		"a compatible system":    "Mozilla/5.0 (Linux; U; NewOS 2; zh-cn; X1; Android 4.0 Compatible)" + chrome,
		"a bot in the model":     "Mozilla/5.0 (Linux; U; Android 11; zh-CN; Mega Bot 5 Build/RP1A)" + chrome,
		"a monitor as the model": "Mozilla/5.0 (Linux; Android 12; Smart Monitor M7)" + chrome,
		"a model in an app":      "Mozilla/5.0 (Linux; Android 12; Megabot; wv)" + chrome + " MicroMessenger/8.0",
		"a word in a product":    plain + " securitypay,securityinstalled",
		"a QR scanner":           iPhone + "QRScanner/3.1",
		"a package's name":       plain + " com.example.reader.io/4.2",
		"a feature phone":        "X200 (MRE/3.1;MAUI/X200_V1;WAP Browser/MAUI;INDEX/004)",
		"UC's short form":        "dv(iPh16,1);pr(UCBrowser/17.0.1);ov(18_1);nt(1);",
		"a browser on Dalvik":    "Dalvik/2.1.0 (Linux; U; Android 13; X1 Build/TP1A) UCBrowser/16.5",
		"a Mac app's web view":   "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko)",
		"a click in Word":        "Microsoft Office/16.0 (Windows NT 10.0; Microsoft Word 16.0.17726; Pro)",
	} {
		if got := parse(header).BotReason; got != "" {
			t.Errorf("%s: %q is %q, want a person", kind, header, got)
		}
	}
}

func TestProgramsThatNameAPlatform(t *testing.T) {
	const linux = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
	for _, c := range []struct{ header, want string }{
		{"Dalvik/2.1.0 (Linux; U; Android 14; V2309A Build/UP1A.231005.007)", ReasonLibrary},
		{windows + "Edg/126.0.0.0 OneOutlook/1.2024.717.400", ReasonPreview},
		{"NetworkingExtension/8620.1.16 Network/4277.60.255 iOS/18.2", ReasonPreview},
		{"NetworkingExtension/8618.1.15 CFNetwork/1494.0.7 Darwin/23.4.0", ReasonPreview},
		{iPhone + "NewcomerMonitor/1.0", ReasonMonitor},
		{iPhone + "(compatible; NewcomerScan/1.0)", ReasonScanner},
		{iPhone + "newcomer.com", ReasonCrawler},
		{windows + "NewcomerScan/1.0", ReasonScanner},
		{windows + "Newcomer-User/1.0", ReasonCrawler},
		{windows + "(ops[at]newcomer)", ReasonCrawler},
		{"Mozilla/5.0 (Linux; Android 13; NewcomerBot/1.0) AppleWebKit/537.36", ReasonCrawler},
		{strings.Replace(iPhone, "Gecko", "Gecko; Newcomer", 1), ReasonNotBrowser},
		{linux + "Chrome/126.0.0.0 Safari/537.36 Newcomer", ReasonNotBrowser},
		{linux + "Newcomer/1.0", ReasonNotBrowser},
		{"Newcomer/1.0 (Linux x86_64)", ReasonNotBrowser},
	} {
		if got := parse(c.header).BotReason; got != c.want {
			t.Errorf("%q is %q, want %q", c.header, got, c.want)
		}
	}
}

// BenchmarkParse measures headers that are not in the cache.
func BenchmarkParse(b *testing.B) {
	for name, header := range map[string]string{
		"app": android + "MicroMessenger/8.0.49", "phone": iPhone + "Safari/604.1", "desktop": windows, "library": "curl/8.8.0",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(header)
			}
		})
	}
}

func TestCacheNeverMixesUpHeaders(t *testing.T) {
	parser := NewParser()
	var wg sync.WaitGroup
	for _, base := range []string{"curl/", "Mozilla/5.0 (iPhone) Safari/", "Mozilla/5.0 (X11) Firefox/"} {
		wg.Go(func() {
			want := parse(base)
			var buffer []byte
			for i := range cacheSlots {
				buffer = fmt.Append(buffer[:0], base, i%(cacheSlots/2))
				if got := parser.Parse(buffer); got != want {
					t.Errorf("%s is %+v, want %+v", buffer, got, want)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestKnownHeaderDoesNotAllocate(t *testing.T) {
	parser, header := NewParser(), []byte(android)
	if n := testing.AllocsPerRun(100, func() { parser.Parse(header) }); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{android, iPhone, windows, "", "curl/8", "\xff(", strings.Repeat("bot ", MaxLength)} {
		f.Add([]byte(seed))
	}
	parser := NewParser()
	f.Fuzz(func(t *testing.T, header []byte) {
		a := parser.Parse(header)
		if !slices.Contains(Devices(), a.Device) || a.OS != "" && !slices.Contains(Systems(), a.OS) ||
			a.App != "" && !slices.Contains(Apps(), a.App) {
			t.Errorf("%+v has a value that is not listed", a)
		}
	})
}
