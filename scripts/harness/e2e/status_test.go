package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestTheStatusRouteListsEveryProcess(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		in.API(t).As("").Get("/api/v1/admin/status").WantProblem(http.StatusUnauthorized)
		in.Open(t, rig.Unique("absent")).Want(http.StatusNotFound)
		rig.Eventually(t, func() error {
			var status struct {
				Processes []struct{ Roles []string }
				Total     struct{ Requests int64 }
			}
			in.API(t).Get("/api/v1/admin/status").Want(http.StatusOK).Decode(&status)
			if len(status.Processes) != len(in.Processes) || status.Total.Requests == 0 {
				return fmt.Errorf("the status is %+v", status)
			}
			return nil
		})
	})
}
