package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var writeFixture = flag.String("write-fixture", "", "write testdata/stores/`NAME`.zip with this version, before the test of old stores")

// fixtureContents says what a fixture's data folder and backup hold.
type fixtureContents struct {
	Data sampleData
	// Spooled has one click, which is still in the spool, and so not in the backup.
	Spooled rig.Link
	// Send is nil in format 1.
	Send *sendData
}

// open starts the installation, and reads everything back.
func (c fixtureContents) open(t *testing.T, in *rig.Installation, folder bool) {
	var signed <-chan bool
	if c.Send != nil {
		signed = c.Send.renew(t, in.Node(0).DataDir)
	}
	in.Start(t)
	if folder {
		in.API(t).WaitClicks(c.Spooled.Code, 1, 0)
	}
	if c.Send != nil && folder {
		c.Send.wantEvents(t, in)
	}
	if c.Send != nil {
		c.Send.want(t, in, signed)
	}
	c.Data.want(t, in)
}

// Each fixture is what a released version wrote, so it is never written again.
// A release that changes a stored format adds one:
//
//	go test ./scripts/harness/e2e -run TestOldStores -write-fixture NAME
func TestOldStoresStillOpen(t *testing.T) {
	if *writeFixture != "" {
		makeFixture(t, filepath.Join("testdata", "stores", *writeFixture+".zip"))
	}
	paths, _ := filepath.Glob("testdata/stores/*.zip")
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	// Or the access log would expire as the fixture ages.
	options := []rig.Option{rig.Stopped(), rig.Flags("--click-retention", "0"), sendFlags}
	for _, path := range paths {
		t.Run(filepath.Base(path)+"/folder", func(t *testing.T) {
			in := rig.Start(t, rig.Single, options...)
			unpackFixture(t, path, in.Node(0).DataDir).open(t, in, true)
		})
		t.Run(filepath.Base(path)+"/backup", func(t *testing.T) {
			in, dir := rig.Start(t, rig.Single, options...), t.TempDir()
			contents := unpackFixture(t, path, dir)
			operate(t, in, "restore", filepath.Join(dir, "hopline.backup")).WantSuccess()
			contents.open(t, in, false)
		})
	}
}

func unpackFixture(t *testing.T, path, dir string) (contents fixtureContents) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(readOrFail(t, filepath.Join(dir, "contents.json")), &contents); err != nil {
		t.Fatal(err)
	}
	return contents
}

func makeFixture(t *testing.T, path string) {
	in := rig.Start(t, rig.Single, rig.Flags("--shards", "2", "--spool-size", "64KB"), sendFlags)
	node := in.Node(0)
	contents := fixtureContents{
		Data: makeSampleData(t, in), Send: makeSendData(t, in), Spooled: in.API(t).CreateLink(rig.JSON{"url": "https://example.com/spooled"}),
	}
	operate(t, in, "backup", filepath.Join(node.DataDir, "hopline.backup")).WantSuccess()
	node.Args = append(node.Args, "--kafka", rig.FreeAddr(t))
	node.Restart(t)
	in.Open(t, contents.Spooled.Code).WantRedirect(contents.Spooled.URL)
	node.Stop(t)

	description, err := json.Marshal(contents)
	writeOrFail(t, filepath.Join(node.DataDir, "contents.json"), description)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(err, os.Remove(filepath.Join(node.DataDir, "client.json")), archive.AddFS(os.DirFS(node.DataDir)),
		archive.Close(), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		t.Fatal(err)
	}
	writeOrFail(t, path, packed.Bytes())
}
