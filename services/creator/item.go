package creator

import (
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// item is one link on its way into the store.
type item struct {
	link      link.Link
	group     link.Group
	domain    *link.Domain
	custom    bool
	recipient link.Recipient
	// retry and reuse are empty where the request has none.
	retry, reuse linkdb.Token
	// idClaim is a claim on the link's external id that has not been confirmed.
	idClaim *linkdb.IDClaim
	idTaken bool

	stage stage
	draws int // of codes that reached the database
	// twin is an earlier item of the request that has the same reuse token, and
	// whose outcome this one shares.
	twin   *item
	reused bool
	err    *problem.Error
}

type stage uint8

const (
	unclaimed stage = iota // it needs a route, and perhaps a code
	unchecked              // its route is its group's, and another link may have it
	refused                // its custom code or external id is taken, unless by an earlier try of this request
	ready                  // it can be inserted
	done
)

func (it *item) name(code string) {
	it.link.Code, it.link.Key = code, it.domain.Key(code)
}

func (it *item) fail(err error) { it.stage, it.err = done, problem.From(err) }

// lose notes that the item's code is taken.
func (it *item) lose() {
	if it.stage = unclaimed; it.custom {
		it.stage = refused
	}
}

func (it *item) tokens() (tokens []linkdb.Token) {
	for _, token := range []linkdb.Token{it.retry, it.reuse} {
		if token != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// result returns what the item comes to if it is done, or ready and then inserted.
func (it *item) result() link.Result {
	switch {
	case it.twin != nil:
		result := it.twin.result()
		result.Reused = result.Err == nil
		return result
	case it.err != nil:
		return link.Result{Err: it.err}
	}
	result := link.Result{Link: it.link, Reused: it.reused}
	it.domain.Name(&result.Link)
	return result
}

func results(items []*item) []link.Result {
	all := make([]link.Result, len(items))
	for i, it := range items {
		all[i] = it.result()
	}
	return all
}

// pairTwins leaves one item to be made of those that ask to reuse the same link.
func pairTwins(items []*item) {
	type identity struct {
		groupID int64
		token   linkdb.Token
	}
	first := map[identity]*item{}
	for _, it := range where(items, func(it *item) bool { return it.stage != done && it.reuse != "" }) {
		id := identity{it.group.ID, it.reuse}
		if it.twin = first[id]; it.twin != nil {
			it.stage = done
		} else {
			first[id] = it
		}
	}
}

// ErrLeftOut is the result of a draft that was not made because another of its row failed.
var ErrLeftOut = &problem.Error{Kind: problem.Invalid, Detail: "another link of the row has failed"}

// leaveOutFailedRows sees that a recipient gets all of a campaign's links or none.
func leaveOutFailedRows(items []*item) {
	for i, it := range items {
		if it.err == nil || it.recipient.JobID == 0 {
			continue
		}
		for _, other := range items[i-it.recipient.Link:] {
			if other.recipient.Position != it.recipient.Position {
				break
			}
			if other.err == nil {
				other.fail(ErrLeftOut)
			}
		}
	}
}

func where(items []*item, keep func(*item) bool) (kept []*item) {
	for _, it := range items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

func at(items []*item, s stage) []*item {
	return where(items, func(it *item) bool { return it.stage == s })
}

func groupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, it := range items {
		groups[key(it)] = append(groups[key(it)], it)
	}
	return groups
}

func byGroup(items []*item) map[int64][]*item {
	return groupBy(items, func(it *item) int64 { return it.group.ID })
}
