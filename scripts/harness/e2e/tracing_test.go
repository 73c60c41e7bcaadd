package e2e

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestACallJoinsItsCallersTraceThroughConsoleAndCreator(t *testing.T) {
	t.Parallel()
	const traceID, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	var exports sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports.Store(string(body), r.URL.Path)
	}))
	t.Cleanup(collector.Close)
	// This sampler keeps only calls that name a trace, so each span that arrives has joined one.
	in := rig.Start(t, rig.Cluster, rig.Copies(1),
		rig.Env("OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_TRACES_SAMPLER=parentbased_always_off", "OTEL_BSP_SCHEDULE_DELAY=20"))
	link := rig.JSON{"url": "https://example.com/private", "code": "private"}
	in.API(t).Post("/api/v1/links", link, rig.Header("Traceparent", "00-"+traceID+"-"+parent+"-01")).Want(201)

	id, _ := hex.DecodeString(traceID)
	caller, _ := hex.DecodeString(parent)
	for name, ids := range map[string][][]byte{"POST /api/v1/links": {id, caller}, "hopline.v1.LinkService/BatchCreateLinks": {id}} {
		rig.Eventually(t, func() error {
			for body, path := range exports.Range {
				export := []byte(body.(string))
				if path != "/v1/traces" || bytes.Contains(export, []byte("private")) {
					t.Fatalf("%s got %q", path, export)
				}
				if bytes.Contains(export, []byte(name)) && bytes.Contains(export, ids[0]) && bytes.Contains(export, ids[len(ids)-1]) {
					return nil
				}
			}
			return fmt.Errorf("the trace has no span %s", name)
		})
	}
}
