package campaigns

import (
	"context"
	"testing"
	"time"
)

func TestAnotherWorkspacesFilesDoNotKeepOursFromBeingRead(t *testing.T) {
	f := onSQLite(t)
	for range maxParsing {
		release := must(f.parsing.Take(f.ctx, f.actor.WorkspaceID+1))
		defer release()
	}
	ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
	defer cancel()
	up := f.upload("url\nhttps://a.com/\n", "")
	defer up.Close()
	if job, err := f.Create(ctx, f.actor, up, ""); err != nil || job.Total != 1 {
		t.Errorf("the campaign is %+v, %v", job, err)
	}
}
