package useragent

import (
	"slices"
	"strings"
)

var (
	// Names of makers, fields, add-ons and releases that hold a bot's word.
	harmlessMarks = marks("cubot|useragent|user-agent|firephp|hotjava|technology preview|technology%20preview")

	// No phone is called this, so it counts even in a model's place.
	notModelMarks = marks("bot/|http|crawl|spider|headless|screenshot")

	// The endings of addresses, without those that end file and package names.
	domainEndings = marks("com|net|org|io|ai|co|info|dev|de|fr|ru|uk|nl|eu|biz|edu|gov|xyz|tech|site|cloud|" +
		"cz|dk|es|fi|it|jp|pl|se")

	spelledAtMarks = marks("[at]|(at)| dot com")
)

// ownWords leaves out of a header the names that say nothing of what its sender
// does.
func ownWords(ua string) string {
	ua = withoutModel(ua)
	for _, mark := range harmlessMarks {
		ua = strings.ReplaceAll(ua, mark, "")
	}
	return ua
}

// withoutModel leaves out an Android device's model, which a maker may call
// anything. It is the first field after the system's that is not a language.
func withoutModel(ua string) string {
	start := strings.Index(ua, "android")
	if start < 0 || !strings.Contains(ua[:start], "(") {
		return ua
	}
	for field := 0; ; field++ {
		length := strings.IndexAny(ua[start:], ";)")
		if length < 0 {
			return ua
		}
		end := start + length
		if text := strings.TrimSpace(ua[start:end]); field > 0 && !isLanguage(text) {
			if text == "compatible" || containsAny(text, notModelMarks) {
				return ua
			}
			return ua[:start] + ua[end:]
		}
		if ua[end] == ')' {
			return ua
		}
		start = end + 1
	}
}

// isLanguage reports whether a field is as short as "zh" or built like "zh-cn".
func isLanguage(field string) bool {
	return len(field) <= 2 || len(field) == 5 && (field[2] == '-' || field[2] == '_')
}

// saysBot reports whether "bot" starts or ends a name. Inside a word it is chance.
func saysBot(ua string) bool {
	if !strings.Contains(ua, "bot") {
		return false
	}
	for word := range strings.FieldsFuncSeq(ua, notLetter) {
		if strings.HasPrefix(word, "bot") || strings.HasSuffix(strings.TrimSuffix(word, "s"), "bot") || strings.Contains(word, "robot") {
			return true
		}
	}
	return false
}

// givesContact reports whether the header holds a domain or an e-mail address,
// which programs leave so that their operator can be reached.
func givesContact(ua string) bool {
	if containsAny(ua, spelledAtMarks) {
		return true
	}
	for name := range strings.FieldsFuncSeq(ua, endsName) {
		dot := strings.LastIndexByte(name, '.')
		if dot < 1 || dot == len(name)-1 || notLetter(rune(name[dot+1])) || isPackage(name) {
			continue
		}
		if strings.Contains(name[:dot], "@") || strings.HasPrefix(name, "www.") {
			return true
		}
		owner := strings.TrimRight(name[:dot], "0123456789")
		if owner != "" && !notLetter(rune(owner[len(owner)-1])) && slices.Contains(domainEndings, name[dot+1:]) {
			return true
		}
	}
	return false
}

// isPackage reports whether a dotted name is an app's, a domain written backwards.
func isPackage(name string) bool {
	return strings.HasPrefix(name, "com.") || strings.HasPrefix(name, "org.") || strings.HasPrefix(name, "cn.")
}

func notLetter(r rune) bool { return r < 'a' || r > 'z' }

func endsName(r rune) bool {
	switch r {
	case ' ', '/', ';', ',', '(', ')', '[', ']', '<', '>':
		return true
	}
	return false
}
