//go:build !linux || 386

package httpserver

import "net"

func cheapAccepts(l net.Listener) net.Listener { return l }
