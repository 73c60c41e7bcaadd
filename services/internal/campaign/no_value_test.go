package campaign

import (
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestAMarkForNoValueFillsNoPlaceholder(t *testing.T) {
	for _, cell := range []string{"NULL", "null", "N/A", "无", "undefined", "nan", "None", `\N`, "-", "—", "/"} {
		file := "phone,name\n13800138000," + cell
		wantLinks(t, file, withTemplate("a.com/{name}"), "missing_value")
		wantLinks(t, file, withTemplate("a.com/{name|guest}"), "https://a.com/guest")
	}
	for _, cell := range []string{"Null", "Nan", "NA", "none", "未知", "无锡", "5*3"} {
		wantLinks(t, "phone,name\n13800138000,"+cell, withTemplate("a.com/{name}"), "https://a.com/"+escape(cell))
	}
	for _, cell := range []string{"Null", "NA", "-", "未知", "138****8002", "138xxxx8002", "138 **** 8002", "a***@b.com"} {
		wantLinks(t, "name,phone\nAnn,13800138000\nBo,13800138001\nCy,"+cell, withTemplate("a.com/{phone}"), "https://a.com/13800138000", "https://a.com/13800138001", "missing_value")
	}
	wantLinks(t, "url\na.com/?u=138****8002\n", "", "missing_value")
}

func TestAMessageIsSentAsItStandsOrNotAtAll(t *testing.T) {
	const file = "url,name\na.com,NULL\na.com,Null\na.com,138****8002\na.com,=1+1\na.com,@ann lee\n"
	for text, want := range map[string][]string{
		"Hi {name} {link}":      {"missing_value", "Hi Null L", "Hi 138****8002 L", "Hi =1+1 L", "Hi @ann lee L"},
		"{name|Friend}: {link}": {"Friend: L", "Null: L", "138****8002: L", "invalid_message", "invalid_message"},
		"{name|} -20% {link}":   {"invalid_message", "Null -20% L", "138****8002 -20% L", "invalid_message", "invalid_message"},
	} {
		m, rows := loadSend(t, file, "message="+text)
		var got []string
		for _, row := range rows {
			filled, err := m.Message(row, []message.Link{{URL: "L"}})
			if err != nil {
				filled = problem.From(err).Code
			}
			got = append(got, filled)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestARowOfTotalsGetsNoLink(t *testing.T) {
	const file, first = "name,id,mail\nAnn,10001,ann@a.com\n", "https://a.com/10001"
	for _, row := range []string{
		"合计,10001", "总 计：,1", "合\u3000计,1", "Total,10001", "TOTAL:,1", "Grand Total,1", "共1条,1", ",合计", "1,Total", "合计 1 人,1",
		"制表人：王芳,2027", "导出时间: 2027-03-04 10:00,1", "Generated on 2027-03-04 10:00 by the newsletter tool,1", "Exported by Ann,1",
		"Total (3 records)", "Grand Totals (3 records)", "Total records: 3", "(3 rows)", "Page 1 of 1", "Generated 1 Jan 2027", "*** End of Report ***",
		"Exported from HubSpot on 1 Jan 2027", "Confidential Information - Do Not Distribute", "Copyright (c) 2000-2027 Acme",
		"合计人数,2", "制表人,张三", "总计3条记录", "本页合计", "制表单位：市场部", "#导出时间：[2027年01月01日]", "经办人：张三", "备注：以上为会员",
	} {
		wantLinks(t, file+row, withTemplate("a.com/{id}"), first, "total_row")
	}
	for _, row := range []string{
		"Total,7,info@total.example", "Total Fitness,7", "Sum,7", "合计通,7", "Printed Matter,7", "Printed by Us,7,hi@us.example", "Total,7,(+44) 7700 900123",
		"打印店,7", "操作员,7", "经办人,7", "Created by Hand,7", "Total (UK) Ltd,7", "Run 4 Fun,7", "备注：老客户,7",
	} {
		wantLinks(t, file+row, withTemplate("a.com/{id}"), first, "https://a.com/7")
	}
	for _, name := range []string{"Printed On Demand", "Total", "审核：已通过", "备注：老客户"} {
		wantLinks(t, "name,phone\nAcme,212-555-0101\n"+name+",212-555-0102", withTemplate("a.com/{phone}"), "https://a.com/212-555-0101", "https://a.com/212-555-0102")
	}
	wantLinks(t, file+"审核：已通过,13800138001", withTemplate("a.com/{id}"), first, "https://a.com/13800138001")
}

func TestAPhoneNumberInACellForDatesKeepsItsDigits(t *testing.T) {
	day, clock := `yyyy"年"m"月"d"日"`, "h:mm"
	for _, format := range []*excelize.Style{{NumFmt: 14}, {NumFmt: 15}, {NumFmt: 20}, {NumFmt: 22}, {NumFmt: 46}, {CustomNumFmt: &day}, {CustomNumFmt: &clock}} {
		book := excelize.NewFile()
		style, _ := book.NewStyle(format)
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"phone", 13800138000, 91234567})
		_ = book.SetCellStyle("Sheet1", "A2", "A3", style)
		file, err := book.WriteToBuffer()
		if err != nil {
			t.Fatal(err)
		}
		wantLinks(t, file.String(), withTemplate("a.com/{phone}"), "https://a.com/13800138000", "https://a.com/91234567")
	}
}
