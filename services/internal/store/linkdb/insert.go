package linkdb

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// New is a link to be inserted, with the keys that must commit with it.
type New struct {
	Link      *link.Link
	Keys      []Token
	Recipient link.Recipient
}

// Token finds a link again within its group. It is binary.
type Token string

// ReuseToken returns the token for the 16-byte digest of a link's settings.
func ReuseToken(digest []byte) Token { return "u" + Token(digest) }

// RetryToken returns the token for one link of a request.
func RetryToken(retryKey []byte, index int) Token {
	return "r" + Token(retryKey) + Token([]byte{byte(index >> 16), byte(index >> 8), byte(index)})
}

// Insert stores links whose routes and external ids have been claimed. If a link's code or one
// of its tokens is taken, the error satisfies store.IsDuplicate, and tx must be
// rolled back.
func Insert(ctx context.Context, tx store.DB, links []New) error {
	var (
		rows                = make([]any, 0, 22*len(links))
		counts              = make([]any, 0, 10*len(links))
		tags, keys, blocked []any
		claims              []IDClaim
	)
	for _, n := range links {
		l := n.Link
		rows = appendRow(rows, l)
		counts = append(counts, l.GroupID, l.ID, l.WorkspaceID, l.Clicks, l.BotClicks, l.Clicks, l.BotClicks,
			n.Recipient.JobID, n.Recipient.Position, int64(n.Recipient.Link))
		tags = appendTags(tags, l, l.Tags)
		if l.Blocked {
			blocked = append(blocked, l.GroupID, l.ID, l.UpdatedAt, 0)
		}
		if l.ExternalID != "" {
			claims = append(claims, ClaimOf(tx.Index, l))
		}
		for _, key := range n.Keys {
			keys = append(keys, l.GroupID, []byte(key), l.ID)
		}
	}
	if err := confirmClaims(ctx, tx, claims); err != nil {
		return err
	}
	for _, table := range []struct {
		name, columns string
		values        []any
	}{
		{"link_keys", "group_id, link_key, link_id", keys},
		{"links", linkColumns, rows},
		{"link_counts", "group_id, link_id, workspace_id, clicks, bot_clicks, imported_clicks, imported_bot_clicks, job_id, job_row, job_link", counts},
		{"link_tags", tagColumns, tags},
		{"blocked_links", blockedColumns, blocked},
	} {
		if _, err := tx.Insert(ctx, table.name, table.columns, table.values, ""); err != nil {
			return err
		}
	}
	reportCreated(tx, links)
	return nil
}

// Recall returns the link of each token that a group has.
func Recall(ctx context.Context, shard store.DB, groupID int64, tokens []Token) (map[Token]link.Link, error) {
	owners := map[int64][]Token{}
	var ids []int64
	for some := range slices.Chunk(tokens, maxListed) {
		list, args := store.In(some)
		for i, token := range some {
			args[i] = []byte(token)
		}
		err := shard.Each(ctx, func(rows *sqlx.Rows) error {
			var token []byte
			var id int64
			err := rows.Scan(&token, &id)
			owners[id], ids = append(owners[id], Token(token)), append(ids, id)
			return err
		}, "SELECT link_key, link_id FROM $.link_keys WHERE link_key IN "+list+" AND group_id = ?", append(args, groupID)...)
		if err != nil {
			return nil, err
		}
	}
	links, err := ByID(ctx, shard, groupID, ids)
	found := make(map[Token]link.Link, len(links))
	for _, l := range links {
		for _, token := range owners[l.ID] {
			found[token] = l
		}
	}
	return found, err
}

// Release frees a token, if it still belongs to l.
func Release(ctx context.Context, shard store.DB, token Token, l *link.Link) error {
	_, err := shard.Exec(ctx, "DELETE FROM $.link_keys WHERE group_id = ? AND link_key = ? AND link_id = ?", l.GroupID, []byte(token), l.ID)
	return err
}

// ExpireRetryTokens deletes the retry tokens of requests made before t.
func ExpireRetryTokens(ctx context.Context, shard store.DB, t time.Time) error {
	limit := append([]byte("r"), link.RetryKeyPrefix(t)...)
	// A group's oldest retry token is its first key, so one pass over the first
	// keys finds the few groups that have any to delete.
	var groups []int64
	err := shard.Select(ctx, &groups, "SELECT group_id FROM $.link_keys GROUP BY group_id HAVING MIN(link_key) < ?", limit)
	if err != nil {
		return err
	}
	for _, group := range groups {
		if err := deleteTokens(ctx, shard, group, limit); err != nil {
			return err
		}
	}
	return nil
}

// deleteTokens deletes a group's tokens below limit, in slices so that writers
// never wait long.
func deleteTokens(ctx context.Context, shard store.DB, groupID int64, limit []byte) error {
	for {
		var tokens [][]byte
		err := shard.Select(ctx, &tokens, "SELECT link_key FROM $.link_keys WHERE group_id = ? AND link_key < ? ORDER BY link_key LIMIT 2000", groupID, limit)
		if err != nil || len(tokens) == 0 {
			return err
		}
		if _, err := shard.Exec(ctx, "DELETE FROM $.link_keys WHERE group_id = ? AND link_key <= ?", groupID, tokens[len(tokens)-1]); err != nil {
			return err
		}
	}
}
