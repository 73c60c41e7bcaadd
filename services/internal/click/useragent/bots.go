package useragent

import "strings"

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
		"kakaotalk-scrap|dingtalkbot|linkservice|oneoutlook|networkingextension")},
	{id: ReasonScanner, marks: marks("safelinks|proofpoint|mimecast|barracuda|forcepoint|ironport|phish|malware|" +
		"existence discovery|protocol discovery|nmap|nikto|sqlmap|zgrab|openvas|nessus|vulnerab|pentest|${|<script|(select ")},
	{id: ReasonAutomation, marks: marks("headless|phantomjs|selenium|webdriver|puppeteer|playwright|cypress/|" +
		"lighthouse|jsdom|htmlunit|wkhtml|screenshot|thumb|2png|2pdf|) splash |render|automat|devtools")},
	{id: ReasonLibrary, marks: marks("curl|wget|python|httpclient|http-client|http_client|http client|libwww-perl|" +
		"axios|node-fetch|node.js|undici|guzzle|php/|ruby/|perl/|postman|powershell|winhttp|httpie|dart:io")},
	{id: ReasonMonitor, marks: marks("monitor|uptime|checker|validat|synthetic|probe|audit|inspect|verif|tester|diagnos|jiankong|" +
		"grader|observatory|pagespeed|page speed|pingdom|catchpoint|gtmetrix|statuscake|site24x7|ptst/|ptst ")},
	{id: ReasonCrawler, marks: marks("crawl|spider|scrap|slurp|fetcher|indexer|archiv|harvest|extract|analyz|classif|" +
		"nutch|heritrix|collector|-user/|sitemap|transcoder|weblight|-google|google-|googleother|http:|https:")},
}

// Words that programs use of themselves, but so do the apps on people's phones:
// a security suite's browser, a QR scanner, a feed reader.
var everydaySigns = []sign{
	{id: ReasonScanner, marks: marks("scan|security|virus")},
	{id: ReasonLibrary, marks: marks("java/|okhttp")},
	{id: ReasonMonitor, marks: marks("check|insights|optimizer|benchmark|seo/|seo ")},
	{id: ReasonCrawler, marks: marks("fetch|index|analy|finder|research|survey|feed|rss|agent|parser|capture")},
}

// The only words that count against an app, which appends free text such as
// its channel and package names.
var blatantMarks = marks("bot/|bot;|bot)|bot-|spider|crawl|externalhit|preview|headless|devtools|+http|(http")

// botReason judges a lower-case header, given what else is known about it.
// Where a header could be either, it is taken for a person.
func botReason(ua string, a Agent) string {
	switch {
	case ua == "" || ua == "-":
		return ReasonNoAgent
	case strings.HasPrefix(ua, "whatsapp/"):
		return ReasonPreview
	}
	words := ownWords(ua)
	inApp := a.App != "" && (a.OS != "" || strings.HasPrefix(ua, "[fban/")) || strings.Contains(ua, "; wv)")
	if inApp && !containsAny(words, blatantMarks) {
		return ""
	}
	if reason := firstMatch(words, botSigns).id; reason != "" {
		return reason
	}
	if !deviceBrowser(ua, a) {
		if reason := firstMatch(words, everydaySigns).id; reason != "" {
			return reason
		}
	}
	switch {
	case inApp, saysBot(words), givesContact(words):
		return ReasonCrawler
	case androidClient(ua, a):
		return ReasonLibrary
	case !browserShaped(ua, a):
		return ReasonNotBrowser
	}
	return ""
}
