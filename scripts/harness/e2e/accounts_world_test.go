package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cloudwego/kitex/client"
	"github.com/cloudwego/kitex/pkg/kerrors"
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2/metadata"
	"github.com/cloudwego/kitex/transport"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	// accountsFile as an input stands for the upload of a small sheet.
	accountsFile = "file"
	// accountsSecret is in the name of everything that the workspace has.
	accountsSecret = "confidential"
)

type accountsCaller struct {
	name, token, workspace string
	foreign                bool
}

// accountsWorld is a workspace that has one of everything, and those who call on it.
type accountsWorld struct {
	t         *testing.T
	in        *rig.Installation
	rpc       accountsRPC
	workspace string
	things    map[string]string
	version   any // of the link

	nobody, revoked, intruder, outsider, viewer, readOnly, shop, owner, admin accountsCaller
	visitor, editor, key, workspaceKey, workspaceReader                       accountsCaller
}

// accountsWorlds gives each world an address of its own to ban.
var accountsWorlds atomic.Int32

func newAccountsWorld(t *testing.T, in *rig.Installation) *accountsWorld {
	api := in.API(t)
	w := &accountsWorld{t: t, in: in, rpc: accountsDial(t, in), things: map[string]string{"banned": fmt.Sprint("192.0.2.", 200+accountsWorlds.Add(1)%50)}}
	w.workspace = api.Post("/api/v1/workspaces", rig.JSON{"name": accountsSecret}).Want(201).Text("id")
	w.things["workspace"] = w.workspace
	owner, outsider := accountsInvite(t, api, w.workspace, "owner"), accountsInvite(t, api, accountsWorkspace(t, api), "owner")
	revokedID, revoked := owner.newKey(rig.JSON{})
	api.As(revoked).Get("/api/v1/account").Want(200)
	owner.do("DELETE", "/api/v1/keys/"+revokedID, nil).Want(204)
	_, readOnly := owner.newKey(rig.JSON{"read_only": true})

	w.nobody = accountsCaller{"nobody", "", "", true}
	w.revoked = accountsCaller{"a revoked key", revoked, "", true}
	w.intruder = accountsCaller{"an outsider who names the workspace", outsider.cookie.Value, w.workspace, true}
	w.outsider = accountsCaller{"an outsider", outsider.cookie.Value, "", true}
	w.viewer = accountsCaller{"a viewer", accountsInvite(t, api, w.workspace, "viewer").cookie.Value, "", false}
	w.readOnly = accountsCaller{"a read-only key", readOnly, "", false}
	_, shop := owner.newKey(rig.JSON{"conversions_only": true})
	w.shop = accountsCaller{"a key for conversions", shop, "", false}
	w.owner = accountsCaller{"the owner", owner.cookie.Value, "", false}
	w.admin = accountsCaller{"the administrator", rig.AdminKey, "", false}
	w.editor = accountsCaller{"an editor", accountsInvite(t, api, w.workspace, "editor").cookie.Value, "", false}
	keyed := func(name string, fields rig.JSON) accountsCaller {
		_, secret := owner.newKey(fields)
		return accountsCaller{name: name, token: secret}
	}
	w.key = keyed("the owner's key", rig.JSON{})
	w.workspaceKey = keyed("a workspace's key", rig.JSON{"workspace_key": true})
	w.workspaceReader = keyed("a workspace's read-only key", rig.JSON{"workspace_key": true, "read_only": true})
	w.addPeople(api, owner)
	w.addLinks(api.As(owner.cookie.Value))
	w.visitor = accountsCaller{"a share's visitor", w.things["report"], "", true}
	if got, body := w.call("GET /-/shared/$report", "", w.visitor); got != 200 || !strings.Contains(body, accountsSecret) {
		t.Fatalf("the visitor cannot read the report: %d %s", got, body)
	}
	return w
}

func (w *accountsWorld) addPeople(api *rig.Client, owner accountsPerson) {
	w.things["member"] = accountsInvite(w.t, api, w.workspace, "editor").do("GET", "/api/v1/account", nil).Text("id")
	w.things["account"] = w.things["member"]
	w.things["key"] = owner.do("POST", "/api/v1/keys", rig.JSON{"name": accountsSecret}).Text("id")
	w.things["invitation"] = owner.do("POST", "/api/v1/invitations", rig.JSON{"role": "viewer", "note": accountsSecret}).Text("id")
	owner.Post("/api/v1/session", rig.JSON{"name": owner.name, "password": accountsPassword}).Want(201)
	w.things["session"] = fmt.Sprint(rig.List[rig.JSON](api.As(owner.cookie.Value), "/api/v1/account/sessions")[0]["id"])
	w.things["ban"] = api.Post("/api/v1/admin/bans", rig.JSON{"cidr": w.things["banned"]}).Want(201).Text("id")
	w.things["domain"] = api.Post("/api/v1/domains", rig.JSON{"host": rig.Unique(accountsSecret) + ".example", "workspace": w.workspace}).Text("host")
	w.things["blocked-host"], w.things["file"] = w.things["domain"], "MP_verify_abc.txt"
}

func (w *accountsWorld) addLinks(owner *rig.Client) {
	const destination = "https://example.com/" + accountsSecret
	group := owner.Post("/api/v1/groups", rig.JSON{"name": accountsSecret}).Want(201).Text("id")
	link := owner.CreateLink(rig.JSON{"url": destination + "/1", "code": rig.Unique("c"), "group": group, "tags": []string{accountsSecret}})
	w.things["group"], w.things["link"] = group, link.Code
	w.things["receiver"], w.things["now"] = "http://"+rig.FreeAddr(w.t), eventsNow()
	w.things["webhook"] = owner.Post("/api/v1/webhooks", rig.JSON{"url": w.things["receiver"] + "/" + accountsSecret}).Want(201).Text("id")
	share := owner.Post("/api/v1/shares", rig.JSON{"group": group}).Want(201)
	w.things["share"] = share.Text("id")
	_, w.things["report"], _ = strings.Cut(share.Text("url"), "/-/shared/")
	w.things["spare"] = owner.NewGroup()
	for _, name := range []string{"conversion", "refund"} {
		w.things[name] = owner.Post("/api/v1/conversions", rig.JSON{"code": link.Code, "external_id": accountsSecret + name}).Want(201).Text("id")
	}
	w.things["rewrite"] = owner.Post("/api/v1/groups/"+group+"/rewrites", rig.JSON{"find": "/1", "replace": "/2"}).Want(200).Text("id")
	w.version = owner.Get(rig.LinkPath(link.Code)).JSON()["version"]
	w.in.Open(w.t, link.Code, rig.Header("Referer", destination)).Want(302)
	owner.WaitClicks(link.Code, 1, 0)
	for _, kind := range []string{"campaign", "import"} {
		path := "/api/v1/" + kind + "s"
		w.things[kind] = owner.Upload(path, accountsSecret+".csv", accountsSheet(destination), nil).Want(202).Text("id")
		rig.Eventually(w.t, func() error {
			if job := owner.Get(path + "/" + w.things[kind]); job.Text("state") != "done" {
				return errors.New(job.String())
			}
			return nil
		})
		w.things[kind+"-rewrite"] = owner.Post(path+"/"+w.things[kind]+"/rewrites", rig.JSON{"find": "example.com/", "replace": "example.com/new/"}).Want(200).Text("id")
	}
}

// accountsOwnRewrite gives the routes of a campaign and of an import their own fixes.
var accountsOwnRewrite = strings.NewReplacer("${campaign}/rewrites/${", "${campaign}/rewrites/${campaign-", "${import}/rewrites/${", "${import}/rewrites/${import-")

func accountsSheet(destination string) []byte {
	return []byte("code,url\n" + rig.Unique("c") + "," + destination + "\n")
}

var accountsPathParameter = regexp.MustCompile(`([a-z-]+)s/\{\w+\}`)

// thing makes a new invitation each time, since one can be accepted only once.
func (w *accountsWorld) thing(name string) string {
	if name == "token" {
		api := w.in.API(w.t)
		return api.Post("/api/v1/invitations", rig.JSON{"role": "viewer"}, accountsIn(accountsWorkspace(w.t, api))).Text("token")
	}
	if w.things[name] == "" {
		w.t.Fatalf("the workspace has no %s", name)
	}
	return w.things[name]
}

// call returns the status, as REST would give it, and the body of a REST answer.
func (w *accountsWorld) call(route, input string, as accountsCaller) (int, string) {
	method, path, _ := strings.Cut(accountsPathParameter.ReplaceAllString(route, "${1}s/$${${1}}"), " ")
	path, input = os.Expand(accountsOwnRewrite.Replace(path), w.thing), os.Expand(input, w.thing)
	if method == "RPC" {
		return w.rpc(w.t, path, as.token, as.workspace, input), ""
	}
	if strings.HasPrefix(input, "?") {
		query, rest, _ := strings.Cut(input, " ")
		path, input = path+query, rest
	}
	if strings.HasPrefix(path, "/-/") {
		return w.callPage(method, path, input, as)
	}
	api, tweak := w.in.Consoles[len(w.in.Consoles)-1].API(w.t).As(as.token), accountsIn(as.workspace)
	var answer *rig.Response
	switch {
	case strings.HasSuffix(path, "/live"):
		return w.streamStatus(path, as), ""
	case input == accountsFile:
		answer = api.Upload(path, "list.csv", accountsSheet("https://example.com/"), nil, tweak)
	default:
		answer = api.Do(method, path, []byte(input), tweak)
	}
	return answer.Status, string(answer.Body)
}

func (w *accountsWorld) streamStatus(path string, as accountsCaller) int {
	ctx, cancel := context.WithTimeout(w.t.Context(), rig.Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, w.in.Consoles[0].URL()+path, http.NoBody)
	if err != nil {
		w.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+as.token)
	accountsIn(as.workspace)(request)
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer answer.Body.Close()
	if answer.Request.URL.Path == "/-/sign-in" {
		return http.StatusUnauthorized
	}
	return answer.StatusCode
}

func (w *accountsWorld) want(route, input string, as accountsCaller, want int) {
	w.t.Helper()
	got, body := w.call(route, input, as)
	refused := got == 401 || got == 403 || got == 404 || got >= 500
	if got != want && (want != accountsAllowed || refused) {
		w.t.Errorf("%s %s by %s: got %d, want %d (0 for allowed): %.200s", route, input, as.name, got, want, body)
	}
	if as.foreign && got < 300 && strings.Contains(body, accountsSecret) {
		w.t.Errorf("%s %s shows %s what is not theirs: %.200s", route, input, as.name, body)
	}
	totalsOnly := as.foreign || as == w.viewer || as == w.readOnly || as == w.workspaceReader || as == w.shop
	if at := strings.Index(body, peersPersonal); totalsOnly && at >= 0 {
		w.t.Errorf("%s %s shows %s a recipient: %.300s", route, input, as.name, body[max(0, at-200):])
	}
}

// wantNothingGained checks that a public route signs in nobody who has no right to it.
func (w *accountsWorld) wantNothingGained(route, input string) {
	w.t.Helper()
	for _, as := range []accountsCaller{w.nobody, w.revoked, w.visitor, w.outsider, w.viewer} {
		got, body := w.call(route, input, as)
		shared := strings.Contains(route, "$report")
		if got == http.StatusCreated || got >= 500 || strings.Contains(body, peersPersonal) || (!shared && strings.Contains(body, accountsSecret)) {
			w.t.Errorf("%s %s by %s: got %d: %.200s", route, input, as.name, got, body)
		}
	}
}

// accountsRPC calls any method with a request in JSON, and returns the status that REST would give.
type accountsRPC func(t *testing.T, method, token, workspace, request string) int

func accountsDial(t *testing.T, in *rig.Installation) accountsRPC {
	t.Helper()
	stub, err := linkservice.NewClient("hopline", client.WithHostPorts(in.Creators[0].RPCAddr),
		client.WithTransportProtocol(transport.GRPC), client.WithConnectTimeout(rig.Patience), client.WithRPCTimeout(rig.Patience))
	if err != nil {
		t.Fatal(err)
	}
	return func(t *testing.T, method, token, workspace, request string) int {
		t.Helper()
		call := reflect.ValueOf(stub).MethodByName(method)
		message, _ := reflect.New(call.Type().In(1).Elem()).Interface().(proto.Message)
		if err := protojson.Unmarshal([]byte(request), message); err != nil {
			t.Fatal(err)
		}
		ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token, "workspace", workspace)
		err, _ := call.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(message)})[1].Interface().(error)
		if refusal, ok := kerrors.FromBizStatusError(err); ok {
			return int(refusal.BizStatusCode())
		}
		if err != nil {
			t.Fatalf("%s: %v", method, err)
		}
		return http.StatusOK
	}
}
