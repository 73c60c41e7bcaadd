package tally

// BucketMillis is the length of a Bucket. Every time zone in use is a whole
// number of buckets from UTC.
const BucketMillis = 15 * 60 * 1000

// Bucket numbers the quarters of an hour since 1970.
type Bucket int64

// EndOfTime is the first Bucket that cannot be stored, in the year 9625.
const EndOfTime Bucket = 1 << indexBits

// BucketOf returns the bucket that holds a time in Unix milliseconds.
func BucketOf(millis int64) Bucket { return Bucket(millis / BucketMillis) }

// Start returns the bucket's first instant in Unix milliseconds.
func (b Bucket) Start() int64 { return int64(b) * BucketMillis }

// Totals are kept in a tree, so that a range of any length is the sum of a few
// dozen tallies. A node at level 0 is one bucket, and each level up spans 16
// nodes of the level below: 4 hours, 64 hours, 43 days, 683 days.
//
// A node is open while it holds the newest bucket that has a click. A parent
// is the sum of its closed children only. So a click normally changes one small
// node, and a parent is rewritten once for each child, when that child closes.
const (
	// Levels is the height of the tree.
	Levels    = 5
	fanBits   = 4
	indexBits = 28
)

// Node names a span of time in the tree. It fits in 32 bits.
type Node int64

// FirstParent is the lowest Node that is not a leaf. A leaf has its bucket's number.
const FirstParent Node = 1 << indexBits

// NodeAt returns the node of the given level that holds b.
func NodeAt(level int, b Bucket) Node { return Node(level)<<indexBits | Node(b>>(level*fanBits)) }

func (n Node) level() int { return int(n >> indexBits) }

func (n Node) first() Bucket { return Bucket(n&(1<<indexBits-1)) << (n.level() * fanBits) }

// Cover returns the nodes whose sum is the buckets from `from` up to but not
// including `to`, in a tree whose newest bucket is newest.
func Cover(from, to, newest Bucket) []Node {
	var nodes []Node
	for closedEnd := min(to, newest); from < closedEnd; {
		level := 0
		for level+1 < Levels && from%span(level+1) == 0 && from+span(level+1) <= closedEnd {
			level++
		}
		nodes = append(nodes, NodeAt(level, from))
		from += span(level)
	}
	if from <= newest && newest < to {
		nodes = append(nodes, NodeAt(0, newest))
	}
	return nodes
}

func span(level int) Bucket { return 1 << (level * fanBits) }

// Growth adds clicks to one tree, or with negated counts takes them away, a level
// at a time from the leaves, so that the caller can read and write a level of many
// trees together.
type Growth struct {
	level int
	// The tree's newest bucket before and after; before is -1 for a new tree.
	before, after Bucket
	added         map[Node]Tally // what this level gains
}

// Leaves is the tallies of some buckets.
type Leaves map[Bucket]Tally

// Add adds t to the leaf of b.
func (l Leaves) Add(b Bucket, t Tally) { l[b] = Sum(l[b], t) }

// Grow starts adding leaves to a tree whose newest bucket is newest, or -1.
func Grow(newest Bucket, leaves Leaves) *Growth {
	g := &Growth{before: newest, after: newest, added: make(map[Node]Tally, len(leaves)+1)}
	for bucket, leaf := range leaves {
		g.added[NodeAt(0, bucket)] = leaf
		g.after = max(g.after, bucket)
	}
	return g
}

// Newest returns the tree's newest bucket once it has grown.
func (g *Growth) Newest() Bucket { return g.after }

// closing returns the node of this level that was open and no longer is.
func (g *Growth) closing() (Node, bool) {
	was := NodeAt(g.level, g.before)
	return was, g.before >= 0 && g.level+1 < Levels && was != NodeAt(g.level, g.after)
}

// Needs lists the stored nodes that the next Step will ask for.
func (g *Growth) Needs() []Node {
	var nodes []Node
	for node := range g.added {
		if node.first() <= g.before {
			nodes = append(nodes, node)
		}
	}
	if node, ok := g.closing(); ok && g.added[node] == nil {
		nodes = append(nodes, node)
	}
	return nodes
}

// Step grows one level: it reads nodes through stored, which returns nil for
// one that does not exist, and passes each changed node to save. Call it
// Levels times.
func (g *Growth) Step(stored func(Node) Tally, save func(Node, Tally)) {
	carried := map[Node]Tally{}
	carry := func(child Node, t Tally) {
		if len(t) > 0 && g.level+1 < Levels {
			parent := NodeAt(g.level+1, child.first())
			carried[parent] = Sum(carried[parent], t)
		}
	}
	if node, ok := g.closing(); ok {
		carry(node, stored(node))
	}
	for node, t := range g.added {
		save(node, Sum(stored(node), t).settled().Bounded())
		if node != NodeAt(g.level, g.after) {
			carry(node, t)
		}
	}
	g.level, g.added = g.level+1, carried
}
