package e2e

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// beforeURL leaves out an invitation's address, which is that of the console asked.
func beforeURL(answer *rig.Response) string {
	before, _, _ := strings.Cut(string(answer.Body), `"url"`)
	return before
}

func TestRepeatedCreatesMakeOneOfEach(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		workspace, name := accountsIn(accountsWorkspace(t, in.API(t))), rig.Unique("once")
		for list, body := range map[string]rig.JSON{
			"keys": {"name": name}, "groups": {"name": name}, "workspaces": {"name": name}, "invitations": {"role": "viewer", "note": name},
		} {
			path, key := "/api/v1/"+list, rig.Header("Idempotency-Key", name+list)
			answers := make([]*rig.Response, 4)
			rig.Concurrently(t, len(answers), len(answers)-1, func(i int) (err error) {
				answers[i], err = in.Consoles[i%len(in.Consoles)].API(t).Try("POST", path, body, workspace, key)
				return err
			})
			for _, answer := range answers {
				if answer.Status != 201 || beforeURL(answer) != beforeURL(answers[0]) {
					t.Errorf("%v, and then %v", answers[0], answer)
				}
			}
			if all := in.API(t).Get(path+"?limit=1000", workspace).Want(200); strings.Count(string(all.Body), name) != 1 {
				t.Errorf("there is not exactly one: %v", all)
			}
		}
	})
}
