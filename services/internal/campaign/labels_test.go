package campaign

import (
	"strings"
	"testing"
)

func TestAFirstRecipientWithARemarkIsNoHeader(t *testing.T) {
	for _, first := range []string{"Ann,no link yet", "Ann,no link", "Ann,link pending", "David,ask Jo", "张三,暂无链接", "张三,稍后补"} {
		file := first + "\nBob,https://a.com/1\nCy,https://a.com/2"
		wantRefused(t, file, "", "ambiguous_header", "row 1")
		wantLinks(t, file, "header_row=1", "https://a.com/1", "https://a.com/2")
	}
	for _, first := range []string{"拒绝提供", "未留电话", "号码有误", "座机", "refused", "no phone", "email only", "wrong number"} {
		file := first + "\n13800138001\n13800138002"
		wantRefused(t, file, withTemplate("a.com/{A}"), "ambiguous_header", "row 1")
		if _, rows, err := load(ForCampaign, file, withTemplate("a.com/{A}")+"&header_row=none"); len(rows) != 3 {
			t.Errorf("%s: %d rows, %v", first, len(rows), err)
		}
	}
	wantLinks(t, "会员,a,x\n会员,b,13800138001\n会员,c,13800138002", withTemplate("a.com/{B}"), "https://a.com/a", "https://a.com/b", "https://a.com/c")
}

func TestAnUncommonHeaderIsNotAskedAbout(t *testing.T) {
	for _, header := range []string{"Who,Work phone", "Wer,Handynummer", "Vorname,Erreichbar", "称呼,客户手机号（必填）", "称呼,会员ID", "who,Tel. no.", "who,sms_to", "who,smsTo"} {
		wantLinks(t, header+"\nAnn,13800138001\nBob,13800138002", withTemplate("a.com/{A}"), "https://a.com/Ann", "https://a.com/Bob")
	}
	wantLinks(t, "puhelin,osoite\n0401234567,a.com/1\n0401234568,a.com/2", "", "https://a.com/1", "https://a.com/2")
	wantLinks(t, "姓名,会员,手机号\na,会员,13800138001\nb,非会员,13800138002", withTemplate("a.com/{A}"), "https://a.com/a", "https://a.com/b")
}

func TestLinesAboveAStatementAreTitles(t *testing.T) {
	file := "交易记录明细查询\n账号:[20880000000000000156]\n-----明细-----\n交易号  ,交易对方  ,金额（元）  ,\n" +
		strings.Repeat("2026010122001400001234567891\t,张三  ,12.00  ,\n", 2)
	const want = "https://a.com/2026010122001400001234567891"
	wantLinks(t, file, withTemplate("a.com/{交易号}"), want, want)
	wantLinks(t, "tel:13800138001\ntel:13800138002", withTemplate("a.com/{A}"), "https://a.com/tel%3A13800138001", "https://a.com/tel%3A13800138002")
}

func TestRecipientsOwnSitesAreNotTakenWithoutAsking(t *testing.T) {
	for _, header := range []string{"Email,Website URL", "Mobile,LinkedIn", "手机号,头像"} {
		file := header + "\nx,https://a.com/1\n"
		wantRefused(t, file, "", "ambiguous_column", "url_column", "template")
		wantLinks(t, file, "url_column=B", "https://a.com/1")
	}
	wantLinks(t, "name,website\nShop,https://a.com/1\n", "", "https://a.com/1")
}

func TestAnUnquotedCommaFailsItsRowWithoutAHeaderToo(t *testing.T) {
	wantLinks(t, "Ann,https://a.com/?ids=1,2\nBob,https://a.com/3\nCy,https://a.com/4,\nDi,https://a.com/5\nEd,https://a.com/6", "",
		"extra_cells", "https://a.com/3", "https://a.com/4", "https://a.com/5", "https://a.com/6")
	wantLinks(t, "Ann,13800138001\nLee, Bob,13800138002\nCy,13800138003", withTemplate("a.com/{B}"), "https://a.com/13800138001", "extra_cells", "https://a.com/13800138003")
	wantLinks(t, "13800138001\n13800138002,Bob\n13800138003", withTemplate("a.com/{A}"), "https://a.com/13800138001", "https://a.com/13800138002", "https://a.com/13800138003")
}

func TestAWorksheetThatContinuesTheListIsNotDropped(t *testing.T) {
	list := [][]any{{"name", "url"}, {"Ann", "a.com/1"}}
	for _, more := range [][][]any{{{"URL", "Name", "note"}, {"a.com/2", "Bob"}}, {{"Bob", "a.com/2"}, {"Cy", "a.com/3"}}} {
		wantRefused(t, workbook(t, list, more), "", "ambiguous_sheet", `"S1" "S2"`)
	}
	remark := [][]any{{"Ann", "no link yet"}, {"Bob", "a.com/2"}, {"Cy", "a.com/3"}}
	wantRefused(t, workbook(t, [][]any{{"Notes"}, {"wiki.example.com/"}}, remark), "", "ambiguous_header", "no link yet")
	phones := workbook(t, [][]any{{"name", "phone"}, {"Ann", 13800138001}}, [][]any{{"Bob", 13800138002}})
	wantRefused(t, phones, withTemplate("a.com/{phone}"), "ambiguous_sheet")
	wantLinks(t, workbook(t, list, [][]any{{"name", "city"}, {"Ann", "Leeds"}}, [][]any{{"Ask Jo", "before sending"}}), "", "https://a.com/1")
}
