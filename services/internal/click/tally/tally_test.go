package tally

import (
	"bytes"
	"errors"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func tallyOf(buckets []Bucket) Tally {
	var b Builder
	for _, bucket := range buckets {
		count(&b, bucket)
	}
	return b.Tally()
}

func count(b *Builder, bucket Bucket) {
	c := Count{Clicks: 1, Bots: int64(bucket % 2), Visitors: int64(bucket % 3)}
	b.AddTime(bucket, c)
	b.Add(Variant, strconv.Itoa(int(bucket%7)), c)
}

// anyBucket favours the edges of nodes, at every level.
func anyBucket(t *rapid.T) Bucket {
	level := rapid.IntRange(0, Levels-1).Draw(t, "level")
	return max(0, span(level)*Bucket(rapid.IntRange(0, 18).Draw(t, "node"))+Bucket(rapid.IntRange(-2, 2).Draw(t, "offset")))
}

func TestAnyRangeOfATreeEqualsARecount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stored, newest := map[Node]Tally{}, Bucket(-1)
		var all []Bucket
		for _, added := range rapid.SliceOfN(rapid.SliceOfN(rapid.Custom(anyBucket), 0, 5), 1, 30).Draw(t, "additions") {
			newest, all = growIn(stored, newest, added), append(all, added...)

			from, to := anyBucket(t), anyBucket(t)
			var parts []Tally
			for _, node := range Cover(from, to, newest) {
				parts = append(parts, stored[node])
			}
			var within []Bucket
			for _, bucket := range all {
				if from <= bucket && bucket < to {
					within = append(within, bucket)
				}
			}
			if got, want := Sum(parts...), tallyOf(within); !bytes.Equal(got, want) {
				t.Fatalf("[%d, %d) has %+v, want %+v", from, to, got.Total(), want.Total())
			}
		}
	})
}

// growIn lets a Growth read only the nodes that it asked for, as a database does.
func growIn(stored map[Node]Tally, newest Bucket, added []Bucket) Bucket {
	leaves := Leaves{}
	for _, bucket := range added {
		leaves.Add(bucket, tallyOf([]Bucket{bucket}))
	}
	g := Grow(newest, leaves)
	for range Levels {
		loaded := map[Node]Tally{}
		for _, node := range g.Needs() {
			loaded[node] = stored[node]
		}
		g.Step(func(n Node) Tally { return loaded[n] }, func(n Node, t Tally) { stored[n] = t })
	}
	return g.Newest()
}

func TestAClickInTheNewestBucketChangesOneNode(t *testing.T) {
	stored := map[Node]Tally{}
	growIn(stored, 1000, []Bucket{1000})
	if len(stored) != 1 {
		t.Errorf("%d nodes were written", len(stored))
	}
}

func TestRarestReferrersAreDropped(t *testing.T) {
	var b Builder
	for i := range MaxValues + 50 {
		b.AddTime(7, Count{Clicks: int64(i)})
		b.Add(Referrer, strconv.Itoa(i), Count{Clicks: int64(i)})
	}
	bounded, hosts := b.Tally().Bounded(), 0
	var rest int64
	for host, c := range bounded.Values(Referrer) {
		if len(host) == 0 {
			rest = c.Clicks
		} else if hosts++; c.Clicks < 50 {
			t.Errorf("kept %s", host)
		}
	}
	if hosts != MaxValues || rest != 49*50/2 || !bounded.Trimmed() || b.Tally().Trimmed() || bounded.Total() != b.Tally().Total() {
		t.Errorf("%d hosts, %d clicks of others, and %+v", hosts, rest, bounded.Total())
	}
}

func FuzzParse(f *testing.F) {
	whole := tallyOf([]Bucket{1, 2, 300})
	for _, seed := range [][]byte{whole, whole[:len(whole)-1], {2, byte(Time), 0, 1, 1, 1}, {0xff}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		parsed, err := Parse(stored)
		if err != nil && !errors.Is(err, ErrCorrupt) {
			t.Fatal(err)
		}
		sum := Sum(parsed, whole).Bounded()
		if _, err := Parse(sum); err != nil {
			t.Errorf("the sum of two tallies is not one: %v", err)
		}
		sum.Total()
	})
}
