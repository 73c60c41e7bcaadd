package e2e

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

type messagePreview struct {
	Message struct {
		Rows, Parts int
		Longest     []struct{ Row int }
		Characters  []struct {
			Character, Column string
			FirstRow          int `json:"first_row"`
		} `json:"ucs2_characters"`
		Savings []struct {
			Kind    string
			Options map[string]string
			Parts   int
		}
		Warnings []struct{ Code string }
	}
	Failures  struct{ Rows, Repeats int }
	LinkOffer struct {
		Message string
		Links   []struct{ Name, Template string }
	} `json:"link_offer"`
}

func previewMessages(api *rig.Client, file string, fields map[string]string) (p messagePreview) {
	api.Upload(campaignsPath+"/preview", "list.csv", []byte(file), fields).Want(200).Decode(&p)
	return p
}

func TestThePreviewForetellsTheSheetsParts(t *testing.T) {
	api := rig.Shared(t, rig.Single).API(t)
	// What matters lies below the rows from which the layout is found.
	file := "phone,name\n"
	for i := range 240 {
		file += fmt.Sprintf("%d,%s\n", 13800138000+i, strings.Repeat("n", 1+i%90))
	}
	file += "13900000001,Zoë" + strings.Repeat("n", 80) + "\n+86 138-0013-8000,Again\n13900000002,\n"
	fields := map[string]string{
		"template": "https://example.com/?u={phone}", "unique": "phone",
		"message": "Hi {name},\r\neverything is half price at our shop until Sunday night: {link}",
	}
	billed := func(fields map[string]string) (parts int) {
		for _, cell := range sheetColumn(t, startSheetJob(api, campaignsPath, file, fields).wait(t, 241, 2).sheet(t, ""), "sms_parts") {
			n, _ := strconv.Atoi(cell)
			parts += n
		}
		return parts
	}
	p := previewMessages(api, file, fields)
	m := p.Message
	if got := fmt.Sprint(m.Rows, m.Parts, m.Longest[0], m.Characters, p.Failures); got != fmt.Sprintf("241 %d {242} [{ë name 242}] {2 1}", billed(fields)) {
		t.Errorf("the preview is %s", got)
	}
	tried := 0
	for _, saving := range m.Savings {
		if saving.Kind != "bare_links" && saving.Kind != "shorter_code" {
			continue
		}
		changed := maps.Clone(fields)
		maps.Copy(changed, saving.Options)
		tried++
		if saved := m.Parts - billed(changed); saved != saving.Parts {
			t.Errorf("%+v saved %d", saving, saved)
		}
	}
	if tried != 2 {
		t.Errorf("the savings are %+v", m.Savings)
	}
}

func TestThePreviewOffersLinksAndWarns(t *testing.T) {
	in := rig.Shared(t, rig.Single)
	const list = "手机号,网址\n13800138000,https://example.com/1\n"
	p := previewMessages(in.API(t), list, map[string]string{"sms_rules": "china", "message": "看 {link} 或https://example.com/vip?u={手机号}领取"})
	if got := fmt.Sprint(p.Message.Warnings, p.LinkOffer); got !=
		"[{no_signature} {no_opt_out_phrase}] {看 {link:main} 或{link:vip}领取 [{main {网址}} {vip https://example.com/vip?u={手机号}}]}" {
		t.Errorf("the preview is %s", got)
	}

	phones := sheetSave(t, "phones.csv", []byte("phone,name\n13800138000,Ann\n"))
	create := []string{"campaign", "create", phones, "--preview", "--message"}
	in.Run(t, append(create, "It's on: https://example.com/sale")...).WantFailure(`--message='It'\''s on: {link:sale}'`, "--link='sale=https://example.com/sale'")
	out := in.Run(t, append(create, "{name}, it’s all half price at our shop until Sunday: {link:sale}", "--link", "sale=https://example.com/sale")...).WantSuccess()
	for _, want := range []string{"sale: https://example.com/sale", "1 message would take 2 parts", "U+2019", "use plain quotes"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in\n%s", want, out)
		}
	}
	t.Log(out)
}
