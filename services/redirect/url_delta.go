package redirect

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A delta spells a URL by how it differs from a like one, its base. It is a list
// of steps, after which the rest of the base follows. A step is three varints
// (bytes to copy from the base, bytes to skip there, and the length of the new
// text doubled, plus one if it is packed) and then the text. Text of digits and
// the letters a to f, as phone numbers and most tokens are, is packed two to a byte.

// appendDelta appends the delta from base to url. It takes up the base again at
// each separator, so the constant text between two placeholders costs nothing.
func appendDelta(delta, base, url []byte) []byte {
	for len(base) > 0 && len(url) > 0 && base[len(base)-1] == url[len(url)-1] {
		base, url = base[:len(base)-1], url[:len(url)-1]
	}
	for !bytes.Equal(base, url) {
		same := commonPrefix(base, url)
		base, url = base[same:], url[same:]
		skipped, added := fieldEnd(base, 0), fieldEnd(url, 0)
		if skipped+added == 0 { // the separators themselves differ
			skipped, added = fieldEnd(base, 1), fieldEnd(url, 1)
		}
		delta = binary.AppendUvarint(binary.AppendUvarint(delta, uint64(same)), uint64(skipped))
		delta, base, url = appendText(delta, url[:added]), base[skipped:], url[added:]
	}
	return delta
}

// appendURL is the inverse of appendDelta.
func appendURL(url, base, delta []byte) []byte {
	for len(delta) > 0 {
		same, skipped, length := takeNumber(&delta), takeNumber(&delta), takeNumber(&delta)
		url, base = append(url, base[:same]...), base[same+skipped:]
		packed, length := length%2 == 1, length/2
		if !packed {
			url, delta = append(url, delta[:length]...), delta[length:]
			continue
		}
		for i := range length {
			url = append(url, hexDigits[delta[i/2]>>(i%2*4)&15])
		}
		delta = delta[(length+1)/2:]
	}
	return append(url, base...)
}

const hexDigits = "0123456789abcdef"

// hexValues has one more than the value of each of hexDigits, and zero elsewhere.
var hexValues = func() (values [256]byte) {
	for i := range len(hexDigits) {
		values[hexDigits[i]] = byte(i + 1)
	}
	return values
}()

func appendText(delta, text []byte) []byte {
	packed := binary.AppendUvarint(delta, uint64(2*len(text)+1))
	for i, c := range text {
		switch value := hexValues[c]; {
		case value == 0:
			return append(binary.AppendUvarint(delta, uint64(2*len(text))), text...)
		case i%2 == 0:
			packed = append(packed, value-1)
		default:
			packed[len(packed)-1] |= (value - 1) << 4
		}
	}
	return packed
}

// fieldEnd returns the place of the first separator at or after from, or the length.
func fieldEnd(text []byte, from int) int {
	for i := from; i < len(text); i++ {
		if c := text[i]; c == '&' || c == '/' || c == '?' || c == '#' {
			return i
		}
	}
	return len(text)
}

func commonPrefix(a, b []byte) (n int) {
	shorter := min(len(a), len(b))
	for ; n+8 <= shorter; n += 8 {
		if differing := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for n < shorter && a[n] == b[n] {
		n++
	}
	return n
}

// takeNumber reads a varint that this process wrote.
func takeNumber(data *[]byte) int {
	n, size := binary.Uvarint(*data)
	*data = (*data)[size:]
	return int(n)
}
