package useragent

import "strings"

var (
	engineMarks = marks("webkit|gecko|khtml|trident|msie|presto")

	// Browsers and platforms that name no engine: terminals, feature phones,
	// consoles, televisions, hobby systems, and apps on Apple's network stack.
	plainMarks = marks("lynx/|links (|elinks|w3m/|dillo|netsurf|mosaic/|midp|symbian|netfront|up.browser|obigo|brew|ucweb|" +
		"opera mini|operamini|opera mobi|ucbrowser|qqbrowser|docomo/|palmos|bada/|hbbtv/|smarttv|viera|" +
		"playstation|nintendo|roku|appletv|sonos|amiga|morphos|beos|haiku|risc os|inferno|cfnetwork/")

	wapMarks = marks("maui|wap browser|wap-browser|browser/wap")

	// The few browsers that ever called themselves "compatible".
	compatibleMarks = marks("msie|konqueror|opera|browse|icab|omniweb|netpositive|ms-office")

	// What may follow "like Gecko" in the same brackets of a browser's header.
	afterGeckoMarks = marks("safari|chrome/|version/|mobile|browser|explorer")
)

// deviceBrowser reports whether the header is a feature phone's, or names an
// engine and the system of a phone, tablet or television. Makers and carriers
// write these in any order and punctuation.
func deviceBrowser(ua string, a Agent) bool {
	if a.Device == Desktop || callsItselfCompatible(ua) {
		return false
	}
	return a.OS != "" && containsAny(ua, engineMarks) || containsAny(ua, wapMarks)
}

// callsItselfCompatible ignores the word where it only describes a system, as
// in "(Android 2.3 compatible)".
func callsItselfCompatible(ua string) bool {
	return strings.Contains(ua, "compatible") && !strings.Contains(ua, " compatible)")
}

// androidClient reports whether the header is the default of Android's own HTTP
// client, which shows no page. A browser that builds on it adds its name.
func androidClient(ua string, a Agent) bool {
	return strings.HasPrefix(ua, "dalvik/") && a.Browser == androidBrowser &&
		!containsAny(ua, engineMarks) && !strings.Contains(ua, "browser")
}

// browserShaped reports whether the header is built like a browser's.
func browserShaped(ua string, a Agent) bool {
	switch {
	case containsAny(ua, plainMarks), containsAny(ua, wapMarks):
		return true
	case callsItselfCompatible(ua):
		return containsAny(ua, compatibleMarks)
	case signed(ua, a):
		return false
	case strings.HasPrefix(ua, "microsoft office"):
		// Office follows a clicked link itself and gives the browser only the
		// destination, so this request is all that we see of the person.
		return a.OS != "" || strings.HasPrefix(ua, "microsoft office/")
	case a.OS == "":
		return strings.Contains(ua, "(") && (strings.Contains(ua, "browser") || containsAny(ua, engineMarks) &&
			(strings.Contains(ua, "mozilla/") || strings.HasPrefix(ua, "applewebkit/") || strings.HasPrefix(ua, "opera/")))
	case a.Browser != "", a.Device != Desktop, strings.Contains(ua, "browser"), strings.Contains(ua, "navigator"):
		return true
	}
	return namelessDesktop(ua, a)
}

// namelessDesktop judges a desktop's header that names no known browser.
func namelessDesktop(ua string, a Agent) bool {
	switch {
	case strings.Contains(ua, "applewebkit/537.36"):
		return false // Chrome's engine, whose browsers all name Chrome
	case containsAny(ua, engineMarks):
		return true
	case strings.Contains(ua, "mozilla/"):
		return strings.Contains(ua, "(") && !strings.Contains(ua, "rv:") // Gecko's version without Gecko
	}
	// Desktop apps name Windows or a Mac; a bare name on Linux is a server's.
	return strings.Contains(ua, "(") && a.OS != "linux"
}

// signed reports whether a program has put its name into a browser's header.
func signed(ua string, a Agent) bool {
	if _, rest, found := strings.Cut(ua, "(khtml, like gecko"); found && (strings.HasPrefix(rest, ";") || strings.HasPrefix(rest, ",")) {
		inside, _, _ := strings.Cut(rest, ")")
		if !containsAny(inside, afterGeckoMarks) {
			return true
		}
	}
	if deviceBrowser(ua, a) {
		return false
	}
	return strings.Contains(ua, ", mozilla/") || a.OS == "linux" && a.Device == Desktop && endsInBareName(ua)
}

// endsInBareName reports whether a desktop Linux header ends in one word with no
// version. Browsers there give theirs; programs on servers often do not.
func endsInBareName(ua string) bool {
	if !strings.HasPrefix(ua, "mozilla/5.0 (x11; linux x86_64) ") {
		return false
	}
	_, rest, _ := strings.Cut(ua, " safari/")
	_, name, _ := strings.Cut(rest, " ")
	return name != "" && !strings.ContainsAny(name, "/ 0123456789") && !strings.Contains(name, "browser") && name != "steamdeck"
}
