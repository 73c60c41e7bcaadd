//go:build !linux

package web

import (
	"io"
	"net"
)

func direct(c net.Conn) io.ReadWriter { return c }
