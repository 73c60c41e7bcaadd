package redirect

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
)

// page is something that a visitor sees instead of a redirect. No page shows
// anything of the link or the request, so all are rendered once.
type page uint8

const (
	notFoundPage page = iota
	gonePage
	unavailablePage
	limitedPage
	forbiddenPage
	neutralPage
	passwordPage
	wrongPasswordPage
)

type wording struct{ Title, Text string }

var pageTexts = [...]struct {
	status           int
	english, chinese wording
}{
	notFoundPage: {http.StatusNotFound,
		wording{"Link not found", "Check that the whole link was copied, with its capital letters."},
		wording{"链接不存在", "请检查链接是否复制完整，并注意大小写。"}},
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
		wording{"A link for you", "Open this link in your browser to continue."},
		wording{"您收到一个链接", "请在浏览器中打开此链接以继续。"}},
	passwordPage: {http.StatusOK,
		wording{"This link has a password", "Enter the password that the sender gave you."},
		wording{"此链接需要密码", "请输入发送方提供的密码。"}},
	wrongPasswordPage: {http.StatusForbidden,
		wording{"This link has a password", "That password is wrong. Please try again."},
		wording{"此链接需要密码", "密码错误，请重试。"}},
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

type pages struct {
	english, chinese [len(pageTexts)][]byte
	policy           string
}

func renderPages() (p pages) {
	layout := template.Must(template.New("page").Parse(pageSource))
	render := func(kind page, lang string, text wording, label, button string) []byte {
		var out bytes.Buffer
		err := layout.Execute(&out, struct {
			wording
			Lang, Label, Button string
			Status              int
			Form, Wrong         bool
			Style               template.CSS
		}{text, lang, label, button, pageTexts[kind].status, kind >= passwordPage, kind == wrongPasswordPage, template.CSS(pageStyle)})
		if err != nil {
			panic(err) // the template and its data are both fixed
		}
		return out.Bytes()
	}
	for i, text := range pageTexts {
		p.english[i] = render(page(i), "en", text.english, "Password", "Continue")
		p.chinese[i] = render(page(i), "zh-Hans", text.chinese, "密码", "继续")
	}
	sum := sha256.Sum256([]byte(pageStyle))
	// No form-action: browsers apply it to the redirect that follows the form.
	p.policy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; frame-ancestors 'none'; base-uri 'none'"
	return p
}

func (v *visit) show(p page) {
	body := v.pages.english[p]
	if strings.HasPrefix(v.language(), "zh") {
		body = v.pages.chinese[p]
	}
	v.c.Response.Header.SetCanonical(cacheControlName, noStore)
	v.c.Header("Content-Security-Policy", v.pages.policy)
	v.c.Data(pageTexts[p].status, "text/html; charset=utf-8", body)
}
