package rpc

// Kitex reads a message whole, and more than once, before a handler sees it. So
// both of its transports are made to ask the call's admission first.

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"github.com/cloudwego/kitex/pkg/endpoint"
	"github.com/cloudwego/kitex/pkg/remote"
	_ "github.com/cloudwego/kitex/pkg/remote/codec/protobuf/encoding/gzip" // ordinary gRPC clients offer it for answers
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2"
	"github.com/cloudwego/kitex/pkg/rpcinfo"
	"github.com/cloudwego/kitex/pkg/serviceinfo"
	"github.com/cloudwego/kitex/pkg/streaming"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/services/internal/platform/inflight"
)

// arrivalTimeout is how long a message may hold its memory before it is all there.
const arrivalTimeout = time.Minute

type connKey struct{}

// connections is a remote.InboundHandler that lets the codec reach its connection.
type connections struct{}

func (connections) OnActive(ctx context.Context, conn net.Conn) (context.Context, error) {
	return context.WithValue(ctx, connKey{}, conn), nil
}

func (connections) OnInactive(ctx context.Context, _ net.Conn) context.Context { return ctx }

func (connections) OnRead(ctx context.Context, _ net.Conn) (context.Context, error) { return ctx, nil }

func (connections) OnMessage(ctx context.Context, _, _ remote.Message) (context.Context, error) {
	return ctx, nil
}

// admittingCodec is for Kitex's own protocol.
type admittingCodec struct{ remote.Codec }

func (c admittingCodec) Decode(ctx context.Context, message remote.Message, in remote.ByteBuffer) error {
	stages := c.Codec.(remote.MetaDecoder)
	if err := stages.DecodeMeta(ctx, message, in); err != nil {
		return err
	}
	if message.RPCInfo().Config().PayloadCodec() != serviceinfo.Protobuf {
		return errors.New("the message is not in protobuf") // and so may declare no length
	}
	if message.PayloadLen() <= inflight.Small {
		return stages.DecodePayload(ctx, message, in)
	}
	// Unlike in, the connection frees its buffers as they are read.
	payload, err := readPayload(ctx, ctx.Value(connKey{}).(net.Conn), message.PayloadLen())
	if err != nil {
		return err
	}
	message.SetPayloadLen(len(payload))
	return stages.DecodePayload(ctx, message, remote.NewReaderBuffer(payload))
}

// readPayload leaves out the message if that is refused. It comes after a version,
// the method with its length, and a sequence number.
func readPayload(ctx context.Context, conn net.Conn, length int) ([]byte, error) {
	start := make([]byte, 256)
	if _, err := io.ReadFull(conn, start); err != nil {
		return nil, err
	}
	name := binary.BigEndian.Uint32(start[4:])
	if name > uint32(len(start)-12) {
		return nil, errors.New("the name of the method is too long")
	}
	a, head := admissionOf(ctx), start[:12+name]
	if !a.declare(string(start[8:8+name]), length-len(head)) {
		_, err := io.CopyN(io.Discard, conn, int64(length-len(start)))
		return head, err
	}
	payload := append(make([]byte, 0, length), start...)[:length]
	if err := receive(conn, payload[len(start):]); err != nil {
		return nil, err
	}
	if !a.await(ctx, payload[len(head):]) {
		return head, nil
	}
	return payload, nil
}

func receive(conn net.Conn, into []byte) error {
	if len(into) > inflight.Small {
		defer time.AfterFunc(arrivalTimeout, func() { _ = conn.Close() }).Stop()
	}
	_, err := io.ReadFull(conn, into)
	return err
}

// admitGRPC is a middleware that reads gRPC messages in Kitex's place.
func admitGRPC(next endpoint.Endpoint) endpoint.Endpoint {
	return func(ctx context.Context, request, response any) error {
		if args, ok := request.(*streaming.Args); ok && args.Stream != nil {
			args.Stream = admittingStream{args.Stream}
		}
		return next(ctx, request, response)
	}
}

type admittingStream struct {
	streaming.Stream // the generated handlers read from it
}

func (s admittingStream) RecvMsg(into any) error {
	conn, err := nphttp2.GetServerConn(s.Stream) //nolint:staticcheck // nothing else gives the declared length
	if err != nil {
		return err
	}
	var head [5]byte // whether it is compressed, and its length
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return err
	}
	ctx := s.Context()
	a, length := admissionOf(ctx), int(binary.BigEndian.Uint32(head[1:]))
	if !a.declare(rpcinfo.GetRPCInfo(ctx).To().Method(), length) {
		return nil
	}
	message := make([]byte, length)
	if err := receive(conn, message); err != nil {
		return err
	}
	if head[0] == 1 {
		if message, err = a.unpack(message); err != nil || a.refusal != nil {
			return err
		}
	}
	if !a.await(ctx, message) {
		return nil
	}
	return proto.Unmarshal(message, into.(proto.Message))
}

// unpack goes through the message twice, to admit it by its length before it
// takes the memory. It returns nil if the message is refused.
func (a *admission) unpack(packed []byte) ([]byte, error) {
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	length, err := io.Copy(io.Discard, io.LimitReader(plain, int64(a.limit())+1))
	if err != nil {
		return nil, err
	}
	if !a.grow(int(length)) {
		return nil, nil
	}
	if err := plain.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err = io.ReadFull(plain, message)
	return message, err
}
