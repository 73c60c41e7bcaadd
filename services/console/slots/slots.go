// Package slots bounds how much long-running work of one kind a console has at
// a time, and keeps one workspace from taking it all.
package slots

import (
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

const retryAfter = 5 * time.Second

// Pool gives a workspace a slot only while it holds fewer than are free. So one
// workspace gets at most half of them, the next half of the rest, and the last
// slot goes to a workspace that has none. A fixed share would have to be small
// to do that, and would starve an installation that has one workspace.
type Pool struct {
	what string
	size int

	mu   sync.Mutex // guards the fields below
	free int
	held map[int64]int // by workspace, without zeros
}

// New returns a Pool. what names its work in the plural, as in "uploads".
func New(what string, size int) *Pool {
	return &Pool{what: what, size: size, free: size, held: map[int64]int{}}
}

// Take never waits. Its error is Unavailable if every slot is taken, and
// RateLimited if the workspace has its share. Calling release again does nothing.
func (p *Pool) Take(workspaceID int64) (release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var refusal *problem.Error
	switch held := p.held[workspaceID]; {
	case p.free == 0:
		refusal = problem.New(problem.Unavailable, "busy", "the server is at its limit of {limit} {what} at a time; try again shortly", p.size, p.what)
	case held >= p.free:
		refusal = problem.New(problem.RateLimited, "workspace_busy", "this workspace has its share of {what}, {limit} at a time; try again shortly", p.what, held)
	default:
		p.free--
		p.held[workspaceID]++
		return sync.OnceFunc(func() { p.give(workspaceID) }), nil
	}
	refusal.RetryAfter = retryAfter
	return nil, refusal
}

func (p *Pool) give(workspaceID int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free++
	if p.held[workspaceID]--; p.held[workspaceID] == 0 {
		delete(p.held, workspaceID)
	}
}
