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
	// A campaign takes these two only from columns that are chosen for them: in a list
	// of customers, external_id is the customer's, and comes again in the next campaign.
	ExternalID Field = "external_id"
	Metadata   Field = "metadata"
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
	ForOrders
)

// Fields lists the fields that a file may have, the destination or the buyer first.
func (p Purpose) Fields() []Field {
	if p == ForOrders {
		return []Field{Buyer, OrderID, Amount, Refund, Currency, Ordered, Status}
	}
	fields := []Field{URL, Code, Title, Tags, Expires, ExternalID, Metadata}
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
	Code:  strings.Fields(`code shortcode customcode slug alias backhalf linkcode 短码 短链码 自定义短码 自定义后缀 短链后缀 后缀 别名 短碼`),
	Title: strings.Fields(`title linktitle 标题 链接标题 標題`),
	Tags:  strings.Fields(`tags tag linktags 标签 链接标签 標籤`),
	Expires: strings.Fields(`expires expiry expiresat expireat expireson expiration expirydate expirationdate validuntil
		expirein linkexpires linkexpiry 链接有效期 链接过期时间 过期时间 过期日期 到期时间 到期日期 到期日 有效期 有效期至 失效时间 失效日期 過期時間`),
	ShortURL:  strings.Fields(`shorturl shortlink bitlink secureshorturl 短链接 短链 短网址 短链地址 短链接地址`),
	Aliases:   strings.Fields(`customlink customlinks custombitlink custombitlinks aliases`),
	Domain:    strings.Fields(`domain host 域名`),
	Created:   strings.Fields(`created createdat datecreated creationdate createddate timestamp 创建时间 创建日期`),
	Clicks:    strings.Fields(`clicks totalclicks clickcount visits visitcount visitscount hits engagements totalengagements 点击量 点击数 点击次数 访问量 访问次数`),
	BotClicks: {"botclicks"},
	Status:    strings.Fields(`status disabled isdisabled banned active isactive enabled isenabled 状态 是否禁用 是否启用`),
	Password:  strings.Fields(`password haspassword passwordhash passwordprotected 密码 访问密码`),

	OrderID: strings.Fields(`order orderid orderno ordernumber 订单号 订单编号 订单id 主订单编号 訂單號 訂單編號
		bestellnummer bestellnr auftragsnummer numérodecommande`),
	Currency: strings.Fields(`currency currencycode 币种 货币 货币类型 币别 幣別 幣種 währung waehrung devise divisa moneda moeda valuta waluta`),
	Ordered: strings.Fields(`date orderdate ordertime ordered orderedat created createdat placedat
		日期 下单时间 下单日期 订单时间 订单日期 创建时间 订单创建时间 下單時間 bestelldatum datedecommande`),
}

// importOnlyNames would mean something else in a list of recipients.
var importOnlyNames = map[Field][]string{
	Code:       strings.Fields(`keyword slashtag path originalpath source key address`),
	Title:      strings.Fields(`description comment`),
	ExternalID: {"externalid"},
	Metadata:   {"metadata"},
}

// In a list of customers, code may be a voucher, title a form of address and
// 有效期 the end of a membership. Only linkHeaders say that they are about the link.
var (
	linkHeaders = strings.Fields(`shortcode customcode linkcode slug backhalf 短码 短链码 自定义短码 自定义后缀 短链后缀 短碼
		linktitle 标题 链接标题 標題 linktags 链接标签 expiresat linkexpires linkexpiry 链接有效期 链接过期时间`)
	// plainHeaders are as good in a sheet that has nothing but links' columns.
	plainHeaders = strings.Fields(`code title tags tag expires 标签 標籤 过期时间 過期時間`)
)

// phoneHeaders and customerHeaders tell a header from a recipient where no other sign does.
var (
	phoneHeaders = strings.Fields(`phone phones phonenumber phonenumbers phoneno mobile mobilephone mobilenumber mobileno cell cellphone
		tel telephone msisdn whatsapp 手机 手机号 手机号码 电话 电话号码 联系电话 移动电话 号码 手機 手機號 手機號碼 電話 電話番号`)
	customerHeaders = strings.Fields(`name names firstname lastname fullname surname nickname username customer customername contact recipient
		email emails emailaddress mail address city country region state province zip postcode company store segment language gender birthday
		id uid userid customerid memberid openid number order orderid voucher coupon token amount date note notes
		姓名 名字 名称 客户 客户名称 客户姓名 会员 昵称 用户 用户名 收件人 联系人 邮箱 电子邮件 地址 城市 省份 地区 国家 公司 门店 性别 生日
		序号 编号 会员号 会员卡号 客户编号 用户id 身份证号 订单号 券码 优惠码 兑换码 金额 日期 备注`)
)

// commonName folds a header, and drops the number of one such as "phone 2".
func commonName(header string) string { return strings.TrimRight(fold(header), "0123456789") }

// isCommonHeader is false for a value such as "user17".
func isCommonHeader(text string) bool {
	name := fold(text)
	return slices.Contains(phoneHeaders, commonName(text)) || slices.Contains(customerHeaders, name) ||
		slices.ContainsFunc(ForCampaign.Fields(), func(f Field) bool { return slices.Contains(headerNames[f], name) })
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
	case p == ForOrders && f == Status:
		return orderStatusHeaders[name]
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
