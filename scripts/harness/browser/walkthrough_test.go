package browser

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// walkthrough is the made-up send of docs/first-send.md in one language.
type walkthrough struct {
	language, suffix          string
	file, header, orderHeader string
	phoneColumn, phoneFormat  string
	amountColumn              string
	message, reminder         string
	currency, paid            string
	prices, names, cities     []string
}

var walkthroughs = []walkthrough{{
	language: "en-GB",
	file:     "Spring sale.csv", header: "name,phone,city", orderHeader: "order,phone,total,date,status",
	phoneColumn: "phone", phoneFormat: "+447700900%03d", amountColumn: "total",
	message:  "Hi {name}, 20% off until Sunday: https://shop.example.com/sale?city={city} Opt out: https://shop.example.com/unsubscribe?u={phone}",
	reminder: "Last day, {name}: {link:sale} Opt out: {link:optout}",
	currency: "GBP", paid: "paid", prices: []string{"24.00", "39.50", "58.00", "112.00"},
	names:  strings.Fields("Ada Ben Chloe Dev Ella Finn Grace"),
	cities: strings.Fields("London Manchester Leeds Glasgow Bristol"),
}, {
	language: "zh-CN", suffix: "-zh",
	file: "春季会员日.csv", header: "姓名,手机号,城市", orderHeader: "订单号,手机号,实付金额,下单时间,订单状态",
	phoneColumn: "手机号", phoneFormat: "13800138%03d", amountColumn: "实付金额",
	message:  "【示例商城】{姓名}您好，会员日全场八折，周日截止： https://shop.example.com/sale?city={城市} 拒收请回复R",
	reminder: "【示例商城】{姓名}您好，会员日今晚结束： {link:sale} 拒收请回复R",
	currency: "CNY", paid: "交易成功", prices: []string{"89.00", "159.00", "268.00", "499.00"},
	names:  strings.Fields("张三 李四 王五 赵六 孙七 周八 吴九"),
	cities: strings.Fields("上海 北京 深圳 杭州 成都"),
}}

// TestReadmeWalkthrough takes the walk-through's steps in the dashboard, and keeps its pictures.
func TestReadmeWalkthrough(t *testing.T) {
	if !*readme {
		t.Skip("pass -readme to retake the screenshots in docs/images")
	}
	for _, w := range walkthroughs {
		t.Run(w.language, func(t *testing.T) {
			in := rig.Start(t, rig.Single, rig.Flags("--base-url", "https://go.example.com"))
			b := setUp(t, in)
			b.speak(w.language)
			b.useTheme("light")
			b.resize(1280, 2400) // so tall that nothing sticky covers a picture
			random := rand.New(rand.NewPCG(1, 2))

			sheet := w.compose(b, w.recipients(random))
			orders := w.answer(t, in, sheet, random)
			w.uploadOrders(b, orders)
			b.see("#earned", w.currency)
			b.choose("#results-by", "column:"+strings.Split(w.header, ",")[2])
			b.see("#results", w.cities[0])
			b.illustrate("send-results"+w.suffix, "#job .heading", "#reach")

			b.follow("#follow-up")
			b.fill("[name=message]", w.reminder)
			b.click("#try")
			b.see(".bubble", "go.example.com")
			b.follow("#start")
			b.count("#waves li", 2)
		})
	}
}

// recipients returns a list in which the earlier cities are commoner, and one person is twice.
func (w walkthrough) recipients(random *rand.Rand) string {
	rows := []string{w.header}
	for i := range 1000 {
		city := w.cities[int(random.ExpFloat64()*2.5)%len(w.cities)]
		rows = append(rows, w.names[i%len(w.names)]+","+fmt.Sprintf(w.phoneFormat, i)+","+city)
	}
	return strings.Join(append(rows, rows[1]), "\n")
}

// compose makes the campaign, and returns the sheet that comes back.
func (w walkthrough) compose(b *tab, recipients string) [][]string {
	b.open("/-/campaigns/new")
	b.attach(w.file, recipients)
	b.click("#composer summary")
	b.fill("#message", w.message)
	b.click("[data-offer]")
	b.see(".bubble", "go.example.com")
	b.click("#more-options > summary")
	b.click("#repeats > summary")
	b.choose("#unique", w.phoneColumn)
	b.see("#parts", "1,000")
	b.illustrate("send-message"+w.suffix, "#composer .field", "#composer .costs")
	b.follow("#start")
	b.see("#totals", "1,000")
	return readSheet(b, "#sheet-csv")
}

// answer has some recipients open their links, and returns the shop's sheet of orders.
func (w walkthrough) answer(t *testing.T, in *rig.Installation, sheet [][]string, random *rand.Rand) string {
	offer, optOut := slices.Index(sheet[0], "short_url_sale"), slices.Index(sheet[0], "short_url_optout")
	orders := []string{w.orderHeader}
	order := func(phone string) {
		orders = append(orders, fmt.Sprintf("A-%d,%s,%s,%s,%s",
			1000+len(orders), phone, w.prices[random.IntN(len(w.prices))], time.Now().Format(time.RFC3339), w.paid))
	}
	for _, row := range sheet[1 : len(sheet)-1] {
		chance := 0.004
		if random.Float64() < 0.14+0.03*float64(slices.Index(w.cities, row[2])) {
			for again := true; again; again = random.IntN(4) == 0 {
				in.Open(t, path.Base(row[offer]), rig.UserAgent(rig.IPhone)).Want(302)
			}
			chance = 0.2
		} else if optOut >= 0 && random.IntN(100) == 0 {
			in.Open(t, path.Base(row[optOut]), rig.UserAgent(rig.Android)).Want(302)
		}
		if random.Float64() < chance {
			order(row[1])
		}
	}
	order("+12025550100") // a customer who was not on the list
	in.WaitForClicks(t)
	return strings.Join(orders, "\n")
}

func (w walkthrough) uploadOrders(b *tab, orders string) {
	b.follow("#upload-orders")
	b.attach("orders.csv", orders)
	for _, step := range [][2]string{{"match", w.phoneColumn}, {"amount_column", w.amountColumn}, {"currency", w.currency}} {
		b.wait("!document.querySelector('[data-sending]') && document.querySelector(%s)", "[name="+step[0]+"]")
		b.choose("[name="+step[0]+"]", step[1])
	}
	b.see("#matched", w.currency)
	b.illustrate("send-orders"+w.suffix, "#order-options", "#matched")
	b.click("#record")
	b.follow("#see")
}
