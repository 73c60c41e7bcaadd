package links

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/boombuler/barcode/qr"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Sizes of a QR code, in pixels.
const (
	MinQRSize     = 64
	DefaultQRSize = 512
	MaxQRSize     = 4096
)

// quietZone is the margin, in modules, that scanners need.
const quietZone = 4

// QROptions describe an image. The zero value is a PNG of the default size.
type QROptions struct {
	Format     string // "png" or "svg"
	Size       int
	Correction string // "L", "M", "Q" or "H"
}

// Image is a file to send.
type Image struct {
	ContentType string
	Data        []byte
}

// QR returns a QR code of a link's short URL.
func (s *Service) QR(ctx context.Context, actor account.Actor, ref link.Ref, options QROptions) (Image, error) {
	l, err := s.Get(ctx, actor, ref)
	if err != nil {
		return Image{}, err
	}
	if options.Size == 0 {
		options.Size = DefaultQRSize
	}
	if options.Size < MinQRSize || options.Size > MaxQRSize {
		return Image{}, problem.Field("size", "invalid_option:between", "must be between {least} and {most}", MinQRSize, MaxQRSize)
	}
	dark, err := encodeQR(l.ShortURL, options.Correction)
	if err != nil {
		return Image{}, err
	}
	switch options.Format {
	case "", "png":
		return dark.png(options.Size)
	case "svg":
		return dark.svg(options.Size), nil
	}
	return Image{}, problem.Field("format", "invalid_option", "must be png or svg")
}

// modules holds the dark squares of a QR code, by row.
type modules [][]bool

func encodeQR(text, correction string) (modules, error) {
	level, ok := map[string]qr.ErrorCorrectionLevel{"L": qr.L, "": qr.M, "M": qr.M, "Q": qr.Q, "H": qr.H}[strings.ToUpper(correction)]
	if !ok {
		return nil, problem.Field("error_correction", "invalid_option", "must be L, M, Q or H")
	}
	code, err := qr.Encode(text, level, qr.Unicode)
	if err != nil {
		return nil, err
	}
	dark := make(modules, code.Bounds().Dy())
	for y := range dark {
		for x := range dark {
			red, _, _, _ := code.At(x, y).RGBA()
			dark[y] = append(dark[y], red == 0)
		}
	}
	return dark, nil
}

// png gives every module the same whole number of pixels, and what is left over
// to the margin.
func (m modules) png(size int) (Image, error) {
	width := len(m) + 2*quietZone
	scale := size / width
	if scale < 1 {
		return Image{}, problem.Field("size", "invalid_option:qr_size", "must be at least {least} for this link", width)
	}
	margin := (size - scale*len(m)) / 2
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.White, color.Black})
	for y := range scale * len(m) {
		for x := range scale * len(m) {
			if m[y/scale][x/scale] {
				picture.SetColorIndex(margin+x, margin+y, 1)
			}
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	return Image{"image/png", file.Bytes()}, err
}

func (m modules) svg(size int) Image {
	file := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges">`+
		`<rect width="%[2]d" height="%[2]d" fill="#fff"/><path fill="#000" d="`, size, len(m)+2*quietZone)
	for y, row := range m {
		for x, dark := range row {
			if dark {
				file = fmt.Appendf(file, "M%d %dh1v1h-1z", x+quietZone, y+quietZone)
			}
		}
	}
	return Image{"image/svg+xml", append(file, `"/></svg>`...)}
}
