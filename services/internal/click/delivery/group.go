package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	// sessionTimeout is how long the partitions of a killed consumer lie idle.
	// Brokers accept nothing shorter by default.
	sessionTimeout    = 6 * time.Second
	heartbeatInterval = time.Second
	rebalanceTimeout  = 15 * time.Second
	leaveTimeout      = 2 * time.Second

	protocolType = "consumer"
	protocolName = "roundrobin"
)

// errRebalance ends a generation that the next should follow at once.
var errRebalance = errors.New("the group is rebalancing")

// member is a consumer's place in its group. kafka-go's ConsumerGroup is not used:
// it has a broker create a missing topic, with the broker's defaults, and it never
// gets past a first broker that accepts and stays silent.
type member struct {
	cluster    *cluster
	group      string
	id         string // empty until the coordinator has given one
	generation int
}

// join returns the member's share of a topic with so many partitions.
func (m *member) join(ctx context.Context, partitions int) ([]int, error) {
	// The coordinator answers only once every member has come.
	patient := *m.cluster.client
	patient.Timeout += rebalanceTimeout
	joined, err := patient.JoinGroup(ctx, &kafka.JoinGroupRequest{
		GroupID: m.group, MemberID: m.id, SessionTimeout: sessionTimeout, RebalanceTimeout: rebalanceTimeout, ProtocolType: protocolType,
		Protocols: []kafka.GroupProtocol{{Name: protocolName, Metadata: kafka.GroupProtocolSubscription{Topics: []string{m.cluster.Topic}}}},
	})
	switch {
	case err != nil:
		return nil, err
	case errors.Is(joined.Error, kafka.MemberIDRequired):
		m.id = joined.MemberID
		return nil, errRebalance
	case errors.Is(joined.Error, kafka.UnknownMemberId):
		m.id = ""
		return nil, errRebalance
	case joined.Error != nil:
		return nil, joined.Error
	}
	m.id, m.generation = joined.MemberID, joined.GenerationID
	synced, err := patient.SyncGroup(ctx, &kafka.SyncGroupRequest{
		GroupID: m.group, MemberID: m.id, GenerationID: m.generation, ProtocolType: protocolType, ProtocolName: protocolName,
		Assignments: m.deal(joined.Members, partitions),
	})
	if err != nil {
		return nil, err
	}
	return synced.Assignment.AssignedPartitions[m.cluster.Topic], synced.Error
}

// deal shares out the partitions. Only the leader is told of any members.
func (m *member) deal(members []kafka.JoinGroupResponseMember, partitions int) (shares []kafka.SyncGroupRequestAssignment) {
	slices.SortFunc(members, func(a, b kafka.JoinGroupResponseMember) int { return strings.Compare(a.ID, b.ID) })
	for i, other := range members {
		var share []int
		for partition := i; partition < partitions; partition += len(members) {
			share = append(share, partition)
		}
		shares = append(shares, kafka.SyncGroupRequestAssignment{
			MemberID: other.ID, Assignment: kafka.GroupProtocolAssignment{AssignedPartitions: map[string][]int{m.cluster.Topic: share}},
		})
	}
	return shares
}

func endsGeneration(err error) bool {
	return errors.Is(err, kafka.RebalanceInProgress) || errors.Is(err, kafka.IllegalGeneration) || errors.Is(err, kafka.UnknownMemberId)
}

// leave spares the others the wait for this member's session to run out.
func (m *member) leave(ctx context.Context) {
	if m.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	_, _ = m.cluster.client.LeaveGroup(ctx, &kafka.LeaveGroupRequest{GroupID: m.group, Members: []kafka.LeaveGroupRequestMember{{ID: m.id}}})
}

// committed returns the group's offsets, with kafka.FirstOffset where it has none.
func (m *member) committed(ctx context.Context, partitions []int) (map[int]int64, error) {
	offsets := map[int]int64{}
	if len(partitions) == 0 {
		return offsets, nil
	}
	reply, err := m.cluster.client.OffsetFetch(ctx, &kafka.OffsetFetchRequest{GroupID: m.group, Topics: map[string][]int{m.cluster.Topic: partitions}})
	if err != nil {
		return nil, err
	}
	for _, p := range reply.Topics[m.cluster.Topic] {
		if p.Error != nil {
			return nil, p.Error
		}
		if offsets[p.Partition] = p.CommittedOffset; p.CommittedOffset < 0 {
			offsets[p.Partition] = kafka.FirstOffset
		}
	}
	if reply.Error == nil && len(offsets) != len(partitions) {
		return nil, fmt.Errorf("got the offsets of %d of %d partitions", len(offsets), len(partitions))
	}
	return offsets, reply.Error
}

func (m *member) commit(ctx context.Context, offsets []kafka.OffsetCommit) error {
	reply, err := m.cluster.client.OffsetCommit(ctx, &kafka.OffsetCommitRequest{
		GroupID: m.group, MemberID: m.id, GenerationID: m.generation, Topics: map[string][]kafka.OffsetCommit{m.cluster.Topic: offsets},
	})
	if err != nil {
		return err
	}
	for _, p := range reply.Topics[m.cluster.Topic] {
		if p.Error != nil {
			return p.Error
		}
	}
	return nil
}
