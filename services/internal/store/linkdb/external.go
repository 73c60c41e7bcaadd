package linkdb

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

// ErrClaimLost is the error of Insert and Save for an external id whose claim is
// gone. Roll back, and claim it again.
var ErrClaimLost = errors.New("another request has removed the claim on an external id")

// A claim gives way to that of an older link for claimPatience, so that rivals do not
// keep removing each other's. After that the other counts as left by a crash.
const (
	claimPatience = time.Second
	claimPoll     = 10 * time.Millisecond
)

// IDClaim is one link's claim on an external id.
type IDClaim struct {
	shard           int
	groupID, linkID int64
	digest          string
}

// ClaimOf returns the claim of l, whose group is in a shard, on its ExternalID.
func ClaimOf(shard int, l *link.Link) IDClaim {
	return IDClaim{shard, l.GroupID, l.ID, idDigest(l.WorkspaceID, l.ExternalID)}
}

// idDigest is frozen: stored data depends on its value.
func idDigest(workspaceID int64, id string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", workspaceID, id))
	return string(sum[:16])
}

// ClaimIDs prepares for links to get external ids, and reports for each whether it is
// taken, by a stored link or by an earlier claim in the list.
//
// No key spans the shards. So a claim is first committed as pending, and then all shards
// are searched for rivals: of two claims, at least one sees the other. A pending rival
// is removed, which makes its link's commit fail with ErrClaimLost, because that commit
// must confirm the claim. A crash therefore leaves nothing that blocks the id.
func ClaimIDs(ctx context.Context, s *store.Store, claims []IDClaim, now time.Time) (taken []bool, err error) {
	taken = make([]bool, len(claims))
	open, rows := map[string]int{}, map[int][]any{}
	for i, c := range claims {
		if _, taken[i] = open[c.digest]; !taken[i] {
			open[c.digest] = i
			rows[c.shard] = append(rows[c.shard], c.groupID, c.linkID, []byte(c.digest), now.UnixNano())
		}
	}
	for shard, values := range rows {
		err := s.Shard(shard).Tx(ctx, func(tx store.DB) error {
			renew := "pending_since = CASE WHEN pending_since = 0 THEN 0 ELSE " + tx.Inserted("pending_since") + " END"
			_, err := tx.Insert(ctx, "link_external_ids", "group_id, link_id, digest, pending_since", values, tx.Upsert("group_id, link_id, digest", renew))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for began := time.Now(); len(open) > 0; {
		found, err := findClaims(ctx, s, slices.Collect(maps.Keys(open)))
		if err != nil {
			return nil, err
		}
		contested := map[string]int{}
		var beaten []IDClaim
		for rival, held := range found {
			switch i := open[rival.digest]; {
			case rival == claims[i]:
			case held:
				taken[i] = true
			case rival.linkID < claims[i].linkID && time.Since(began) < claimPatience:
				contested[rival.digest] = i
			default: // it may be confirmed first, so look again
				contested[rival.digest], beaten = i, append(beaten, rival)
			}
		}
		if err := DropClaims(ctx, s, beaten); err != nil {
			return nil, err
		}
		maps.DeleteFunc(contested, func(_ string, i int) bool { return taken[i] })
		if open = contested; len(open) > 0 && !wait.For(ctx, claimPoll) {
			return nil, problem.Outage("the database", ctx.Err())
		}
	}
	return taken, nil
}

// LockClaim returns ErrClaimLost unless c is pending from the ClaimIDs of that moment. An
// edit needs this, since another edit of its link may have made a claim and not checked it.
func LockClaim(ctx context.Context, tx store.DB, c IDClaim, made time.Time) error {
	var since []int64
	err := tx.Select(ctx, &since, "SELECT pending_since FROM $.link_external_ids WHERE group_id = ? AND link_id = ? AND digest = ?"+tx.ForUpdate(),
		c.groupID, c.linkID, []byte(c.digest))
	if err == nil && !slices.Contains(since, made.UnixNano()) {
		return ErrClaimLost
	}
	return err
}

// TakenIDs returns those of some external ids that links of a workspace have.
func TakenIDs(ctx context.Context, s *store.Store, workspaceID int64, ids []string) (map[string]bool, error) {
	byDigest, taken := map[string]string{}, map[string]bool{}
	for _, id := range ids {
		byDigest[idDigest(workspaceID, id)] = id
	}
	found, err := findClaims(ctx, s, slices.Collect(maps.Keys(byDigest)))
	for claim, held := range found {
		if held {
			taken[byDigest[claim.digest]] = true
		}
	}
	return taken, err
}

// findClaims returns the claims on some ids, each with whether it is confirmed.
func findClaims(ctx context.Context, s *store.Store, digests []string) (map[IDClaim]bool, error) {
	byServer := map[*store.Server][]store.DB{}
	for _, shard := range s.Shards() {
		byServer[shard.Server] = append(byServer[shard.Server], shard)
	}
	found := map[IDClaim]bool{}
	for _, shards := range byServer {
		vouch := shards[0].Witness()
		for some := range slices.Chunk(digests, max(4*maxListed/len(shards), 1)) {
			if err := readClaims(ctx, shards, some, found); err != nil {
				return nil, err
			}
		}
		if err := vouch(ctx); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// readClaims asks the shards of one server in one query.
func readClaims(ctx context.Context, shards []store.DB, digests []string, found map[IDClaim]bool) error {
	list, values := store.In(digests)
	for i, digest := range digests {
		values[i] = []byte(digest)
	}
	selects := make([]string, len(shards))
	for i, shard := range shards {
		selects[i] = shard.Qualify(fmt.Sprint("SELECT ", shard.Index, ", group_id, link_id, digest, pending_since FROM $.link_external_ids l",
			shard.UseIndex("link_external_ids_by_digest"), " WHERE digest IN ", list, " AND NOT (", inDeletedGroup, ")"))
	}
	return shards[0].Each(ctx, func(rows *sqlx.Rows) error {
		var c IDClaim
		var pendingSince int64
		err := rows.Scan(&c.shard, &c.groupID, &c.linkID, &c.digest, &pendingSince)
		found[c] = pendingSince == 0
		return err
	}, strings.Join(selects, " UNION ALL "), slices.Repeat(values, len(shards))...)
}

// DropClaims removes those of some claims that are pending.
func DropClaims(ctx context.Context, s *store.Store, claims []IDClaim) error {
	byShard := map[int][]IDClaim{}
	for _, c := range claims {
		byShard[c.shard] = append(byShard[c.shard], c)
	}
	for shard, some := range byShard {
		err := s.Shard(shard).Tx(ctx, func(tx store.DB) error {
			_, err := changeClaims(ctx, tx, "DELETE FROM $.link_external_ids WHERE pending_since <> 0 AND ", some)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ExpireClaims removes the claims that have been pending since before t.
func ExpireClaims(ctx context.Context, shard store.DB, t time.Time) error {
	_, err := shard.Exec(ctx, "DELETE FROM $.link_external_ids WHERE pending_since BETWEEN 1 AND ?", t.UnixNano())
	return err
}

// changeClaims ends a statement with the keys of some claims, and counts the rows changed.
func changeClaims(ctx context.Context, tx store.DB, statement string, claims []IDClaim) (changed int64, err error) {
	const mostTerms = 250 // SQLite limits the depth of an expression
	for some := range slices.Chunk(claims, mostTerms) {
		var w where
		for _, c := range some {
			w.add("(group_id = ? AND link_id = ? AND digest = ?)", c.groupID, c.linkID, []byte(c.digest))
		}
		n, err := tx.Exec(ctx, statement+w.either(), w.args...)
		if err != nil {
			return 0, err
		}
		changed += n
	}
	return changed, nil
}

func confirmClaims(ctx context.Context, tx store.DB, claims []IDClaim) error {
	confirmed, err := changeClaims(ctx, tx, "UPDATE $.link_external_ids SET pending_since = 0 WHERE pending_since <> 0 AND ", claims)
	if err == nil && int(confirmed) != len(claims) {
		return ErrClaimLost
	}
	return err
}

// moveClaims frees the external ids that changes take away, and confirms those that they give.
func moveClaims(ctx context.Context, tx store.DB, changes []Change) error {
	var freed, given []IDClaim
	for i := range changes {
		before, after := &changes[i].Before, &changes[i].After
		if before.ExternalID == after.ExternalID {
			continue
		}
		if before.ExternalID != "" {
			freed = append(freed, ClaimOf(tx.Index, before))
		}
		if after.ExternalID != "" {
			given = append(given, ClaimOf(tx.Index, after))
		}
	}
	if _, err := changeClaims(ctx, tx, "DELETE FROM $.link_external_ids WHERE ", freed); err != nil {
		return err
	}
	return confirmClaims(ctx, tx, given)
}

// WithExternalID returns the link of a scope that has an external id, if it passes the
// filter. It reads the primaries, so that a link is found as soon as it is made.
func WithExternalID(ctx context.Context, s *store.Store, scope Scope, filter Filter, id string) ([]link.Link, error) {
	parts, err := store.Gather(ctx, scope.Shards, func(ctx context.Context, shard store.DB) ([]link.Link, error) {
		shard = s.Shard(shard.Index)
		var w where
		w.add("x.digest = ? AND x.pending_since = 0", []byte(idDigest(scope.WorkspaceID, id)))
		scope.restrict(&w, "l")
		w.filter(shard, filter, true)
		return queryLinks(ctx, shard, true, selectCounted+" FROM $.link_external_ids x"+shard.UseIndex("link_external_ids_by_digest")+joinLinks(shard, "x")+w.String(), w.args...)
	})
	return filter.confirm(slices.Concat(parts...)), err
}
