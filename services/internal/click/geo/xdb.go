package geo

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/lionsoul2014/ip2region/binding/golang/xdb"
)

// xdbSource is a file of ip2region. It answers only for China: the rest of the
// world has Chinese names there, and is better known to other sources.
type xdbSource struct {
	version *xdb.Version
	data    []byte
}

// isXDB goes by the header, since the format has no signature.
func isXDB(data []byte) bool {
	h, err := xdb.NewHeader(data)
	return err == nil && (h.Version == xdb.Structure20 || h.Version == xdb.Structure30) &&
		h.IndexPolicy == xdb.VectorIndexPolicy && h.StartIndexPtr >= xdb.XdbBufferMinBytes
}

func openXDB(data []byte) (source, error) {
	h, err := xdb.NewHeader(data)
	if err != nil {
		return nil, err
	}
	version, err := xdb.VersionFromHeader(h)
	if err != nil {
		return nil, fmt.Errorf("it is an .xdb file of an unknown kind: %w", err)
	}
	if int64(h.EndIndexPtr)+int64(version.SegmentIndexSize) > int64(len(data)) {
		return nil, errors.New("it is not a whole .xdb file")
	}
	s := &xdbSource{version, data}
	for at := int64(h.StartIndexPtr); at <= int64(h.EndIndexPtr); at += int64(version.SegmentIndexSize) {
		first := slices.Clone(data[at:][:version.Bytes])
		if version == xdb.IPv4 {
			slices.Reverse(first)
		}
		if addr, _ := netip.AddrFromSlice(first); s.lookup(addr) != (Place{}) {
			return s, nil
		}
	}
	return nil, errors.New("it locates nobody: none of its records is in China, in a layout of ip2region")
}

func (s *xdbSource) lookup(addr netip.Addr) Place {
	// A Searcher is not safe for concurrent use, and costs little to make.
	searcher, err := xdb.NewWithBuffer(s.version, s.data)
	if err != nil || addr.BitLen() != 8*s.version.Bytes {
		return Place{}
	}
	record, err := searcher.Search(addr.AsSlice())
	if err != nil {
		return Place{}
	}
	return decodeChinese(record)
}

// provinces are spelled in several ways in one file, which all start alike.
var provinces = strings.Fields(`北京 天津 上海 重庆 河北省 山西省 辽宁省 吉林省 黑龙江省 江苏省 浙江省 安徽省 福建省 江西省 山东省 河南省
	湖北省 湖南省 广东省 海南省 四川省 贵州省 云南省 陕西省 甘肃省 青海省 内蒙古 广西 西藏 宁夏 新疆 台湾省 香港 澳门`)

// ownCodes are the regions that have a code of their own in ISO 3166-1.
var ownCodes = map[string]string{"台湾省": "TW", "香港": "HK", "澳门": "MO"}

var carriers = map[string]string{"移动": "中国移动", "电信": "中国电信", "联通": "中国联通", "铁通": "中国铁通", "广电": "中国广电"}

// decodeChinese reads "country|area|province|city|carrier", or the same without
// the area and perhaps with more at the end. A field that is not known is 0.
func decodeChinese(record string) Place {
	rest, ok := strings.CutPrefix(record, "中国|")
	if !ok {
		return Place{}
	}
	fields := strings.Split(rest, "|")
	if len(fields) > 3 && provinceOf(fields[0]) == "" && Country([]byte(fields[3])) == "" {
		fields = fields[1:]
	}
	if len(fields) < 3 {
		return Place{}
	}
	p := Place{Country: "CN", Region: provinceOf(fields[0])}
	if fields[1] != "0" {
		p.City = fields[1]
	}
	if fields[2] != "0" {
		p.Network.Name = fields[2]
	}
	if full, ok := carriers[fields[2]]; ok {
		p.Network.Name = full
	}
	if code, ok := ownCodes[p.Region]; ok {
		p.Country, p.Region = code, ""
	}
	return p
}

func provinceOf(field string) string {
	for _, name := range provinces {
		if strings.HasPrefix(field, strings.TrimSuffix(name, "省")) {
			return name
		}
	}
	return ""
}
