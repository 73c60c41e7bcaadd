package e2e

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// wantQR reads a PNG with ZXing, which shares no code with the encoder, and returns its width.
func wantQR(t *testing.T, file []byte, text, correction string) (width int) {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		t.Fatal(err)
	}
	// The search that suits photographs is misled by a few in a thousand clean images.
	read, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil {
		t.Fatalf("cannot read the code of %s: %v", text, err)
	}
	level := fmt.Sprint(read.GetResultMetadata()[gozxing.ResultMetadataType_ERROR_CORRECTION_LEVEL])
	if read.GetText() != text || level != correction {
		t.Errorf("read %s at level %s; want %s at %s", read.GetText(), level, text, correction)
	}
	return picture.Bounds().Dx()
}

func TestQRCodeAsPNG(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		for _, code := range []string{"", rig.Unique("春节")} {
			link := api.CreateLink(rig.JSON{"url": "https://example.com/", "code": code})
			for correction, size := range map[string]int{"L": 64, "M": 300, "Q": 512, "H": 1001} {
				image := api.Get(fmt.Sprintf("%s/qr?size=%d&error_correction=%s", rig.LinkPath(link.Code), size, correction)).Want(http.StatusOK)
				if width := wantQR(t, image.Body, link.ShortURL, correction); width != size {
					t.Errorf("asked for %d pixels and got %d", size, width)
				}
			}
			for field, value := range map[string]string{"size": "100000", "format": "gif", "error_correction": "Z"} {
				api.Get(rig.LinkPath(link.Code)+"/qr?"+field+"="+value).WantProblem(http.StatusUnprocessableEntity, field)
			}
		}
	})
}

func TestQRCodeAsSVG(t *testing.T) {
	chromium := rig.Tool(t, "chromium")
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
		// 41 modules with their margin, which gives each ten pixels.
		svg := in.API(t).Get(rig.LinkPath(link.Code) + "/qr?format=svg&size=410&error_correction=H").Want(http.StatusOK)
		wantQR(t, renderSVG(t, chromium, svg.Body), link.ShortURL, "H")
	})
}

func renderSVG(t *testing.T, chromium string, svg []byte) []byte {
	// Not t.TempDir, which fails the test if Chromium's helpers are still writing to it.
	dir, err := os.MkdirTemp("", "hopline-qr-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	source, shot := filepath.Join(dir, "qr.svg"), filepath.Join(dir, "qr.png")
	if err := os.WriteFile(source, svg, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir=" + dir, "--window-size=800,800", "--screenshot=" + shot, "file://" + source,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	rig.Run(t, exec.CommandContext(ctx, chromium, args...)).WantSuccess()
	file, err := os.ReadFile(shot)
	if err != nil {
		t.Fatal(err)
	}
	return file
}
