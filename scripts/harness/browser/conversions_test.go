package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestConversionsOfALink(t *testing.T) {
	t.Parallel()
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "sale", "click_id_param": "hl", "variants": []rig.JSON{{"url": "https://example.com/a", "weight": 1}}})
	_, id, _ := strings.Cut(in.Open(t, "sale").Location(), "hl=")
	api.Post("/api/v1/conversions", rig.JSON{"click_id": id, "external_id": "<b>A-1</b>", "amount": "1234567.5", "currency": "CNY"}).Want(http.StatusCreated)

	in.WaitForClicks(t)
	for _, page := range []string{"/-/links", "/-/analytics"} {
		b.open(page)
		b.see("main", "1 conversion · 1,234,567.50 CNY")
	}

	b.open("/-/analytics?code=sale")
	b.see(".figures.sales", "Revenue in CNY", "1,234,567.50")
	b.follow(".figures.sales a:last-child")
	b.see(".figures.sales [aria-current]", "Revenue in CNY")
	b.wait("document.querySelector('.plot').dataset.points.includes('1,234,567.50')")
	b.see("#sales", "example.com/a", "<b>A-1</b>", "1,234,567.50 CNY")

	b.click("[data-open=new-conversion]")
	b.fill("#new-conversion [name=external_id]", "A-2")
	b.fill("#new-conversion [name=amount]", "1200")
	b.fill("#new-conversion [name=currency]", "jpy")
	b.click("#new-conversion .primary")
	b.toast("Conversion recorded")
	b.see(".figures.sales", "Revenue in JPY", "1,200")
	if *gallery != "" {
		b.shoot("conversions", func() { b.open("/-/analytics/conversions?code=sale&currency=CNY") })
		b.shoot("overview-with-sales", func() { b.open("/-/analytics?code=sale") })
		b.shoot("links-with-sales", func() { b.open("/-/links") })
		b.shoot("top-links-with-sales", func() { b.open("/-/analytics") })
	}

	b.open("/-/analytics/conversions?order=A-2&device=phone")
	b.count("#sales tbody tr", 1)
	b.click("#sales tbody button")
	b.follow("#confirm [value=yes]")
	b.see("#sales", "No conversion has this order id")
}
