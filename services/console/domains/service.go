// Package domains is the console's service for short domains. Each method checks
// the permissions of its account.Actor.
package domains

import (
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/store"
)

// Config sets up a Service.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Guard     *auth.Guard
}

// Service is safe for concurrent use.
type Service struct{ cfg Config }

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg} }
