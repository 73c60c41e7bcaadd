package inflight

import (
	"bytes"
	"context"
	"io"
	"runtime/debug"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestOneOfTwoSharesThatOutgrowABudgetGoesOn(t *testing.T) {
	b := &Budget{size: 100}
	first, second := b.Share(), b.Share()
	if first.Grow(60) != nil || second.Grow(40) != nil {
		t.Fatal("what fits was refused")
	}
	if err := second.Grow(1); problem.From(err).Code != BusyCode {
		t.Fatalf("one byte too many gave %v", err)
	}
	if err := first.Grow(100); err != nil {
		t.Fatalf("a share that is alone got %v", err)
	}
	first.Release()
	second.Release()
	if b.used != 0 {
		t.Errorf("%d bytes are still in use", b.used)
	}
}

func TestASmallRequestPassesAFullBudget(t *testing.T) {
	b := &Budget{size: 1}
	_ = b.Share().Grow(1)
	for size, fits := range map[int]bool{Small: true, Small + 1: false} {
		if _, err := io.ReadAll(b.Share().Reader(bytes.NewReader(make([]byte, size)))); (err == nil) != fits {
			t.Errorf("%d bytes gave %v", size, err)
		}
	}
}

func TestTheCollectorIsTightOnlyUnderAHeavyLoad(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	share := Batches.Share()
	_ = share.Grow(heavy + 1)
	during := debug.SetGCPercent(tightPercent)
	share.Release()
	if after := debug.SetGCPercent(150); during != tightPercent || after != 150 {
		t.Errorf("the percentage was %d and then %d", during, after)
	}
}

func TestABatchWaitsForItsTurn(t *testing.T) {
	turns := NewTurns()
	done, _ := turns.Wait(t.Context(), 2*workBytes, 1)
	brief, cancel := context.WithTimeout(t.Context(), 1e6)
	defer cancel()
	if _, err := turns.Wait(brief, Small+1, 1); !problem.Is(err, problem.RateLimited) {
		t.Errorf("a batch out of turn got %v", err)
	}
	if _, err := turns.Wait(brief, Small, 1); err != nil {
		t.Errorf("a small batch got %v", err)
	}
	done()
	if _, err := turns.Wait(t.Context(), Small+1, 1); err != nil {
		t.Errorf("the next batch got %v", err)
	}
}
