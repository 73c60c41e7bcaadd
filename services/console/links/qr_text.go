package links

// TextQR returns a QR code of any text, as SVG. It holds nothing of the text but squares.
func TextQR(text string, size int) (Image, error) {
	dark, err := encodeQR(text, "")
	if err != nil {
		return Image{}, err
	}
	return dark.svg(size), nil
}
