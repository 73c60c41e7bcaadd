package redirect

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"

	"github.com/hopline/hopline/services/internal/link"
)

// page is something that a visitor sees instead of a redirect. No page shows
// anything of the link or the request, so all are rendered once, and only a
// form's hidden fields are filled in.
type page uint8

const (
	notFoundPage page = iota
	notFoundAgainPage
	gonePage
	unavailablePage
	limitedPage
	forbiddenPage
	neutralPage
	passwordPage
	wrongPasswordPage
	proofPage
)

type wording struct{ Title, Text string }

var (
	notFoundEnglish = wording{"Link not found", "Check that the whole link was copied, with its capital letters."}
	notFoundChinese = wording{"链接不存在", "请检查链接是否复制完整，并注意大小写。"}
)

var pageTexts = [...]struct {
	status           int
	english, chinese wording
}{
	notFoundPage: {http.StatusNotFound, notFoundEnglish, notFoundChinese},
	// Behind a carrier's address, the other attempts were other people's.
	notFoundAgainPage: {http.StatusTooManyRequests, notFoundEnglish, notFoundChinese},
	gonePage: {http.StatusGone,
		wording{"This link has ended", "It has expired or been withdrawn. Ask the sender for a new one."},
		wording{"链接已失效", "此链接已过期或已被撤回，请向发送方索取新链接。"}},
	unavailablePage: {http.StatusServiceUnavailable,
		wording{"Try again in a moment", "This link cannot be opened right now. Please reload the page shortly."},
		wording{"请稍后再试", "暂时无法打开此链接，请稍后刷新页面。"}},
	limitedPage: {http.StatusTooManyRequests,
		wording{"Too many attempts", "Please wait a minute, then try again."},
		wording{"尝试次数过多", "请稍等一分钟后再试。"}},
	forbiddenPage: {http.StatusForbidden,
		wording{"Access refused", "Requests from your network have been blocked."},
		wording{"访问被拒绝", "来自您所在网络的请求已被屏蔽。"}},
	neutralPage: {http.StatusOK,
		wording{"A link for you", "Open this link in your browser, and press Continue."},
		wording{"您收到一个链接", "请在浏览器中打开此链接，然后点击“继续”。"}},
	passwordPage: {http.StatusOK,
		wording{"This link has a password", "Enter the password that the sender gave you."},
		wording{"此链接需要密码", "请输入发送方提供的密码。"}},
	wrongPasswordPage: {http.StatusForbidden,
		wording{"This link has a password", "That password is wrong. Please try again."},
		wording{"此链接需要密码", "密码错误，请重试。"}},
	proofPage: {http.StatusTooManyRequests,
		wording{"Opening the link", "This takes a moment, because many requests are coming from your network."},
		wording{"正在打开链接", "您所在的网络请求较多，请稍候片刻。"}},
}

// formWording is what the forms say besides a page's title and text.
type formWording struct{ Lang, Label, Button, NoScript string }

var (
	englishForms = formWording{"en", "Password", "Continue", "Turn on JavaScript, or open the link on another network."}
	chineseForms = formWording{"zh-Hans", "密码", "继续", "请启用 JavaScript，或换一个网络打开此链接。"}
)

// hiddenFields marks their place in a rendered form.
const hiddenFields = "<!--hidden-->"

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed password.js
	passwordScript string
	//go:embed proof.js
	proofScript string
)

type pages struct {
	english, chinese [len(pageTexts)][]byte
	policy           string
}

func renderPages() (p pages) {
	layout := template.Must(template.New("page").Parse(pageSource))
	scripts := map[page]string{neutralPage: passwordScript, passwordPage: passwordScript, wrongPasswordPage: passwordScript, proofPage: proofScript}
	render := func(kind page, text wording, forms formWording) []byte {
		var out bytes.Buffer
		err := layout.Execute(&out, struct {
			wording
			formWording
			Status                  int
			Submit, Password, Wrong bool
			Style                   template.CSS
			Script                  template.JS
			Hidden                  template.HTML
		}{
			text, forms, pageTexts[kind].status, kind != proofPage, kind == passwordPage || kind == wrongPasswordPage, kind == wrongPasswordPage,
			template.CSS(pageStyle), template.JS(scripts[kind]), hiddenFields,
		})
		if err != nil {
			panic(err) // the template and its data are both fixed
		}
		return out.Bytes()
	}
	for i, text := range pageTexts {
		p.english[i] = render(page(i), text.english, englishForms)
		p.chinese[i] = render(page(i), text.chinese, chineseForms)
	}
	// No form-action: browsers apply it to the redirect that follows the form.
	p.policy = "default-src 'none'; style-src " + hashSource(pageStyle) + "; script-src " + hashSource(passwordScript) + " " + hashSource(proofScript) +
		"; img-src data:; frame-ancestors 'none'; base-uri 'none'"
	return p
}

func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (v *visit) show(p page) { v.write(p, v.worded(p)) }

// worded returns a page in the visitor's language.
func (v *visit) worded(p page) []byte {
	if link.LanguageCovers("zh", v.language()) {
		return v.pages.chinese[p]
	}
	return v.pages.english[p]
}

func (v *visit) write(p page, body []byte) {
	v.c.Response.Header.SetCanonical(cacheControlName, noStore)
	v.c.Header("Content-Security-Policy", v.pages.policy)
	v.c.Data(pageTexts[p].status, "text/html; charset=utf-8", body)
}
