//go:build !386

package httpserver

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socketListener accepts connections at less cost than package net, for phones
// that each open one for a single request. It asks nothing of a new socket, and
// gives it to Go's poller only if it has to wait. Calls that cannot block do not
// tell the scheduler, which would otherwise wake its monitor thread for each.
type socketListener struct {
	net.Listener
	file *os.File
	raw  syscall.RawConn
}

// cheapAccepts takes over a TCP listener, and returns any other as it is.
func cheapAccepts(l net.Listener) net.Listener {
	tcp, ok := l.(*net.TCPListener)
	if !ok {
		return l
	}
	file, err := tcp.File()
	if err != nil {
		return l
	}
	raw, _ := file.SyscallConn() // fails only for a nil file
	// Accepted sockets inherit the first. The second has the kernel hold a connection until its
	// request has come, or for a second, which saves a wake-up. Without them it is only slower.
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT, 1)
	})
	return &socketListener{l, file, raw}
}

func (l *socketListener) Accept() (net.Conn, error) {
	s := new(socket)
	var errno syscall.Errno
	closed := l.raw.Read(func(fd uintptr) bool {
		size := uint32(unix.SizeofSockaddrInet6)
		s.fd, _, errno = unix.RawSyscall6(unix.SYS_ACCEPT4, fd, uintptr(unsafe.Pointer(&s.peer)), uintptr(unsafe.Pointer(&size)), unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0, 0)
		return errno != unix.EAGAIN
	})
	switch {
	case closed != nil:
		return nil, net.ErrClosed
	case errno != 0:
		return nil, os.NewSyscallError("accept4", errno)
	}
	return s, nil
}

func (l *socketListener) Close() error { return cmp.Or(l.Listener.Close(), l.file.Close()) }

// socket is a net.Conn that is a bare descriptor until it first has to wait.
type socket struct {
	peer address

	polled atomic.Pointer[os.File] // owns the descriptor, once it is set
	mu     sync.Mutex              // guards the rest, so that no call meets a descriptor that was reused
	fd     uintptr
	closed bool
}

// try reads or writes without waiting. It reports false where that is for the poller.
func (s *socket) try(call uintptr, p []byte) (int, bool) {
	if s.polled.Load() != nil {
		return 0, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.polled.Load() != nil {
		return 0, false
	}
	n, _, errno := unix.RawSyscall(call, s.fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return 0, false
	}
	return int(n), true
}

// file returns nil once a socket that never waited is closed. Its methods then fail.
func (s *socket) file() *os.File {
	if f := s.polled.Load(); f != nil {
		return f
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.polled.Load() == nil && !s.closed {
		s.polled.Store(os.NewFile(s.fd, "tcp"))
	}
	return s.polled.Load()
}

func (s *socket) Read(p []byte) (int, error) {
	n, done := s.try(unix.SYS_READ, p)
	switch {
	case done && n == 0 && len(p) > 0:
		return 0, io.EOF
	case done:
		return n, nil
	}
	n, err := s.file().Read(p)
	return n, netError("read", err)
}

func (s *socket) Write(p []byte) (int, error) {
	n, _ := s.try(unix.SYS_WRITE, p)
	if n == len(p) {
		return n, nil
	}
	more, err := s.file().Write(p[n:])
	return n + more, netError("write", err)
}

// netError words a file's error as package net would, since Hertz and TLS go by that.
func netError(op string, err error) error {
	cause := errors.Unwrap(err)
	switch {
	case errors.Is(err, os.ErrClosed) || errors.Is(err, os.ErrInvalid):
		cause = net.ErrClosed
	case cause == nil:
		return err
	}
	return &net.OpError{Op: op, Net: "tcp", Err: cause}
}

func (s *socket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	s.closed = true
	if f := s.polled.Load(); f != nil {
		return f.Close()
	}
	_, _, _ = unix.RawSyscall(unix.SYS_CLOSE, s.fd, 0, 0) // the descriptor is freed whatever it answers
	return nil
}

// LocalAddr is seldom needed, so it asks only now. That of a closed socket is empty.
func (s *socket) LocalAddr() net.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	var local address
	if size := uint32(unix.SizeofSockaddrInet6); !s.closed {
		_, _, _ = unix.RawSyscall(unix.SYS_GETSOCKNAME, s.fd, uintptr(unsafe.Pointer(&local)), uintptr(unsafe.Pointer(&size)))
	}
	return local.tcp()
}

func (s *socket) RemoteAddr() net.Addr { return s.peer.tcp() }

func (s *socket) SetDeadline(t time.Time) error      { return s.file().SetDeadline(t) }
func (s *socket) SetReadDeadline(t time.Time) error  { return s.file().SetReadDeadline(t) }
func (s *socket) SetWriteDeadline(t time.Time) error { return s.file().SetWriteDeadline(t) }

// address is either family's, as the kernel writes it.
type address unix.RawSockaddrInet6

func (a *address) tcp() *net.TCPAddr {
	ip, port := netip.AddrFrom16(a.Addr), (*[2]byte)(unsafe.Pointer(&a.Port))
	if a.Family == unix.AF_INET {
		ip = netip.AddrFrom4((*unix.RawSockaddrInet4)(unsafe.Pointer(a)).Addr)
	}
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, binary.BigEndian.Uint16(port[:])))
}
