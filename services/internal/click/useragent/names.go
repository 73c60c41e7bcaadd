package useragent

import (
	"slices"
	"strings"
)

// The kinds of device.
const (
	Phone   = "phone"
	Tablet  = "tablet"
	Desktop = "desktop"
	Other   = "other"
)

// androidBrowser is the name for any Android header that gives no other.
const androidBrowser = "Android Browser"

// In each table the first match wins, so a product stands before those whose
// names it borrows.

var systems = []sign{
	{"windows_phone", "Windows Phone", marks("windows phone|iemobile")},
	{"harmonyos", "HarmonyOS", marks("harmonyos|openharmony|arkweb/")},
	{"kaios", "KaiOS", marks("kaios")},
	{"android", "Android", marks("android|; adr |silk/")},
	{"ios", "iOS", marks("iphone|ipad|ipod|; ios|(ios| ios/| ios |crios/|fxios/|edgios/")},
	{"chromeos", "ChromeOS", marks(" cros ")},
	{"windows", "Windows", marks("windows|win10|win64|win32|winnt|win98|win95")},
	{"macos", "macOS", marks("macintosh|mac os|mac 10.|macos|mac_powerpc")},
	{"blackberry", "BlackBerry", marks("blackberry|bb10|rim tablet")},
	{"tizen", "Tizen", marks("tizen")},
	{"webos", "webOS", marks("webos|web0s|hpwos")},
	{"bsd", "BSD", marks("freebsd|openbsd|netbsd|dragonfly")},
	{"linux", "Linux", marks("linux|ubuntu|fedora|debian|x11")},
}

var apps = []sign{
	{"wecom", "WeCom", marks("wxwork/")},
	{"wechat", "WeChat", marks("micromessenger|wechat/")},
	{"dingtalk", "DingTalk", marks("dingtalk")},
	{"taobao", "Taobao", marks("aliapp(tb|aliapp(tm/")},
	{"alipay", "Alipay", marks("alipayclient|aliapp(ap/")},
	{"feishu", "Feishu", marks(" lark/|feishu")},
	{"tiktok", "TikTok", marks("musical_ly|trill_|tiktok")},
	{"douyin", "Douyin", marks("aweme|douyin")},
	{"toutiao", "Toutiao", marks("newsarticle|news_article")},
	{"kuaishou", "Kuaishou", marks("kwai/|ksnebula|kuaishou")},
	{"weibo", "Weibo", marks("weibo")},
	{"qq", "QQ", marks(" qq/|_sq_")},
	{"baidu", "Baidu App", marks("baiduboxapp")},
	{"xiaohongshu", "Xiaohongshu", marks("xhsdiscover|xiaohongshu")},
	{"bilibili", "Bilibili", marks("biliapp")},
	{"zhihu", "Zhihu", marks("zhihuhybrid")},
	{"jd", "JD", marks("jdapp;")},
	{"instagram", "Instagram", marks("instagram")},
	{"facebook", "Facebook", marks("fban/|fbav/|fb_iab/")},
	{"line", "LINE", marks(" line/")},
	{"kakaotalk", "KakaoTalk", marks("kakaotalk ")},
	{"linkedin", "LinkedIn", marks("linkedinapp")},
	{"snapchat", "Snapchat", marks("snapchat")},
	{"pinterest", "Pinterest", marks("[pinterest/")},
	{"twitter", "X", marks("twitter for |twitterandroid")},
	{"telegram", "Telegram", marks("telegram-android")},
	{"google", "Google App", marks(" gsa/")},
}

var browsers = []sign{
	{name: "Quark", marks: marks("quark/|quarkpc/")},
	{name: "UC Browser", marks: marks("ucbrowser|ucweb| ubrowser/|uc browser")},
	{name: "QQ Browser", marks: marks("qqbrowser")},
	{name: "Sogou Browser", marks: marks("sogoumobilebrowser|sogoumse|sogousearch|metasr")},
	{name: "Baidu Browser", marks: marks("baidubrowser|bidubrowser|bdbrowser")},
	{name: "360 Browser", marks: marks("360se|360ee|qihoobrowser|qhbrowser|360 aphone")},
	{name: "Huawei Browser", marks: marks("huaweibrowser")},
	{name: "Honor Browser", marks: marks("honorbrowser|bdhonorbrowser")},
	{name: "Xiaomi Browser", marks: marks("miuibrowser|mint browser")},
	{name: "OPPO Browser", marks: marks("heytapbrowser|oppobrowser")},
	{name: "vivo Browser", marks: marks("vivobrowser")},
	{name: "Meizu Browser", marks: marks("mzbrowser")},
	{name: "Samsung Internet", marks: marks("samsungbrowser")},
	{name: "Yandex Browser", marks: marks("yabrowser")},
	{name: "Whale", marks: marks(" whale/")},
	{name: "Coc Coc", marks: marks("coc_coc_browser")},
	{name: "Vivaldi", marks: marks("vivaldi")},
	{name: "Brave", marks: marks(" brave")},
	{name: "DuckDuckGo", marks: marks("duckduckgo/| ddg/")},
	{name: "Silk", marks: marks("silk/")},
	{name: "Maxthon", marks: marks("maxthon")},
	{name: "Opera", marks: marks("opera| opr/| opt/| opx/|opios/")},
	{name: "Edge", marks: marks(" edg/| edge/|edga/|edgios/")},
	{name: "Firefox", marks: marks("firefox|fxios/")},
	{name: "Internet Explorer", marks: marks("msie |trident/|iemobile")},
	{name: "Android WebView", marks: marks("; wv)")},
	{name: "Chrome", marks: marks("chrome/|crios/|chromium/")},
	{name: androidBrowser, marks: marks("android")},
	{name: "Safari", marks: marks("safari")},
	{name: "iOS WebView", marks: marks("like gecko) mobile/")},
}

var (
	applianceMarks = marks("smart-tv|smarttv|smart tv|android tv|googletv|appletv|hbbtv|bravia|crkey|; aft|web0s|" +
		"playstation|xbox|nintendo|oculus|tesla/")
	tabletMarks = marks("ipad|tablet;|(tablet|rim tablet|kindle|matepad|mediapad")
	phoneMarks  = marks("mobi|phone|ipod|midp|opera mini|blackberry|symbian|; adr ")
)

func device(ua, os string) string {
	switch {
	case containsAny(ua, applianceMarks):
		return Other
	case containsAny(ua, tabletMarks):
		return Tablet
	case containsAny(ua, phoneMarks):
		return Phone
	}
	switch os {
	case "android":
		// Android's browsers leave out "Mobile" on tablets; apps never say it.
		if strings.Contains(ua, "safari/") {
			return Tablet
		}
		return Phone
	case "ios":
		return Phone
	case "windows", "macos", "linux", "chromeos", "bsd", "harmonyos":
		return Desktop
	}
	return Other
}

// Devices lists the values of Agent.Device.
func Devices() []string { return []string{Phone, Tablet, Desktop, Other} }

// Systems lists the values of Agent.OS, in alphabetical order.
func Systems() []string { return ids(systems) }

// Apps lists the values of Agent.App, in alphabetical order.
func Apps() []string { return ids(apps) }

// DisplayName returns the name that people know a system or an app by, or id
// itself if it is neither.
func DisplayName(id string) string {
	for _, s := range slices.Concat(systems, apps) {
		if s.id == id {
			return s.name
		}
	}
	return id
}

func ids(signs []sign) []string {
	list := make([]string, len(signs))
	for i, s := range signs {
		list[i] = s.id
	}
	slices.Sort(list)
	return list
}
