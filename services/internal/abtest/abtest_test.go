package abtest

import (
	"math"
	"math/rand/v2"
	"testing"
)

func arms(counts ...int64) (variants []Variant) {
	for i := 0; i < len(counts); i += 2 {
		variants = append(variants, Variant{Name: string(rune('A' + i/2)), Successes: counts[i], Trials: counts[i+1]})
	}
	return variants
}

// The figures are Newcombe's, in Statistics in Medicine 17 (1998): method 3 of
// pages 857-872 for one rate, and method 10 of pages 873-890 for a difference.
func TestIntervalsAgreeWithNewcombesTables(t *testing.T) {
	for counts, want := range map[[2]int64][2]float64{
		{81, 263}: {0.2553, 0.3662}, {15, 148}: {0.0624, 0.1605}, {0, 20}: {0, 0.1611}, {1, 29}: {0.0061, 0.1718}, {0, 0}: {0, 1},
	} {
		if v := Judge(Clicked, arms(counts[:]...)).Variants[0]; [2]float64{v.Low, v.High} != want {
			t.Errorf("got %+v, want %v", v, want)
		}
	}
	for counts, want := range map[[4]int64][2]float64{
		{56, 70, 48, 80}: {0.0524, 0.3339}, {9, 10, 3, 10}: {0.1705, 0.8090}, {6, 7, 2, 7}: {0.0582, 0.8062},
		{5, 56, 0, 29}: {-0.0381, 0.1926}, {0, 10, 0, 20}: {-0.1611, 0.2775}, {10, 10, 0, 20}: {0.6791, 1},
	} {
		v, z := arms(counts[:]...), quantile(doubt)
		if low, high := leastLead(v[0], v[1], z), -leastLead(v[1], v[0], z); max(math.Abs(low-want[0]), math.Abs(high-want[1])) > 5e-5 {
			t.Errorf("%v: got %.4f to %.4f, want %v", counts, low, high, want)
		}
	}
}

func TestAVariantIsAheadOnlyOfAllOthers(t *testing.T) {
	for _, c := range []struct {
		counts []int64
		ahead  string
	}{
		{[]int64{48, 80, 56, 70}, "B"},
		{[]int64{5, 56, 0, 30}, ""},
		{[]int64{9, 10, 3, 10}, ""},
		{[]int64{200, 1000, 190, 1000, 10, 1000}, ""},
		{[]int64{100, 1000, 200, 1000, 10, 1000}, "B"},
		{[]int64{0, 100, 0, 100}, ""},
	} {
		if got := Judge(Converted, arms(c.counts...)); got.Ahead != c.ahead {
			t.Errorf("got %+v, want %q ahead", got, c.ahead)
		}
	}
}

func TestEqualVariantsSeldomGetAVerdictInTenLooks(t *testing.T) {
	const tests, looks, newcomers = 2000, 10, 100
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{2, 5} {
		wrong := 0
		for range tests {
			variants := make([]Variant, count)
			for range looks {
				for i := range count * newcomers {
					v := &variants[i%count]
					v.Name, v.Trials, v.Successes = "any", v.Trials+1, v.Successes+random.Int64N(10)/9
				}
				if Judge(Converted, variants).Ahead != "" {
					wrong++
					break
				}
			}
		}
		if wrong > tests*6/100 {
			t.Errorf("%d of %d tests of %d equal variants had a verdict", wrong, tests, count)
		}
	}
}
