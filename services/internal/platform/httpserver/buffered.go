package httpserver

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/cloudwego/gopkg/bufiox"
	"github.com/cloudwego/hertz/pkg/network"
)

// buffered is a conn as Hertz reads and writes it, through pooled buffers.
type buffered struct {
	*conn
	// stream is conn, or TLS over it.
	stream net.Conn
	in     *bufiox.DefaultReader
	out    []byte
}

var _ network.Conn = (*buffered)(nil)

// maxCopied is the most output that is gathered for one write, apart from headers.
const maxCopied = 16 << 10

var spareBuffers = sync.Pool{New: func() any { return new(buffered) }}

func newBuffered(c *conn, stream net.Conn) *buffered {
	b, _ := spareBuffers.Get().(*buffered)
	b.conn, b.stream, b.in = c, stream, bufiox.NewDefaultReader(stream)
	return b
}

// free gives the buffers back. Nothing may use b afterwards.
func (b *buffered) free() {
	_ = b.in.Skip(b.Len()) // what is buffered can always be skipped and released
	_ = b.Release()
	*b = buffered{out: b.out[:0]}
	spareBuffers.Put(b)
}

func (b *buffered) Close() error               { return b.stream.Close() }
func (b *buffered) Len() int                   { return b.in.Buffered() }
func (b *buffered) Peek(n int) ([]byte, error) { return b.in.Peek(n) }
func (b *buffered) Release() error             { return b.in.Release(nil) }
func (b *buffered) Read(p []byte) (int, error) { return b.in.Read(p) }

// Skip takes only what is buffered. Reading through a chunk that no handler
// wanted would make the reader size its next buffer by that chunk.
func (b *buffered) Skip(n int) error {
	if n > b.Len() {
		return io.ErrShortBuffer
	}
	return b.in.Skip(n)
}

func (b *buffered) ReadByte() (byte, error) {
	p, err := b.in.Next(1)
	if err != nil {
		return 0, err
	}
	return p[0], nil
}

func (b *buffered) ReadBinary(n int) ([]byte, error) {
	p := make([]byte, n)
	_, err := b.in.ReadBinary(p)
	return p, err
}

// Malloc returns room for n bytes of output, to be filled before the next write.
func (b *buffered) Malloc(n int) ([]byte, error) {
	b.out = slices.Grow(b.out, n)[:len(b.out)+n]
	return b.out[len(b.out)-n:], nil
}

func (b *buffered) WriteBinary(p []byte) (int, error) {
	if len(b.out)+len(p) > maxCopied {
		return b.Write(p)
	}
	b.out = append(b.out, p...)
	return len(p), nil
}

func (b *buffered) Write(p []byte) (int, error) {
	if err := b.Flush(); err != nil {
		return 0, err
	}
	return b.stream.Write(p)
}

func (b *buffered) Flush() error {
	_, err := b.stream.Write(b.out)
	if b.out = b.out[:0]; cap(b.out) > 2*maxCopied {
		b.out = nil
	}
	return err
}

// SetReadTimeout is how Hertz says that it awaits the next request, with a
// timeout, or has seen the start of one, with none.
func (b *buffered) SetReadTimeout(timeout time.Duration) error {
	if timeout > 0 {
		b.awaitRequest()
	} else {
		b.enter(receiving)
	}
	return nil
}

// SetWriteTimeout does nothing: the listener's sweep ends a write that stalls.
func (b *buffered) SetWriteTimeout(time.Duration) error { return nil }

// HandleSpecificError keeps clients that went away out of the log.
func (b *buffered) HandleSpecificError(err error, _ string) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}
