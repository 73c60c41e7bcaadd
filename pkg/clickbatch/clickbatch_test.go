package clickbatch_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/pkg/clickv1"
)

var segment = []byte("0123456789abcdef")

func TestHeadersThatAreNotUTF8Survive(t *testing.T) {
	want := &clickv1.Batch{Segment: segment, First: 7, Clicks: []*clickv1.Click{
		{Code: []byte("春节"), UserAgent: []byte("\xff\xfe\x00"), Referrer: []byte("\xb4\xba\xbd\xda")},
	}}
	value, err := clickbatch.Encode(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := clickbatch.Decode(value); err != nil || !proto.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

func TestBothDirectionsApplyTheLimits(t *testing.T) {
	for cause, batch := range map[string]*clickv1.Batch{
		"has 3 bytes, not 16":  {Segment: []byte("abc")},
		"10001 clicks":         {Segment: segment, Clicks: make([]*clickv1.Click, clickbatch.MaxClicks+1)},
		"out of range":         {Segment: segment, First: math.MaxInt64},
		"the limit is 1048576": {Segment: segment, Clicks: []*clickv1.Click{{Code: make([]byte, clickbatch.MaxBytes)}}},
	} {
		_, err := clickbatch.Encode(batch)
		wantInvalid(t, err, cause)
		plain, err := proto.Marshal(batch)
		if err != nil {
			t.Fatal(err)
		}
		_, err = clickbatch.Decode(snappy.Encode(nil, plain))
		wantInvalid(t, err, cause)
	}
}

func TestDecodeRefusesOtherData(t *testing.T) {
	for _, c := range []struct {
		value []byte
		cause string
	}{
		{nil, "snappy"},
		{[]byte(`{"clicks": []}`), "snappy"},
		{snappy.Encode(nil, []byte("\x1a\xff")), "wire-format"},
		{binary.AppendUvarint(nil, 1<<30), "1073741824 bytes"},
	} {
		_, err := clickbatch.Decode(c.value)
		wantInvalid(t, err, c.cause)
	}
}

func TestDecodeAcceptsFieldsOfLaterVersions(t *testing.T) {
	plain, err := snappy.Decode(nil, message(4, "a"))
	if err != nil {
		t.Fatal(err)
	}
	batch, err := clickbatch.Decode(snappy.Encode(nil, append(plain, 15<<3, 1)))
	if err != nil || batch.GetFirst() != 4 || len(batch.GetClicks()) != 1 {
		t.Fatalf("got %v, %v", batch, err)
	}
}

func wantInvalid(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, clickbatch.ErrInvalid) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want ErrInvalid with %q", err, cause)
	}
}

// FuzzDecode tries each input as it is, and compressed, which gets it past Snappy.
func FuzzDecode(f *testing.F) {
	f.Add(message(3, "a", "b"))
	f.Add(append(append([]byte{0x0a, 16}, segment...), 0x1a, 2, 0x08, 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, value := range [][]byte{data, snappy.Encode(nil, data)} {
			batch, err := clickbatch.Decode(value)
			if err != nil {
				wantInvalid(t, err, "")
				continue
			}
			again, err := clickbatch.Encode(batch)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := clickbatch.Decode(again); err != nil || !proto.Equal(got, batch) {
				t.Fatalf("got %v, %v; want %v", got, err, batch)
			}
		}
	})
}

// BenchmarkSize reports the bytes that a click takes in each encoding, on
// made-up campaign traffic, for a quiet node's batches and a busy one's.
func BenchmarkSize(b *testing.B) {
	protobuf := func(batch *clickv1.Batch) ([]byte, error) { return proto.Marshal(batch) }
	for _, clicks := range []int{10, 1000} {
		batch := campaignTraffic(clicks)
		for _, format := range []struct {
			name   string
			encode func(*clickv1.Batch) ([]byte, error)
		}{
			{"json", asJSON}, {"json+snappy", asCompressedJSON}, {"protobuf", protobuf}, {"protobuf+snappy", clickbatch.Encode},
		} {
			b.Run(fmt.Sprintf("clicks=%d/%s", clicks, format.name), func(b *testing.B) {
				var value []byte
				var err error
				for b.Loop() {
					if value, err = format.encode(batch); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(len(value))/float64(clicks), "B/click")
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*clicks), "ns/click")
			})
		}
	}
}

// campaignTraffic gives each click its own link and address, and one of some
// thousands of user agents.
func campaignTraffic(clicks int) *clickv1.Batch {
	random := rand.New(rand.NewPCG(1, 2))
	batch := &clickv1.Batch{Segment: segment}
	for i := range clicks {
		agent := fmt.Sprintf("Mozilla/5.0 (Linux; Android %d; SM-A%d) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Mobile Safari/537.36",
			10+random.IntN(6), 100+random.IntN(60), 120+random.IntN(20))
		if random.IntN(3) == 0 {
			agent = fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS %[1]d_%[2]d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/%[1]d.%[2]d Mobile/15E148 Safari/604.1",
				15+random.IntN(4), random.IntN(7))
		}
		click := &clickv1.Click{
			At: 1_750_000_000_000 + int64(i*100/clicks), GroupId: 1 + random.Int64N(5), LinkId: 1<<58 + random.Int64N(1<<40), DomainId: 1,
			Code: strconv.AppendInt(nil, 1<<32+random.Int64N(1<<35), 36), Outcome: clickv1.Outcome_OUTCOME_REDIRECTED,
			Ip: binary.BigEndian.AppendUint32(nil, random.Uint32()), UserAgent: []byte(agent),
		}
		if random.IntN(5) == 0 {
			click.Referrer = []byte("https://mail.example.com/")
		}
		batch.Clicks = append(batch.Clicks, click)
	}
	return batch
}

// asJSON writes a line a click, with text as text and empty fields left out.
func asJSON(batch *clickv1.Batch) ([]byte, error) {
	type line struct {
		At        int64      `json:"at"`
		GroupID   int64      `json:"group_id"`
		LinkID    int64      `json:"link_id"`
		DomainID  int64      `json:"domain_id"`
		Code      string     `json:"code"`
		Outcome   int32      `json:"outcome"`
		IP        netip.Addr `json:"ip"`
		UserAgent string     `json:"user_agent"`
		Referrer  string     `json:"referrer,omitempty"`
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	for _, c := range batch.GetClicks() {
		ip, _ := netip.AddrFromSlice(c.GetIp())
		if err := encoder.Encode(line{
			c.GetAt(), c.GetGroupId(), c.GetLinkId(), c.GetDomainId(), string(c.GetCode()),
			int32(c.GetOutcome()), ip, string(c.GetUserAgent()), string(c.GetReferrer()),
		}); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func asCompressedJSON(batch *clickv1.Batch) ([]byte, error) {
	plain, err := asJSON(batch)
	return snappy.Encode(nil, plain), err
}
