package useragent

import (
	"regexp"
	"strings"
)

// The values of Agent.BotReason.
const (
	ReasonNoAgent    = "no_user_agent"
	ReasonPreview    = "link_preview" // a chat or social app fetching a card
	ReasonScanner    = "scanner"      // a mail gateway or security product
	ReasonAutomation = "automation"   // a browser that a program drives
	ReasonLibrary    = "http_library"
	ReasonMonitor    = "monitor"
	ReasonCrawler    = "crawler"
	ReasonNotBrowser = "not_a_browser" // has none of the shapes that browsers send
)

// The rules name what a program does, and only the most common products.
// They never match a company's name alone: Baidu, Sogou, Yandex and Facebook
// each make both a crawler and a browser.
var botSigns = []sign{
	{id: ReasonPreview, marks: marks("preview|unfurl|embed.ly|embedly|iframely|opengraph|snippet|externalhit|favicon|" +
		"facebot|twitterbot|slackbot|slack-img|telegrambot|discordbot|linkedinbot|mastodon/|imageproxy|googlemessages|" +
		"kakaotalk-scrap|dingtalkbot|linkservice")},
	{id: ReasonScanner, marks: marks("scan|security|safelinks|proofpoint|mimecast|barracuda|forcepoint|ironport|" +
		"virus|phish|malware|existence discovery|protocol discovery|nmap|nikto|sqlmap|zgrab")},
	{id: ReasonAutomation, marks: marks("headless|phantomjs|selenium|webdriver|puppeteer|playwright|cypress/|" +
		"lighthouse|jsdom|htmlunit|wkhtml|screenshot|render|automat|devtools")},
	{id: ReasonLibrary, marks: marks("curl|wget|python|java/|okhttp|httpclient|http-client|http_client|libwww-perl|" +
		"axios|node-fetch|undici|guzzle|php/|ruby/|perl/|postman|powershell|winhttp|httpie|dart:io")},
	{id: ReasonMonitor, marks: marks("monitor|uptime|check|validat|synthetic|pingdom|probe|audit|inspect|verif|" +
		"pagespeed|page speed|catchpoint|insights|ptst/")},
	{id: ReasonCrawler, marks: marks("crawl|spider|scrap|slurp|fetch|index|archiv|harvest|extract|analy|finder|" +
		"research|survey|feed|rss|agent|sitemap|transcoder|weblight|-google|google-|googleother|http:|https:")},
}

var (
	// Makers of phones, and field names, that hold one of the words above.
	harmless = strings.NewReplacer("cubot", "", "useragent", "", "user-agent", "")

	// "bot" starts or ends a name; inside a word it is chance.
	botWord = regexp.MustCompile(`bots?([^a-z]|$)|(^|[^a-z])bot|robot`)

	// Programs leave an address at which to reach their operator.
	contact = regexp.MustCompile(`[a-z][0-9]*\.(com|net|org|io|ai|co|info|dev|de|fr|ru|uk|nl|eu)([/;) ,]|$)|@[a-z][a-z0-9-]*\.[a-z]`)

	// The only words that count against an app, which appends free text such as
	// its channel and package names.
	blatantMarks = marks("bot/|bot;|bot)|bot-|spider|crawl|externalhit|preview|headless|devtools|+http|(http")

	engineMarks = marks("applewebkit|gecko|khtml|trident|msie|presto")

	// Browsers and platforms that name no engine: terminals, feature phones,
	// consoles, televisions, hobby systems, and apps on Apple's network stack.
	plainMarks = marks("lynx/|links (|elinks|w3m/|dillo|netsurf|mosaic/|midp|symbian|netfront|up.browser|obigo|brew|ucweb|" +
		"playstation|nintendo|roku|appletv|sonos|amiga|morphos|beos|haiku|risc os|inferno|cfnetwork/")

	// The few browsers that ever called themselves "compatible".
	compatibleMarks = marks("msie|konqueror|opera|browse|ms-office")
)

// botReason judges a lower-case header, given what else is known about it.
// Where a header could be either, it is taken for a person.
func botReason(ua string, a Agent) string {
	switch {
	case ua == "" || ua == "-":
		return ReasonNoAgent
	case strings.HasPrefix(ua, "whatsapp/"):
		return ReasonPreview
	}
	ua = harmless.Replace(ua)
	inApp := a.App != "" && (a.OS != "" || strings.HasPrefix(ua, "[fban/")) || strings.Contains(ua, "; wv)")
	if inApp && !containsAny(ua, blatantMarks) {
		return ""
	}
	if reason := firstMatch(ua, botSigns).id; reason != "" {
		return reason
	}
	if inApp || strings.Contains(ua, "bot") && botWord.MatchString(ua) || contact.MatchString(ua) {
		return ReasonCrawler
	}
	if !browserShaped(ua, a) {
		return ReasonNotBrowser
	}
	return ""
}

// browserShaped reports whether the header is built like a browser's.
func browserShaped(ua string, a Agent) bool {
	switch {
	case containsAny(ua, plainMarks):
		return true
	case strings.Contains(ua, "compatible"):
		return containsAny(ua, compatibleMarks)
	case strings.Contains(ua, ", mozilla/"), strings.Contains(ua, "like gecko; "):
		return false // a browser's header with a program's name spliced in
	case strings.HasPrefix(ua, "microsoft office/"):
		// Office follows a clicked link itself and gives the browser only the
		// destination, so this request is all that we see of the person.
		return true
	case strings.Contains(ua, "mozilla/"), strings.HasPrefix(ua, "applewebkit/"):
		return strings.Contains(ua, "(") && (containsAny(ua, engineMarks) || a.OS != "")
	default:
		return a.OS != "" && (a.Browser != "" || a.Device == Phone || strings.Contains(ua, "("))
	}
}
