package accounts

import (
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
)

func TestARepeatedRequestMakesOne(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, bo := t.Context(), c.actor(c.member("bo", account.Owner))
		consoles, draft := []console{c, openConsole(t, c.cfg.Store)}, KeyDraft{Name: "CRM", Lifetime: time.Hour}
		type answers struct {
			key, invitation string
			workspace       int64
		}
		got := make([]answers, 6)
		var attempts sync.WaitGroup
		for i := range got {
			attempts.Go(func() {
				s := consoles[i%2]
				got[i] = answers{
					must(s.CreateKey(ctx, bo, draft, "k")).Secret, must(s.Invite(ctx, bo, account.Viewer, "", "i")).Token,
					must(s.CreateWorkspace(ctx, bo, WorkspaceDraft{Name: "Second"}, "w")).ID,
				}
			})
		}
		attempts.Wait()
		for _, other := range got {
			if other != got[0] {
				t.Fatalf("the attempts got %v", got)
			}
		}
		keys := must(c.Keys(ctx, bo))
		if len(keys) != 1 || keys[0].ExpiresAt == 0 || len(must(c.Invitations(ctx, bo))) != 1 || len(must(c.Workspaces(ctx, bo))) != 2 {
			t.Fatalf("there is not one of each; the keys are %v", keys)
		}
		want(t, errOf(c.admit(got[0].key)), "")
		want(t, errOf(c.Invitation(ctx, visitor, got[0].invitation)), "")
		want(t, errOf(c.CreateKey(ctx, bo, KeyDraft{Name: "Other"}, "k")), "idempotency_key_reused")
		if must(c.CreateKey(ctx, c.actor(adminKey), draft, "k")).Secret == got[0].key {
			t.Error("another member was given the secret")
		}
		otherSession := c.actor(must(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")).Token)
		want(t, errOf(c.CreateKey(ctx, otherSession, draft, "k")), "already_created")
		want(t, c.RevokeKey(ctx, bo, keys[0].ID), "")
		want(t, errOf(c.CreateKey(ctx, bo, draft, "k")), "already_created")
		want(t, errOf(c.admit(got[0].key)), "invalid_credential")
	})
}
