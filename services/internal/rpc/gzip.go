package rpc

import (
	"fmt"
	"io"

	"github.com/cloudwego/kitex/pkg/remote/codec/protobuf/encoding"
	"github.com/cloudwego/kitex/pkg/remote/codec/protobuf/encoding/gzip"
)

// Ordinary gRPC clients offer gzip, and Kitex fails their calls unless it has it.
// It unpacks a message whole before anyone is authenticated, hence the bound.
func init() { encoding.RegisterCompressor(boundedGzip{encoding.GetCompressor(gzip.Name)}) }

type boundedGzip struct{ encoding.Compressor }

func (b boundedGzip) Decompress(packed io.Reader) (io.Reader, error) {
	plain, err := b.Compressor.Decompress(packed)
	return &boundedReader{Reader: plain}, err
}

type boundedReader struct {
	io.Reader
	read int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.read += n; r.read > maxMessageBytes {
		return 0, fmt.Errorf("the message unpacks to more than the limit of %d bytes", maxMessageBytes)
	}
	return n, err
}
