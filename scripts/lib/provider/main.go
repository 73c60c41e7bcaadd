// Command provider runs two independent OpenID providers for the tests of single
// sign-on. It is a module of its own, so that nothing else compiles them.
//
//	provider MOCKOIDC_ADDRESS ZITADEL_ADDRESS REDIRECT_URL
//
// Both know the client "hopline" with the secret "secret".
package main

import (
	"encoding/json"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: provider MOCKOIDC_ADDRESS ZITADEL_ADDRESS REDIRECT_URL")
	}
	mock, err := mockoidc.NewServer(nil)
	check(err)
	mock.ClientID, mock.ClientSecret = "hopline", "secret"
	check(mock.AddMiddleware((&director{mock: mock}).wrap))
	listener, err := net.Listen("tcp", os.Args[1])
	check(err)
	check(mock.Start(listener, nil))

	issuer := "http://" + os.Args[2] + "/"
	storage.RegisterClients(storage.WebClient("hopline", "secret", os.Args[3]))
	people := storage.NewStorage(storage.NewUserStore(issuer))
	check(http.ListenAndServe(os.Args[2], exampleop.SetupServer(issuer, people, slog.New(slog.DiscardHandler), false)))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// director lets a test add to mockoidc's authorization address who signs in
// (subject, email, unverified) and what is wrong with their token (fault).
type director struct {
	mock   *mockoidc.MockOIDC
	mu     sync.Mutex // mockoidc's queue of users serves one request at a time
	forged bool       // the next token gets a wrong signature
}

func (d *director) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if q := r.URL.Query(); r.URL.Path == mockoidc.AuthorizationEndpoint {
			d.forged = q.Get("fault") == "signature"
			d.mock.QueueUser(person{&mockoidc.MockUser{Subject: q.Get("subject"), Email: q.Get("email"), EmailVerified: !q.Has("unverified")}, q.Get("fault")})
		}
		if !d.forged || r.URL.Path != mockoidc.TokenEndpoint {
			next.ServeHTTP(w, r)
			return
		}
		recorded, answer := httptest.NewRecorder(), map[string]any{}
		next.ServeHTTP(recorded, r)
		check(json.Unmarshal(recorded.Body.Bytes(), &answer))
		if token, ok := answer["id_token"].(string); ok {
			other, _ := answer["access_token"].(string)
			answer["id_token"] = token[:strings.LastIndex(token, ".")] + other[strings.LastIndex(other, "."):]
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(recorded.Code)
		_ = json.NewEncoder(w).Encode(answer)
	})
}

type person struct {
	*mockoidc.MockUser
	fault string
}

func (p person) Claims(scopes []string, claims *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	switch p.fault {
	case "audience":
		claims.Audience = jwt.ClaimStrings{"another client"}
	case "issuer":
		claims.Issuer += "/another"
	case "expired":
		claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Hour))
	}
	return p.MockUser.Claims(scopes, claims)
}
