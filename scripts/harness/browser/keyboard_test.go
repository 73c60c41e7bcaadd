package browser

import (
	"fmt"
	"path"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func (b *tab) press(keys string) {
	b.t.Helper()
	run(b, chromedp.KeyEvent(keys))
}

// focusIs waits for the focus to be on an element.
func (b *tab) focusIs(selector string) {
	b.t.Helper()
	b.wait("document.activeElement.matches(%s)", selector)
}

// hiddenFocus says why a person could not tell where the focus is. Some inputs have their ring on a box around them.
const hiddenFocus = `(e => {
	const box = e.getBoundingClientRect(), ringed = e.closest(".dropzone") ?? e;
	const top = document.elementFromPoint(box.x + box.width / 2, (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2);
	if (e == document.body) return "";
	if (!e.contains(top)) return "the focus is out of sight on " + e.outerHTML;
	return getComputedStyle(ringed).outlineStyle == "none" && !e.closest(".shorten-box") ? "no ring on " + e.outerHTML : "";
})(document.activeElement)`

// tabTo presses Tab, or Shift and Tab if the element comes earlier, until it is there. Each stop must show.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	b.wait("document.querySelector(%s)", selector)
	b.settle()
	for range 40 {
		if evaluate[bool](b, "document.activeElement.matches(%s)", selector) {
			return
		}
		modifier := chromedp.ModifierNone
		if evaluate[bool](b, "document.activeElement.compareDocumentPosition(document.querySelector(%s)) == Node.DOCUMENT_POSITION_PRECEDING", selector) {
			modifier = chromedp.ModifierShift
		}
		run(b, chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(modifier)))
		if why := evaluate[string](b, hiddenFocus); why != "" {
			b.t.Errorf("on the way to %s, %.300s", selector, why)
		}
	}
	b.t.Fatalf("40 presses of Tab do not reach %s", selector)
}

func (b *tab) enter(selector string) {
	b.t.Helper()
	b.tabTo(selector)
	b.press(kb.Enter)
}

// leaveBy is enter for something that loads a page.
func (b *tab) leaveBy(selector string) {
	b.t.Helper()
	b.tabTo(selector)
	b.wait("window.leaving = true")
	b.press(kb.Enter)
	b.settle()
}

func (b *tab) skipToContent() {
	b.t.Helper()
	b.press(kb.Tab)
	b.focusIs(".skip")
	b.press(kb.Enter)
	b.focusIs("main")
}

// Only the system's own window for choosing a file is stood in for.
func TestAWholeSendByKeyboard(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	b.leaveBy("nav a[href='/-/campaigns']")
	b.skipToContent()
	b.leaveBy("#new")
	composeByKeyboard(b)

	b.wait("document.getElementById('announcer').textContent == 'Done · 3 rows'")
	b.skipToContent()
	b.enter("#sheet-csv")
	rows := parseSheet(b, b.downloaded())
	if len(rows) != 4 || rows[1][5] != "Hi Ann "+rows[1][4] {
		t.Fatalf("the sheet is %q", rows)
	}
	in.Open(t, path.Base(rows[1][4])).WantRedirect("https://example.com/a")
	in.WaitForClicks(t)

	b.leaveBy("#upload-orders")
	recordOrdersByKeyboard(b)
	readResultsByKeyboard(b)
	report := shareByKeyboard(b)

	b.resize(phoneWidth, 800)
	b.enter("[data-expand]")
	b.tabTo("nav a")
	b.press(kb.Escape)
	b.focusIs("[data-expand][aria-expanded=false]")
	b.press(kb.Enter)
	b.tabTo(".back") // which the open menu would cover

	b.open(report)
	b.tabTo(".plot")
	b.see(".marker", "33.3%")
	b.audit()
}

func composeByKeyboard(b *tab) {
	b.skipToContent()
	b.tabTo("[type=file]")
	sheet := "phone,name,landing,profile\n"
	for i, name := range []string{"Ann", "Bob", "Cy"} {
		sheet += fmt.Sprintf("1380013800%d,%s,https://example.com/a,https://example.net/%[1]d\n", i, name)
	}
	b.attach("spring.csv", sheet)
	b.see("#announcer", "Check the columns")
	b.tabTo("#url_column")
	b.press("C")
	b.see("#preview", "Will lead to")
	b.focusIs("#url_column")

	b.enter("#composer summary")
	b.tabTo("#message")
	b.press("Hi {name} ")
	b.wait("window.placeholder = document.querySelector('[data-insert]')")
	b.press(kb.Tab) // asks for a preview, which must leave the next control in place
	b.settle()
	b.wait("document.activeElement == placeholder")
	b.enter("[data-insert][value='{link}']")
	b.focusIs("#message")
	b.see(".bubble", "Hi Ann http")
	b.settle()
	b.audit()
	b.leaveBy("#start")
}

func recordOrdersByKeyboard(b *tab) {
	b.skipToContent()
	b.tabTo("[type=file]")
	b.attach("orders.csv", "order id,phone,amount\nA1,13800138000,59.90\n")
	b.tabTo("[name=match]")
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowUp) // the later choices come during the check of the first
	b.settle()
	b.wait("document.activeElement.name == 'match' && document.activeElement.value == 'phone'")
	b.tabTo("[name=amount_column]")
	b.press("C")
	b.see("#undecided", "name no currency")
	b.tabTo("[name=currency]")
	b.press("CNY" + kb.Tab)
	b.see("#matched", "59.90 CNY")
	b.focusIs("#order-options *")
	b.audit()
	b.enter("#record")
	b.focusIs("#see")
	b.leaveBy("#see")
}

func readResultsByKeyboard(b *tab) {
	b.skipToContent()
	b.see("#earned", "59.90 CNY")
	b.tabTo(".plot")
	b.press(kb.Home)
	b.wait("document.querySelector('.marker [role=status] small').textContent == JSON.parse(document.activeElement.dataset.points)[0][0]")
	b.tabTo("#tab-clicked")
	b.press(kb.ArrowRight)
	b.see("#unclicked", "Bob", "Cy")
	b.audit()
}

func shareByKeyboard(b *tab) (report string) {
	const menu = ".heading .menu summary"
	b.enter(menu)
	b.enter("#delete")
	b.focusIs("#confirm:modal [value='']")
	b.audit()
	b.press(kb.Escape)
	b.focusIs(menu)

	b.press(kb.Enter)
	b.enter("#share-report")
	b.focusIs("#remote:modal *")
	b.audit()
	b.enter("#remote .primary")
	b.focusIs("#remote .copy")
	report = "/-/shared/" + path.Base(b.text("#secret"))
	b.wait("window.leaving = true")
	b.press(kb.Escape)
	b.settle()
	b.focusIs(menu) // although the page was loaded again
	return report
}
