package link

import (
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestOnlyAnAddressGetsAScheme(t *testing.T) {
	for _, text := range []string{
		"example.com", "t.cn/Ab1", "例子.中国", "例子.com/春节", "münchen.de", "shop.internal/x", "localhost:3000", "10.0.0.5/x", "a_b.example.com",
	} {
		if got, err := TypedURL("url", text); got != "https://"+text || err != nil {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"春季大促", "sale", "12345", "12.50", "ann@example.com", "戳t.cn/Ab1", "春季大促www.example.com/x", "【商城】t.cn/x", "www.example.com复制打开",
		"ｈｔｔｐｓ://example.com", "https：//example.com", "https//example.com",
	} {
		if got, err := TypedURL("url", text); err == nil || problem.From(err).ID() != "invalid_url:none" {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
