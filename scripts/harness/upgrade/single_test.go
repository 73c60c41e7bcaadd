package upgrade

import (
	"os"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestDataFolderOpensWithItsSpool(t *testing.T) {
	t.Parallel()
	in := planReleased(t, rig.Single)
	in.Start(t)
	node, s := in.Node(0), fill(t, in)

	test := startABTest(t, in)
	test.swapAndVisit(t, node)
	in.WaitForClicks(t)

	// With no broker at this address, the clicks stay in the spool.
	args := node.Args
	node.Args = append(node.Args, "--kafka", rig.FreeAddr(t))
	node.Restart(t)
	got := s.visit(t, node, 1)
	test.swapAndVisit(t, node)
	test.swapAndVisit(t, node)
	node.Stop(t)

	// The first release says, from a copy, what the folder holds once those are counted.
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(node.DataDir)))
	node.Args = append(args, "--data", copied)
	node.Start(t)
	s.awaitLog(t, in)
	answers := s.record(t, in)
	node.Stop(t)

	node.Program, node.Args = "", args
	node.Start(t)
	s.awaitLog(t, in)
	// The hash that stands for a visitor is made differently now, and so differs in the spool's clicks.
	wantAnswers(t, in, answers, "visitor", "10:visitor")
	test.wantResults(t)
	wantSame(t, "what visitors get", got, s.visit(t, node, 1))
	s.wantUsable(t, in)

	node.Stop(t)
	rig.Run(t, asReleased(t, rig.Command(t, args...))).WantFailure("version 2")
}
