package agent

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
	{id: ReasonPreview, marks: marks("preview|unfurl|embed.ly|embedly|iframely|opengraph|snippet|externalhit|" +
		"facebot|twitterbot|slackbot|slack-img|telegrambot|discordbot|linkedinbot|mastodon/|imageproxy|googlemessages|" +
		"kakaotalk-scrap|dingtalkbot|linkservice")},
	{id: ReasonScanner, marks: marks("scan|security|safelinks|proofpoint|mimecast|barracuda|forcepoint|ironport|" +
		"virus|phish|malware|existence discovery|ms-office|msoffice|microsoft office|nmap|nikto|sqlmap|zgrab")},
	{id: ReasonAutomation, marks: marks("headless|phantomjs|selenium|webdriver|puppeteer|playwright|cypress/|" +
		"lighthouse|jsdom|htmlunit|wkhtml|screenshot|render|automat")},
	{id: ReasonLibrary, marks: marks("curl|wget|python|java/|okhttp|httpclient|http-client|http_client|libwww|" +
		"axios|node-fetch|undici|guzzle|php|ruby/|perl/|postman|powershell|winhttp|httpie|dart:io")},
	{id: ReasonMonitor, marks: marks("monitor|uptime|check|validat|synthetic|pingdom|probe|audit|inspect|verif|" +
		"pagespeed|page speed|gtmetrix|ptst/")},
	{id: ReasonCrawler, marks: marks("crawl|spider|scrap|slurp|fetch|index|archiv|harvest|extract|analy|" +
		"research|survey|feed|rss|agent|sitemap|-google|google-|googleother|http:|https:")},
}

var (
	// People's phones and apps whose names hold one of the words above.
	harmless = strings.NewReplacer("cubot", "", "useragent", "", "user-agent", "", "abbott", "", "bottom", "")

	// Programs leave an address at which to reach their operator.
	contact = regexp.MustCompile(`[a-z0-9]\.(com|net|org|io|ai|co|info|dev|de|fr|ru|uk|nl|eu)([/;) ,]|$)|@[a-z][a-z0-9-]*\.[a-z]`)

	engineMarks = marks("applewebkit|gecko|khtml|trident|msie|presto")

	// Browsers of feature phones and terminals, which name no engine.
	plainMarks = marks("midp|symbian|netfront|up.browser|obigo|brew|lynx/|links (|elinks|w3m/|dillo|netsurf|" +
		"playstation|nintendo")
)

// botReason judges a lower-case header, given what else is known about it.
func botReason(ua string, a Agent) string {
	if ua == "" || ua == "-" {
		return ReasonNoAgent
	}
	ua = harmless.Replace(ua)
	if strings.HasPrefix(ua, "whatsapp/") {
		return ReasonPreview
	}
	if a.App != "" && a.OS != "" {
		return appBotReason(ua)
	}
	if reason := firstMatch(ua, botSigns).id; reason != "" {
		return reason
	}
	if strings.Contains(ua, "bot") || contact.MatchString(ua) || posesAsCompatible(ua) {
		return ReasonCrawler
	}
	if !browserShaped(ua, a) {
		return ReasonNotBrowser
	}
	return ""
}

var appBotMarks = marks("bot/|bot;|bot)|bot-|spider|crawl|externalhit|preview|headless|+http")

// appBotReason judges a header that names an app. Apps append free text, such
// as channel and package names, so only the plainest words count against them.
func appBotReason(ua string) string {
	if !containsAny(ua, appBotMarks) {
		return ""
	}
	if reason := firstMatch(ua, botSigns).id; reason != "" {
		return reason
	}
	return ReasonCrawler
}

// posesAsCompatible reports whether the header says "compatible" without
// being one of the few browsers that ever did.
func posesAsCompatible(ua string) bool {
	return strings.Contains(ua, "compatible") && !containsAny(ua, compatibleMarks)
}

var compatibleMarks = marks("msie|konqueror|opera|browse|netfront")

// browserShaped reports whether the header is built like a browser's.
func browserShaped(ua string, a Agent) bool {
	switch {
	case containsAny(ua, plainMarks):
		return true
	case strings.Contains(ua, "mozilla/"):
		return strings.Contains(ua, "(") && (containsAny(ua, engineMarks) || a.OS != "")
	default:
		return a.OS != "" && (a.Browser != "" || a.Device == Phone)
	}
}
