// Package eventdb stores each shard's outbox, from which the event feed is read,
// and the webhooks that read it.
//
// The outbox only points to rows of other tables. So nothing is written twice, and
// what an erasure removes from those is gone from the feed too.
package eventdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/golang/snappy"

	"github.com/hopline/hopline/services/internal/store"
)

// Type is what happened. The numbers are stored.
type Type int

// The types, and what an Item of each holds.
const (
	// LinkClicked has the Seq and At of a log row, its bot reason as Note, and its
	// signals as Flags.
	LinkClicked Type = iota + 1
	// ClickReclassified is as LinkClicked, with the earlier bot reason as Was.
	ClickReclassified
	// LinkCreated and the next three have the link's id, its version as At, and its
	// Life as Flags.
	LinkCreated
	LinkUpdated
	LinkDeleted
	LinkRestored
	// ConversionCreated has the link's id, the conversion's as Note, its amount as
	// Flags and its currency as Was.
	ConversionCreated
	// CampaignFinished has the job's id, and its state as Note.
	CampaignFinished
	// GroupDeleted has the group's id.
	GroupDeleted
	// ConversionDeleted is as ConversionCreated.
	ConversionDeleted
)

// Item is one event. It finds a row, and keeps what may later change in that. It
// must hold nothing about a person.
type Item struct {
	ID, At, Flags int64
	Note, Was     string
}

// Entry is events of one type in one group.
type Entry struct {
	Type                 Type
	WorkspaceID, GroupID int64
	Items                []Item
}

// maxItems bounds what a reader decodes to get one event of a row.
const maxItems = 2000

// Append has events commit with tx, which must be a transaction on the group's
// shard. It may come anywhere in that.
func Append(tx store.DB, e Entry) {
	for items := range slices.Chunk(e.Items, maxItems) {
		tx.AddToOutbox(store.OutboxRow{WorkspaceID: e.WorkspaceID, GroupID: e.GroupID, Type: int(e.Type), Size: len(items), Items: encode(items)})
	}
}

// encode writes numbers as differences, so that the items of a commit repeat and
// compress to almost nothing.
func encode(items []Item) []byte {
	data := make([]byte, 0, 8*len(items))
	var last Item
	for _, it := range items {
		for _, n := range []int64{it.ID - last.ID, it.At - last.At, it.Flags, int64(len(it.Note)), int64(len(it.Was))} {
			data = binary.AppendVarint(data, n)
		}
		data, last = append(append(data, it.Note...), it.Was...), it
	}
	return snappy.Encode(nil, data)
}

var errDamaged = errors.New("a row of event_log is damaged")

func decode(stored []byte) (items []Item, err error) {
	data, err := snappy.Decode(nil, stored)
	if err != nil {
		return nil, errDamaged
	}
	var last Item
	for rest := bytes.NewBuffer(data); rest.Len() > 0; items = append(items, last) {
		var n [5]int64
		for i := range n {
			if n[i], err = binary.ReadVarint(rest); err != nil {
				return nil, errDamaged
			}
		}
		if left := int64(rest.Len()); min(n[3], n[4]) < 0 || n[3] > left || n[4] > left-n[3] {
			return nil, errDamaged
		}
		last = Item{ID: last.ID + n[0], At: last.At + n[1], Flags: n[2], Note: string(rest.Next(int(n[3]))), Was: string(rest.Next(int(n[4])))}
	}
	return items, nil
}
