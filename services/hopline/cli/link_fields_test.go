package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/rpc"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/linktest"
)

const siteKey = "a-key-for-the-test-of-link-fields-0123"

// TestEveryFieldOfALinkSurvives fails for a field of link.Settings that some way in
// or out has not been told of. Package redirect does the same for its cache.
func TestEveryFieldOfALinkSurvives(t *testing.T) {
	t.Setenv("HOPLINE_ADMIN_KEY", siteKey)
	first, second := linktest.Full(t, 0), linktest.Full(t, 1)
	home := startSite(t)

	created := wireForm(t, first)
	created["code"] = "rest"
	home.wantAnswer("REST create", home.call(http.MethodPost, "links", created), first)
	home.wantAnswer("REST get", home.call(http.MethodGet, "links/rest", nil), first)
	home.wantStored("REST create", "rest", first)
	home.wantAnswer("REST patch", home.call(http.MethodPatch, "links/rest", wireForm(t, second)), second)
	home.wantStored("REST patch", "rest", second)
	home.wantAnswer("REST history", home.call(http.MethodGet, "links/rest/history", nil)["items"].([]any)[0].(map[string]any), first)

	home.useRPC(first, second)

	file := filepath.Join(t.TempDir(), "links.csv")
	run(t, "export", "--url", home.url, "--key", siteKey, "-o", file)
	other := startSite(t)
	run(t, "import", "--url", other.url, "--key", siteKey, file)
	other.wantStored("export and import", "rest", second)

	backup, restored := filepath.Join(t.TempDir(), "backup"), site{T: t, data: filepath.Join(t.TempDir(), "data")}
	run(t, "backup", "--data", home.data, backup)
	run(t, "restore", "--data", restored.data, backup)
	history := restored.wantStored("backup", "rest", second)
	restored.wantSettings("history in a backup", history[0].Before, first)
}

func (s site) useRPC(first, second link.Settings) {
	first.ExternalID, second.ExternalID = "rpc-1", "rpc-2" // no two links share one
	client, err := rpc.NewClient([]string{s.rpcAddress})
	s.check(err)
	ctx := account.WithCredential(s.Context(), account.Credential{Token: siteKey})
	made, err := client.CreateLinks(ctx, link.CreateRequest{Drafts: []link.Draft{{Code: "rpc", Settings: first, Password: first.PasswordHash}}})
	s.check(err)
	if made[0].Err != nil {
		s.Fatal(made[0].Err)
	}
	s.wantStored("RPC create", "rpc", first)
	patch := link.Patch{Settings: second, Password: second.PasswordHash}
	for name := range wireForm(s.T, second) {
		patch.Fields = append(patch.Fields, name)
	}
	changed, err := client.UpdateLink(ctx, link.Ref{Code: "rpc"}, patch)
	s.check(err)
	history := s.wantStored("RPC update", "rpc", second)
	s.wantSettings("history", history[0].Before, first)
	// What a creator keeps to itself.
	changed.PasswordHash, changed.LastRuleID, changed.LastVariantID = second.PasswordHash, second.LastRuleID, second.LastVariantID
	linktest.WantSame(s, "RPC answer", changed.Settings, second)
}

// wireForm returns what REST takes for settings. It goes by the struct and not by
// link.Options, so that it also has a field which that table lacks.
func wireForm(t *testing.T, s link.Settings) (form map[string]any) {
	text, _ := json.Marshal(s)
	if err := json.Unmarshal(text, &form); err != nil {
		t.Fatal(err)
	}
	var metadata any
	if err := json.Unmarshal([]byte(s.Metadata), &metadata); err != nil {
		t.Fatal(err)
	}
	form["password"], form["metadata"] = form["password_hash"], metadata
	for name, value := range form {
		if name == "password_hash" || name == "last_rule_id" || name == "last_variant_id" {
			delete(form, name)
		} else if strings.HasSuffix(name, "_at") {
			form[name] = time.UnixMilli(int64(value.(float64))).UTC().Format(time.RFC3339Nano)
		}
	}
	return form
}

// site is a server that runs within the test.
type site struct {
	*testing.T
	data, url, rpcAddress string
}

func execute(ctx context.Context, args ...string) error {
	root := rootCommand("dev")
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

func run(t *testing.T, args ...string) {
	t.Helper()
	if err := execute(t.Context(), args...); err != nil {
		t.Fatalf("%s: %v", args[0], err)
	}
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	defer listener.Close()
	return listener.Addr().String()
}

func startSite(t *testing.T) site {
	s := site{T: t, data: t.TempDir()}
	address, ended := s.freeAddress(), make(chan error, 1)
	s.url, s.rpcAddress = "http://"+address, s.freeAddress()
	go func() {
		defer close(ended)
		ended <- execute(t.Context(), "serve", "--data", s.data, "--listen", address, "--rpc-listen", s.rpcAddress, "--ops-listen", "127.0.0.1:0")
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	for {
		if response, err := http.Get(s.url + "/api/v1/links"); err == nil {
			response.Body.Close()
			return s
		}
		select {
		case err := <-ended:
			t.Fatalf("the server ended: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s site) call(method, path string, body map[string]any) (answer map[string]any) {
	var sent bytes.Buffer
	encoder := json.NewEncoder(&sent)
	encoder.SetEscapeHTML(false) // metadata is stored as it is sent
	s.check(encoder.Encode(body))
	request, err := http.NewRequest(method, s.url+"/api/v1/"+path, &sent)
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+siteKey)
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		s.Fatalf("%s %s: %s, %v", method, path, text, err)
	}
	s.check(json.Unmarshal(text, &answer))
	return answer
}

func (s site) wantAnswer(where string, answer map[string]any, want link.Settings) {
	for name, value := range wireForm(s.T, want) {
		if name == "password" {
			name, value = "has_password", true
		}
		if !reflect.DeepEqual(answer[name], value) {
			s.Errorf("%s: %s is %v; want %v", where, name, answer[name], value)
		}
	}
}

// wantStored compares a link in the database, and returns its history.
func (s site) wantStored(where, code string, want link.Settings) []link.Revision {
	db, err := store.Open(s.Context(), store.Config{Dir: s.data, Log: slog.New(slog.DiscardHandler)})
	s.check(err)
	defer db.Close()
	dir, err := directory.Open(s.Context(), db)
	s.check(err)
	l, group, err := dir.Current().AnyLink(s.Context(), link.Ref{Code: code})
	s.check(err)
	s.wantSettings(where, l.Settings, want)
	history, err := linkdb.History(s.Context(), db.Shard(group.Shard), &l, l.Version, 10)
	s.check(err)
	return history
}

// wantSettings takes the PasswordHash of want as the password.
func (s site) wantSettings(where string, got, want link.Settings) {
	if right, _ := password.Verify(s.Context(), got.PasswordHash, want.PasswordHash); right {
		got.PasswordHash = want.PasswordHash
	}
	linktest.WantSame(s, where, got, want)
}
