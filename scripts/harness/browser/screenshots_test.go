package browser

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var (
	readme  = flag.Bool("readme", false, "retake the screenshots in docs/images")
	gallery = flag.String("gallery", "", "`folder` in which to save a screenshot of every page")
)

func startDemo(t *testing.T) (*rig.Installation, *tab) {
	in := rig.Start(t, rig.Single, rig.Flags("--demo", "--base-url", "https://go.example.com"))
	b := newTab(t, in.Consoles[0].URL())
	b.open("/")
	return in, b
}

func (b *tab) save(file string, shot chromedp.Action[[]byte]) {
	b.t.Helper()
	b.must(os.MkdirAll(filepath.Dir(file), 0o755))
	b.must(os.WriteFile(file, run(b, shot), 0o644))
}

// illustrate saves what the window shows, from one element down to another, as a picture of the manual.
func (b *tab) illustrate(name, from, to string) {
	b.t.Helper()
	b.settle()
	b.wait("(document.activeElement.blur(), scrollTo(0, 0), !document.querySelector('[data-sending]'))")
	clip := evaluate[cdppage.Viewport](b, `((from, to, margin) => {
		const x = Math.max(0, Math.floor(from.left) - margin), y = Math.max(0, Math.floor(from.top) - margin);
		const right = Math.min(innerWidth, Math.ceil(from.right) + margin), bottom = Math.min(innerHeight, Math.ceil(to.bottom) + margin);
		return {x, y, width: right - x, height: bottom - y, scale: 1};
	})(...[%s, %s].map(s => document.querySelector(s).getBoundingClientRect()), 12)`, from, to)
	quality := int64(90)
	shot, err := chromedp.Call(b.ctx, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{
		Format: cdppage.CaptureScreenshotFormatWebp, Quality: &quality, Clip: &clip,
	})
	b.must(err)
	b.must(os.WriteFile(rig.Path("docs/images/"+name+".webp"), shot.Data, 0o644))
}

func (b *tab) useTheme(theme string) {
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
}

func TestReadmeScreenshots(t *testing.T) {
	if !*readme {
		t.Skip("pass -readme to retake the screenshots in docs/images")
	}
	_, b := startDemo(t)
	b.resize(1280, 860)
	b.useTheme("light")
	for _, name := range []string{"analytics", "links"} {
		b.open("/-/" + name)
		b.illustrate(name, "body", "body")
	}
}

// TestGallery is for looking at: each page, empty and full, in each language, theme and width.
func TestGallery(t *testing.T) {
	if *gallery == "" {
		t.Skip("pass -gallery FOLDER to save a screenshot of every page")
	}
	t.Run("empty", func(t *testing.T) {
		in := rig.Start(t, rig.Single, rig.Flags("--open-registration"))
		b := newTab(t, in.BaseURL)
		b.shoot("empty-setup", func() { b.open(setupPath(t, in)) })
		b.signUp("ada@example.com")
		b.shootPages("empty", plainPages)
		b.shoot("empty-error", func() { b.expectRefusal(http.StatusNotFound); b.open("/-/nowhere") })
		invitation := b.invite("editor")
		b.open("/-/links")
		b.signOut()
		b.shoot("empty-invite", func() { b.open(invitation) })
		b.shootPages("empty", []string{"sign-in", "register"})
	})
	t.Run("full", func(t *testing.T) {
		in, b := startDemo(t)
		writeMarkupEverywhere(t, in)
		b.shootPages("full", slices.Concat(plainPages, []string{
			"links?code=sale", "analytics?code=pricing", "links/edit?code=app", "links/history?code=marked", "campaigns/1",
			"campaigns/1/follow-up", "campaigns/2",
		}))
		b.shoot("full-qr", func() {
			b.open("/-/links/history?code=sale")
			b.click("[data-show]")
			b.wait("document.querySelector('.qr')?.complete")
		})
		b.shoot("full-fix", func() {
			b.open("/-/groups/2/fix")
			b.fill("[name=find]", "rewards")
			b.fill("[name=replace]", "offers")
			b.click("#try")
			b.count("#apply", 1)
		})
		b.shoot("full-upload", func() {
			b.open("/-/campaigns/new")
			b.attach("recipients.csv", "姓名,手机号,链接\n示例一,07700900001,example.com/o?u=1\n示例二,07700900002,\n")
			b.count("#preview table", 1)
		})
	})
}

func (b *tab) shootPages(state string, paths []string) {
	for _, path := range paths {
		b.shoot(state+"-"+regexp.MustCompile(`\W`).ReplaceAllString(path, "-"), func() { b.open("/-/" + path) })
	}
}

func (b *tab) shoot(name string, show func()) {
	for _, language := range []string{"zh", "en"} {
		b.speak(language)
		show()
		for _, width := range []int64{phoneWidth, 1440} {
			b.resize(width, 900)
			for _, theme := range []string{"dark", "light"} {
				b.useTheme(theme)
				b.audit()
				b.save(filepath.Join(*gallery, fmt.Sprintf("%s-%s-%d", language, theme, width), name+".png"), chromedp.FullScreenshot(100))
			}
		}
	}
}
