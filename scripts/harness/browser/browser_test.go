// Package browser drives the dashboard in headless Chromium, as a person would.
package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const password = "correct horse battery"

// tab is a browser of its own. Its test fails if a page logs an error, or asks
// anything of a host other than the console.
type tab struct {
	t         testing.TB
	ctx       context.Context
	origin    string
	downloads string

	mu     sync.Mutex // guards the rest
	faults []string
	// refusals are the error statuses that the test is about to cause.
	refusals []int
}

func newTab(t testing.TB, origin string) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(rig.Tool(t, "chromium")),
		chromedp.NoSandbox, chromedp.DisableGPU, chromedp.WSURLReadTimeout(rig.Patience), chromedp.Env("TZ=UTC"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	b := &tab{t: t, origin: origin, downloads: t.TempDir()}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			t.Error(fault)
		}
	})
	b.must(chromedp.Listen(ctx, b.observe))
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(b, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	b.speak("en-GB")
	b.resize(1440, 900)
	return b
}

func (b *tab) observe(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprintf("uncaught: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("console.%s was called", e.Type))
	case *log.EventEntryAdded:
		expected := slices.IndexFunc(b.refusals, func(status int) bool { return strings.Contains(e.Entry.Text, fmt.Sprint("status of ", status)) })
		if expected >= 0 {
			b.refusals = slices.Delete(b.refusals, expected, expected+1)
		} else if e.Entry.Level == "error" {
			b.faults = append(b.faults, "console error: "+e.Entry.Text+" "+e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		// Chromium draws its own date pickers with data: images.
		if url := e.Request.URL; !strings.HasPrefix(url, b.origin+"/") && !strings.HasPrefix(url, "data:") {
			b.faults = append(b.faults, "request to another host: "+url)
		}
	}
}

// expectRefusal excuses the console error that one answer with this status causes.
func (b *tab) expectRefusal(status int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusals = append(b.refusals, status)
}

func (b *tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func try[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := try(b, action)
	b.must(err)
	return result
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, params)
	b.must(err)
}

// script fills the %s of some JavaScript with string literals.
func script(code string, values ...string) string {
	literals := make([]any, len(values))
	for i, value := range values {
		literal, _ := json.Marshal(value)
		literals[i] = literal
	}
	return fmt.Sprintf(code, literals...)
}

func evaluate[T any](b *tab, code string, values ...string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](script(code, values...), chromedp.EvalAwaitPromise))
}

// wait returns once an expression holds on a page whose scripts have started.
func (b *tab) wait(condition string, values ...string) {
	b.t.Helper()
	condition = script(condition, values...)
	rig.Eventually(b.t, func() error {
		holds, err := try(b, chromedp.Evaluate[bool]("Boolean(document.documentElement.dataset.ready && ("+condition+"))"))
		if err == nil && !holds {
			page, _ := try(b, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			return fmt.Errorf("still waiting for %s on %s", condition, page)
		}
		return err
	})
}

// see waits until a visible element has all the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.wait("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.innerText.includes(%s))", selector, text)
	}
}

// toast waits for a notice, which may have faded by the time that a slow machine looks.
func (b *tab) toast(text string) {
	b.t.Helper()
	b.wait("document.getElementById('toasts').textContent == %s", text)
}

func (b *tab) count(selector string, n int) {
	b.t.Helper()
	b.wait("document.querySelectorAll(%s).length == %s", selector, fmt.Sprint(n))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	b.wait("document.querySelector(%s)", selector)
	return evaluate[string](b, "(e => e.value ?? e.innerText)(document.querySelector(%s))", selector)
}

// open loads a page, with the parts that it fetches afterwards.
func (b *tab) open(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.origin+path))
	b.settle()
}

func (b *tab) settle() {
	b.t.Helper()
	b.wait("!window.leaving && !document.querySelector('[data-load]:not([hidden]), [aria-busy]')")
}

// click uses the mouse, once nothing covers the element. If the page moves under
// the pointer meanwhile, the click is held back and made again.
func (b *tab) click(selector string) {
	b.t.Helper()
	for missed := true; missed; {
		b.wait(`(e => {
			if (!e) return false;
			e.scrollIntoView({block: "center"});
			const box = e.getBoundingClientRect();
			window.centre = [box.x + box.width / 2, box.y + box.height / 2];
			return e.contains(document.elementFromPoint(...centre));
		})(document.querySelector(%s))`, selector)
		centre := evaluate[[2]float64](b, `(window.missed = false, addEventListener("click", event => {
			window.missed = !document.querySelector(%s)?.contains(event.target);
			if (missed) event.preventDefault(), event.stopImmediatePropagation();
		}, {capture: true, once: true}), centre)`, selector)
		run(b, chromedp.MouseClickXY(centre[0], centre[1]))
		missed, _ = try(b, chromedp.Evaluate[bool]("window.missed === true")) // fails only as the page is left
	}
}

// follow clicks something that leads to another page, or loads this one again.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.wait("window.leaving = true")
	b.click(selector)
	b.settle()
}

// fill types over what an input holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.wait("(e => e && (e.focus(), e.select(), document.activeElement == e))(document.querySelector(%s))", selector)
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// choose sets a control that has a picker of the browser's own.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.wait(`((e, value) => {
		if (!e || (e.focus(), e.value = value, e.value != value)) return false;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return true;
	})(document.querySelector(%s), %s)`, selector, value)
}

func (b *tab) attach(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	b.must(os.WriteFile(path, []byte(content), 0o600))
	run(b, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

// download clicks a link, and returns the file that the browser saves.
func (b *tab) download(selector string) string {
	b.t.Helper()
	b.click(selector)
	return b.downloaded()
}

func (b *tab) downloaded() (content string) {
	b.t.Helper()
	rig.Eventually(b.t, func() error {
		files, _ := os.ReadDir(b.downloads)
		if len(files) != 1 || strings.HasSuffix(files[0].Name(), ".crdownload") || strings.HasPrefix(files[0].Name(), ".") {
			return fmt.Errorf("the downloads are %v", files)
		}
		path := filepath.Join(b.downloads, files[0].Name())
		data, err := os.ReadFile(path)
		if content = string(data); content == "" {
			return errors.Join(errors.New("the download is empty"), err)
		}
		return os.Remove(path)
	})
	return content
}

func (b *tab) speak(language string) {
	call(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: rig.Desktop, AcceptLanguage: language})
}

func (b *tab) resize(width, height int64) { run(b, chromedp.EmulateViewport(width, height)) }

var setupLink = regexp.MustCompile(`/-/setup\?token=\S+`)

// setupPath returns the link that a new installation printed.
func setupPath(t testing.TB, in *rig.Installation) (path string) {
	rig.Eventually(t, func() error {
		if path = setupLink.FindString(in.Consoles[0].Log()); path == "" {
			return fmt.Errorf("no set-up link in %s", in.Consoles[0].Log())
		}
		return nil
	})
	return path
}

// setUp makes the first account, and returns a browser that is signed in to it.
func setUp(t testing.TB, in *rig.Installation) *tab {
	b := newTab(t, in.Consoles[0].URL())
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Shanghai"})
	b.open(setupPath(t, in))
	b.signUp("ada@example.com")
	return b
}

func (b *tab) signUp(name string) {
	b.t.Helper()
	b.fill("[name=name]", name)
	b.fill("[name=password]", password)
	b.follow("main .primary")
}
