//go:build !linux

package httpserver

import (
	"io"
	"net"
)

func direct(c net.Conn) io.ReadWriter { return c }
