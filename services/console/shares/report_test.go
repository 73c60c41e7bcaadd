package shares

import (
	"testing"

	"github.com/hopline/hopline/services/console/campaigns"
)

func TestAReportOfOneRecipientNamesNoCell(t *testing.T) {
	only := campaigns.Result{Value: "Ann Lee"}
	only.Recipients = 1
	shown := impersonal(campaigns.Results{Items: []campaigns.Result{only}}).Items
	if len(shown) != 1 || shown[0].Value == only.Value || shown[0].OtherValues != 1 {
		t.Errorf("the report has %+v", shown)
	}
}
