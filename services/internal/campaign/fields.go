package campaign

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Field is what a column means.
type Field string

// The fields of a campaign sheet.
const (
	URL     Field = "url"
	Code    Field = "code"
	Title   Field = "title"
	Tags    Field = "tags"
	Expires Field = "expires"
)

// The further fields of a file to import.
const (
	ShortURL  Field = "short_url"
	Aliases   Field = "aliases"
	Domain    Field = "domain"
	Created   Field = "created"
	Clicks    Field = "clicks"
	BotClicks Field = "bot_clicks"
	Status    Field = "status"
	Password  Field = "password"
)

// Param returns the name of the option that chooses the field's column.
func (f Field) Param() string { return string(f) + "_column" }

// Purpose says what a file is for, and so which columns to look for.
type Purpose uint8

// The purposes.
const (
	ForCampaign Purpose = iota
	ForImport
)

// Fields lists the fields that a file may have, the destination first.
func (p Purpose) Fields() []Field {
	fields := []Field{URL, Code, Title, Tags, Expires}
	if p == ForImport {
		fields = append(fields, ShortURL, Aliases, Domain, Created, Clicks, BotClicks, Status, Password)
	}
	return fields
}

// headerNames holds the folded headers of each field.
var headerNames = map[Field][]string{
	URL: strings.Fields(`url urls link links longurl longlink originalurl originallink destination destinationurl
		destinationlink target targeturl landingpage landingurl landingpageurl personalurl personallink
		链接 长链接 长链 网址 长网址 原链接 原始链接 原网址 原始网址 目标链接 目标网址 目标地址 链接地址 跳转链接 跳转地址
		落地页 专属链接 連結 鏈接 網址`),
	Code:  strings.Fields(`code shortcode customcode slug alias backhalf 短码 短链码 自定义短码 自定义后缀 短链后缀 后缀 别名 短碼`),
	Title: strings.Fields(`title linktitle 标题 链接标题 標題`),
	Tags:  strings.Fields(`tags tag 标签 標籤`),
	Expires: strings.Fields(`expires expiry expiresat expireat expireson expiration expirydate expirationdate validuntil
		expirein 过期时间 过期日期 到期时间 到期日期 到期日 有效期 有效期至 失效时间 失效日期 過期時間`),
	ShortURL:  strings.Fields(`shorturl shortlink bitlink secureshorturl 短链接 短链 短网址`),
	Aliases:   strings.Fields(`customlink customlinks custombitlink custombitlinks aliases`),
	Domain:    strings.Fields(`domain host 域名`),
	Created:   strings.Fields(`created createdat datecreated creationdate createddate timestamp 创建时间 创建日期`),
	Clicks:    strings.Fields(`clicks totalclicks clickcount visits visitcount visitscount hits engagements totalengagements 点击量 点击数 点击次数`),
	BotClicks: {"botclicks"},
	Status:    strings.Fields(`status disabled banned 状态`),
	Password:  strings.Fields(`password haspassword passwordhash`),
}

// importOnlyNames would mean something else in a list of recipients.
var importOnlyNames = map[Field][]string{
	Code:  strings.Fields(`keyword slashtag path originalpath source key address`),
	Title: strings.Fields(`description comment`),
}

// rank says how well a header names the field: 2 for its own names, 1 for
// those that count only when there is nothing better, and 0 for the rest.
func (p Purpose) rank(f Field, header string) int {
	name := fold(header)
	switch {
	case p == ForImport && name == "link": // Bitly's and Kutt's word for the short link
		if f == ShortURL || f == URL {
			return 1
		}
	case slices.Contains(headerNames[f], name):
		return 2
	case p == ForImport && slices.Contains(importOnlyNames[f], name):
		return 1
	}
	return 0
}

// fold drops what people vary in a header: case, width, spacing, punctuation
// and a remark in brackets.
func fold(header string) string {
	header = width.Fold.String(header)
	if i := strings.IndexAny(header, "(["); i > 0 {
		header = header[:i]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
