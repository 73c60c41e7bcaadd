package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// Ports come from above those of scripts/cluster and below the ephemeral range, where an
// outgoing connection could take the port of a process that is being restarted.
const firstPort, portCount = 20000, 12000

// FreeAddr returns a loopback address that nothing listens on, and that no other test will be
// given. Holding the UDP port of the same number is what reserves it across test binaries.
func FreeAddr(t testing.TB) string {
	t.Helper()
	for range 1000 {
		addr := fmt.Sprintf("127.0.0.1:%d", firstPort+rand.IntN(portCount))
		reservation, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		atEnd(func() { reservation.Close() })
		if listener, err := net.Listen("tcp", addr); err == nil {
			listener.Close()
			return addr
		}
	}
	t.Fatal("no free loopback port")
	return ""
}
