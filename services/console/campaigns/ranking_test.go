package campaigns

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
)

func TestARankingIsExactWhenItsValuesOutgrowItsMemory(t *testing.T) {
	const limit = 50
	random := rand.New(rand.NewPCG(1, 2))
	ranked, plain := newRanking(t.TempDir()), map[string]Result{}
	defer ranked.close()
	for i := range 150_000 {
		value := fmt.Sprint("a customer with the number ", random.IntN(200_000))
		// The largest values turn up only when there is no room for them.
		if i > 100_000 && i%3 == 0 {
			value = fmt.Sprint("城市", random.IntN(30))
		}
		var sales conversion.Totals
		for range random.IntN(3) {
			sales.Count(money.Amount{Currency: []string{"CNY", "JPY", ""}[random.IntN(3)], Minor: random.Int64N(money.MaxMinor)})
		}
		one := tallyOf(random.Int64N(3), sales)
		must(0, ranked.add(value, one))
		sum := plain[value]
		sum.Value = value
		sum.add(one)
		plain[value] = sum
	}
	if len(ranked.items) != heldValues || ranked.size == 0 {
		t.Fatalf("%d values are in memory and %d bytes on disk", len(ranked.items), ranked.size)
	}
	all := slices.SortedFunc(maps.Values(plain), byRank)
	rest := Result{Value: "(other)", OtherValues: int64(len(all) - limit)}
	for _, result := range all[limit:] {
		rest.add(result.Tally)
	}
	if got, want := must(ranked.top(limit)), append(all[:limit], rest); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestLongValuesThatBeginAlikeStayApart(t *testing.T) {
	ranked, start := newRanking(t.TempDir()), "x"+strings.Repeat("长", 1000)
	for _, end := range []string{"a", "b", "A"} {
		must(0, ranked.add(start+end, Tally{Recipients: 1}))
	}
	got := must(ranked.top(10))
	if len(got) != 2 || got[0].Recipients != 2 || len(got[0].Value) > 2*maxValueBytes || strings.ContainsRune(got[0].Value, '\ufffd') {
		t.Errorf("got %v", got)
	}
}
