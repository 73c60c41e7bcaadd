package browser

import (
	"bytes"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// enrol sets up a second factor with the secret that a phone would scan.
func (b *tab) enrol() (secret string, recoveryCodes []string) {
	b.t.Helper()
	b.fill("#enrol [name=current_password]", password)
	b.click("#enrol .primary")
	secret = b.text("#secret")
	picture, err := png.Decode(bytes.NewReader(run(b, chromedp.CaptureScreenshot())))
	b.must(err)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	b.must(err)
	scanned, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
	b.must(err)
	if text := scanned.GetText(); !strings.HasPrefix(text, "otpauth://totp/Hopline:") || !strings.Contains(text, "secret="+secret) {
		b.t.Errorf("the QR code reads %s", text)
	}
	b.note("scan")
	b.fill("#enrol [name=code]", rig.AppCode(b.t, secret, 0))
	b.click("#enrol .primary")
	recoveryCodes = strings.Fields(b.text("#recovery-codes"))
	b.note("codes")
	b.follow("#enrol footer a")
	return secret, recoveryCodes
}

// note checks the page as it stands, and adds it to the gallery if one is asked for.
func (b *tab) note(name string) {
	b.t.Helper()
	if b.inspect(); *gallery != "" {
		b.save(*gallery+"/security/"+name+".png", chromedp.CaptureScreenshot())
	}
}

func TestSecondFactorResetLinkAndDeletion(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--require-second-factor"))
	b := setUp(t, in)
	b.resize(390, 900)
	b.speak("zh-CN")
	b.open("/-/links")
	b.note("required")
	secret, recoveryCodes := b.enrol()
	b.count("#shorten", 1)
	b.open("/-/account")
	b.see("#second-factor", "10")
	b.note("account")
	b.click("[data-open=remove-factor]")
	b.fill("#remove-factor [name=current_password]", password)
	b.fill("#remove-factor [name=code]", recoveryCodes[0])
	b.follow("#remove-factor .primary")
	earlier := secret
	if secret, _ = b.enrol(); secret == earlier {
		t.Error("the secret is the old one")
	}

	api := in.API(t)
	api.As("").Post("/api/v1/join", rig.JSON{"token": api.Post("/api/v1/invitations", rig.JSON{"role": "viewer"}).Text("token"), "name": "bo", "password": password}).Want(201)
	b.open("/-/admin/accounts")
	b.click("#results summary")
	b.note("accounts")
	b.click("[data-open=reset-2]")
	b.click("#reset-2 .primary")
	b.open(strings.TrimPrefix(b.text("#secret"), b.origin))
	b.fill("[name=new_password]", "another good password")
	b.follow("main .primary")
	api.As("").Post("/api/v1/session", rig.JSON{"name": "bo", "password": "another good password"}).Want(201)

	b.wait("!document.querySelector('[name=code]').checkVisibility()")
	b.fill("[name=name]", "ada@example.com")
	b.fill("[name=password]", password)
	b.expectRefusal(http.StatusUnprocessableEntity)
	b.click("main .primary")
	b.wait("document.activeElement.name == 'code'")
	b.note("sign-in")
	b.fill("[name=code]", rig.AppCode(t, secret, 1))
	b.follow("main .primary")

	b.open("/-/admin/accounts")
	b.click("#results summary")
	b.click("[formaction='/-/admin/accounts/2/delete']")
	b.follow("#confirm .danger")
	b.count("#results li", 1)
}
