package paging

import "testing"

func TestAWholeListIsRefusedRatherThanCutShort(t *testing.T) {
	whole, page := Window{Size: All}, Window{Size: 10}
	if whole.Holds(MaxWindow) != nil || whole.Holds(MaxWindow+1) == nil || page.Holds(MaxWindow+1) != nil {
		t.Error("only a whole list of more than MaxWindow must be refused")
	}
}
