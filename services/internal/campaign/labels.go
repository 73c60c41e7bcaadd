package campaign

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

var (
	// labelEnding matches the last word of a header such as "Work phone" or 客户手机.
	labelEnding = regexp.MustCompile(`(?i)(?:(?:^|[^a-z])(?:id|no|nr|ref|tel|key)|` +
		`phone|mobile|number|mail|address|url|link|page|site|code|date|name|account|reference|voucher|token|` +
		`telefon|mobil|handy|nummer|seite|tel[eé]fono|telefone|m[oó]vil|celular|portable|n[uú]m[eé]ro|enlace|lien|телефон|номер|ссылка|` +
		`[号號码碼]|手机|手機|电话|電話|联系方式|邮箱|链接|連結|网址|地址|页面|日期|时间|姓名|名称|携帯|번호)s?[^\pL]*$`)
	// identifier matches a header as a program writes it: msisdn_a, customer.id or memberRef.
	identifier = regexp.MustCompile(`^[A-Za-z]\w*[_.][A-Za-z]\w*$|^[a-z]{2,}[A-Z]\w*$`)
	// excuse matches what people write in place of a value, such as "no link" or 未留电话.
	excuse = regexp.MustCompile(`(?i)^(?:no|not|non|without|missing|needs?|wrong|bad|invalid|old|see|ask|use|keine?|sin|sans|pas)[ _-]|[无無没沒未不拒空错錯停待缺]`)
	// keyAndValue matches a line such as 账号:[2088] above a statement.
	keyAndValue = regexp.MustCompile(`^\pL[\pL ]*[:：][^/]`)
)

// ownSiteHeaders name the URLs that a CRM keeps about a customer.
var ownSiteHeaders = regexp.MustCompile(`website|homepage|domain|avatar|photo|picture|image|logo|linkedin|twitter|facebook|instagram|^web$|官网|网站|主页|头像|照片|图片`)

// readsAsHeader reports whether a row with words above URLs or numbers names its
// columns. Otherwise it may be a recipient with a remark in place of a value.
func (h *headerSearch) readsAsHeader(row sheet.Row) bool {
	labels := 0
	for i, usual := range h.usual {
		text, _, _ := strings.Cut(width.Fold.String(row.Text(i)), "(")
		switch {
		case text == "" || excuse.MatchString(text):
		case isCommonHeader(text), usual == wordShape && strings.HasSuffix(fold(text), "name"):
			return true
		case usual == wordShape:
		case labelEnding.MatchString(text), identifier.MatchString(text):
			return true
		default:
			labels++
		}
	}
	return labels > 1
}

// isName reports whether a cell is a header that lists often have, and not a
// value such as 会员 that recipients have in that column too.
func (h *headerSearch) isName(row sheet.Row, column int) bool {
	text := row.Text(column)
	return isCommonHeader(text) &&
		!slices.ContainsFunc(h.rows, func(other sheet.Row) bool { return other.Text(column) == text && h.isRecipient(other) })
}

// isPreamble recognises a line above a table that holds a number as recipients do.
func (h *headerSearch) isPreamble(row sheet.Row) bool {
	return !h.wide(row) && keyAndValue.MatchString(row.Text(0))
}

// takeURL makes the only column of URLs the destination, unless its header says
// that they are the recipients' own.
func (d *detector) takeURL(column int) error {
	l := d.layout
	listsPeople := slices.ContainsFunc(l.Header, func(header string) bool {
		return slices.Contains(phoneHeaders, commonName(header)) || strings.Contains(fold(header), "mail") || fold(header) == "邮箱"
	})
	if d.purpose == ForCampaign && listsPeople && ownSiteHeaders.MatchString(fold(l.Name(column))) {
		return problem.Field(URL.Param(), "ambiguous_column:own_site",
			"the only URLs, in the column {column}, may be the recipients' own sites or pictures; give its header to link to them, or give a template", l.describe([]int{column}))
	}
	l.Columns[URL] = column
	return nil
}
