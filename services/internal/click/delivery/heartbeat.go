package delivery

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// These replace kafka-go's own, whose request goes to any broker and not to the
// group's coordinator, and whose response has its fields in the wrong order, so
// that no error is ever seen.
type (
	heartbeatRequest struct {
		GroupID      string `kafka:"min=v0,max=v2"`
		GenerationID int32  `kafka:"min=v0,max=v2"`
		MemberID     string `kafka:"min=v0,max=v2"`
	}
	heartbeatResponse struct {
		ThrottleTimeMs int32 `kafka:"min=v1,max=v2"`
		ErrorCode      int16 `kafka:"min=v0,max=v2"`
	}
)

func init() { protocol.Register(&heartbeatRequest{}, &heartbeatResponse{}) }

// ApiKey implements protocol.Message.
func (*heartbeatRequest) ApiKey() protocol.ApiKey { return protocol.Heartbeat }

// ApiKey implements protocol.Message.
func (*heartbeatResponse) ApiKey() protocol.ApiKey { return protocol.Heartbeat }

// Group implements protocol.GroupMessage.
func (r *heartbeatRequest) Group() string { return r.GroupID }

// heartbeat returns errRebalance if the generation is over.
func (m *member) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, min(m.cluster.client.Timeout, sessionTimeout))
	defer cancel()
	reply, err := m.cluster.transport.RoundTrip(ctx, m.cluster.client.Addr, &heartbeatRequest{m.group, int32(m.generation), m.id})
	response, ok := reply.(*heartbeatResponse)
	switch {
	case !ok || response.ErrorCode == 0:
		return err
	case endsGeneration(kafka.Error(response.ErrorCode)):
		return errRebalance
	}
	return kafka.Error(response.ErrorCode)
}
