package httpserver

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket reads and writes with recvfrom and sendto. Unlike read and write they
// skip the kernel's file layer, and since they never block, the scheduler need
// not hear of them. A redirect is little more than one of each.
type socket struct {
	raw     syscall.RawConn
	in, out transfer
}

// transfer is the call in progress in one direction.
type transfer struct {
	trap, flags uintptr
	try         func(fd uintptr) (done bool) // call, bound once so that using it allocates nothing

	buffer []byte
	n      int
	errno  syscall.Errno
}

// direct returns the quickest way to read and write c. Its deadlines still hold.
func direct(c net.Conn) io.ReadWriter {
	tcp, ok := c.(*net.TCPConn)
	if !ok {
		return c
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return c
	}
	s := &socket{raw: raw, in: transfer{trap: unix.SYS_RECVFROM}, out: transfer{trap: unix.SYS_SENDTO, flags: unix.MSG_NOSIGNAL}}
	s.in.try, s.out.try = s.in.call, s.out.call
	return s
}

func (t *transfer) call(fd uintptr) bool {
	for t.errno = unix.EINTR; t.errno == unix.EINTR; {
		var n uintptr
		n, _, t.errno = syscall.RawSyscall6(t.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.buffer))), uintptr(len(t.buffer)), t.flags, 0, 0)
		t.n = int(n)
	}
	return t.errno != unix.EAGAIN
}

// outcome takes the error of waiting for the socket.
func (t *transfer) outcome(name string, err error) (int, error) {
	if t.buffer = nil; err != nil {
		return 0, err
	}
	if t.errno != 0 {
		return 0, &net.OpError{Op: name, Net: "tcp", Err: os.NewSyscallError(name, t.errno)}
	}
	return t.n, nil
}

func (s *socket) Read(p []byte) (int, error) {
	s.in.buffer = p
	n, err := s.in.outcome("read", s.raw.Read(s.in.try))
	if n == 0 && err == nil && len(p) > 0 {
		err = io.EOF
	}
	return n, err
}

func (s *socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		s.out.buffer = p[written:]
		n, err = s.out.outcome("write", s.raw.Write(s.out.try))
		written += n
	}
	return written, err
}
