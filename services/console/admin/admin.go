// Package admin is the console's service for administrators: accounts,
// workspaces that have no owner, bans, and blocked hosts and links. Every method
// that takes an account.Actor refuses one who is no administrator.
package admin

import (
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/store"
)

// Config sets up a Service.
type Config struct {
	Store *store.Store
	Guard *auth.Guard
}

// Service is safe for concurrent use.
type Service struct{ cfg Config }

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg} }

func (s *Service) db() store.DB { return s.cfg.Store.Control() }
