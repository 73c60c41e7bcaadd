package problem

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestValuesAreNamedAndStayText(t *testing.T) {
	p := Field("code", "invalid_code:long", "{code:.7q} has over {limit} bytes; see {column}", "{limit}\nmore", 9)
	if want := `code: "{limit}" has over 9 bytes; see {column}`; p.Detail != want || p.Code != "invalid_code" || p.Variant != "long" {
		t.Errorf("got %+v, want %s", p, want)
	}
	if got, want := p.Fill("{limit}: {code} {other}"), `9: "{limit}" {other}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFullDiskIsNamedThroughAnyWrapping(t *testing.T) {
	full := fmt.Errorf("store an upload: %w", &os.PathError{Op: "write", Path: "/secret", Err: syscall.ENOSPC})
	for _, err := range []error{full, Outage("the database", fmt.Errorf("shard 1: %w", DiskFull(full)))} {
		if p := From(err); p.Kind != Unavailable || !strings.HasPrefix(p.Detail, "disk full") || strings.Contains(p.Detail, "secret") {
			t.Errorf("%v became %+v", err, p)
		}
	}
}
