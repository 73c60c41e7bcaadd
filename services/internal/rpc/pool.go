package rpc

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	resolveInterval = 5 * time.Second
	// shunFor is how long an address that failed is tried only as a last resort.
	shunFor = 3 * time.Second
)

// pool takes turns among the creators. Kitex's own balancer has no health
// checks, and never looks a name up again.
type pool struct {
	names []string // host:port, as given

	mu        sync.Mutex // guards the rest
	addresses []string
	resolved  time.Time
	turn      int
	shunned   map[string]time.Time
}

func (p *pool) pick(ctx context.Context) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.resolved) > resolveInterval || len(p.addresses) == 0 {
		if err := p.resolve(ctx); len(p.addresses) == 0 {
			return "", err
		}
	}
	var best string
	for range p.addresses {
		p.turn++
		address := p.addresses[p.turn%len(p.addresses)]
		if time.Now().After(p.shunned[address]) {
			return address, nil
		}
		if best == "" || p.shunned[address].Before(p.shunned[best]) {
			best = address
		}
	}
	return best, nil
}

// resolve keeps the old addresses if it finds none.
func (p *pool) resolve(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var found []string
	shunned := map[string]time.Time{}
	for _, name := range p.names {
		host, port, _ := net.SplitHostPort(name)
		hosts, failure := net.DefaultResolver.LookupHost(ctx, host)
		err = errors.Join(err, failure)
		for _, host := range hosts {
			address := net.JoinHostPort(host, port)
			found, shunned[address] = append(found, address), p.shunned[address]
		}
	}
	if p.resolved = time.Now(); len(found) > 0 {
		p.addresses, p.shunned = found, shunned
	}
	return err
}

func (p *pool) shun(address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shunned[address] = time.Now().Add(shunFor)
}
