package campaign

import "testing"

func TestACellWithMoreOrLessThanOneURLFails(t *testing.T) {
	for code, urls := range map[string][]string{
		"pasted_url": {
			"https://a.com/1 https://a.com/2", "https://a.com/?u=1,https://a.com/2", "https://a.com/1；https://a.com/2", "https://a.com/1https://a.com/2",
			"https://https://a.com/", "https://a.com/1。", "https://a.com/1 点击领取", "https://a.com/lon...", "https://a.com/？id=1", "https://a.com/?a=1&amp;b=2",
			"https://a.com/x 复制打开", "https://a.com/x?u=ab 复制打开", "https://a.com/页面\u3000点击领取", "https://a.com/s/1x?pwd=ab 提取码: ab", "https://v.a.com/iAb/ 限时优惠.",
			"https://a.com/x Click here", "https://a.com/?u=17 see you soon", "https://a.com/x.html (new)", "https://a.com/x\u00a0tap to open",
		},
		"unfilled_placeholder": {"https://a.com/?u={{contact.id}}", "https://a.com/?u=*|UNIQID|*&a=1", "https://a.com/${id}", "https://a.com/?u={手机号}"},
	} {
		for _, url := range urls {
			wantLinks(t, "name,url\nAnn,\""+url+"\"\n", "", code)
		}
	}
	for _, url := range []string{
		"https://a.com/go?to=https://b.com/", "https://web.archive.org/web/2020/https://b.com/", "https://a.com/#https://b.com/", "x-safari-https://a.com//x",
		"https://a.com/2027 价目表.pdf", "https://a.com/?q=iPhone 手机", "https://a.com/item/你好，李焕英！", "https://a.com/compare/a...b",
		"https://a.com/a b", "https://a.com/?city=New York", "https://a.com/?q=iPhone15 Pro", "https://a.com/?u=138 0013 8000", "https://a.com/2027 prices/x",
		"https://a.com/?id={A1B2C3D4-0000-4000-8000-000000000000}", "https://a.com/?f={a:1}", "https://a.com/x;jsessionid=1",
		"https://a.com/?q=221 Baker Street", "https://a.com/?utm_campaign=2027 Spring Sale",
	} {
		wantLinks(t, "name,url\nAnn,\""+url+"\"\n", "", url)
	}
}

func TestAnIDWithThousandsSeparatorsFails(t *testing.T) {
	wantLinks(t, "id\n\"13,800,138,000\"\n\"1,250\"\n", withTemplate("a.com/{id}"), "rounded_number", "https://a.com/1%2C250")
}
