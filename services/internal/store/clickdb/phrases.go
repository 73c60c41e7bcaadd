package clickdb

import "strings"

// A user agent would be most of a log row, and most of a user agent is the
// same few phrases. Each is stored as one control character, which a Row's
// text never holds. The positions are stored, so they never change; where one
// phrase starts another, the longer stands first.
var phrases = [...]string{
	1:  "Mozilla/5.0 (Linux; Android ",
	2:  "Mozilla/5.0 (Linux; U; Android ",
	3:  "Mozilla/5.0 (iPhone; CPU iPhone OS ",
	4:  "Mozilla/5.0 (iPad; CPU OS ",
	5:  "Mozilla/5.0 (Windows NT 10.0; Win64; x64",
	6:  "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7",
	7:  "Mozilla/5.0 (X11; Linux x86_64",
	8:  "Mozilla/5.0 (compatible; ",
	9:  "Mozilla/5.0 (",
	10: ") AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 Chrome/",
	11: ") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/",
	12: " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) ",
	13: ") AppleWebKit/605.1.15 (KHTML, like Gecko) ",
	14: ") AppleWebKit/537.36 (KHTML, like Gecko) ",
	15: ".0.0.0 Mobile Safari/537.36",
	16: ".0.0.0 Safari/537.36",
	17: " Mobile Safari/537.36",
	18: " Safari/537.36",
	19: " Mobile/15E148 Safari/604.1",
	20: "Mobile/15E148 ",
	21: " Safari/605.1.15",
	22: ") Gecko/20100101 Firefox/",
	23: "Version/",
	24: " Build/",
	25: "MicroMessenger/8.0.",
	26: " WeChat/arm64 Weixin",
	27: " NetType/",
	28: " Language/zh_CN",
	29: " MMWEBSDK/20",
	30: " MMWEBID/",
	31: "Browser/",
}

var shortenAgent, restoreAgent = phraseReplacers()

func phraseReplacers() (shorten, restore *strings.Replacer) {
	var forth, back []string
	for i := 1; i < len(phrases); i++ {
		forth = append(forth, phrases[i], string(rune(i)))
		back = append(back, string(rune(i)), phrases[i])
	}
	return strings.NewReplacer(forth...), strings.NewReplacer(back...)
}
