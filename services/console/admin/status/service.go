package status

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/statusdb"
)

// Service reads the reports.
type Service struct{ store *store.Store }

// New returns a Service.
func New(s *store.Store) *Service { return &Service{s} }

// Overview is the state of an installation. Its totals, hot links and warnings
// leave out the silent processes.
type Overview struct {
	Processes []Process
	Silent    int64
	Total     Figures
	HotLinks  []HotLink
	Warnings  []Warning
}

// Process is the latest report of a process.
type Process struct {
	Report
	Silent bool
}

// Overview needs an administrator.
func (s *Service) Overview(ctx context.Context, actor account.Actor) (*Overview, error) {
	if err := actor.RequireAdmin(); err != nil {
		return nil, err
	}
	now := time.Now()
	stored, err := statusdb.Since(ctx, s.store.Control(), now.Add(-forgottenAfter).UnixMilli())
	if err != nil {
		return nil, err
	}
	o := &Overview{Total: Figures{Lookups: map[string]int64{}}}
	for _, data := range stored {
		var report Report
		if err := json.Unmarshal(data, &report); err != nil {
			return nil, fmt.Errorf("read a status report: %w", err)
		}
		o.add(Process{report, now.Sub(time.UnixMilli(report.At)) > silentAfter})
	}
	slices.SortStableFunc(o.HotLinks, func(a, b HotLink) int { return cmp.Compare(b.Requests, a.Requests) })
	o.HotLinks = o.HotLinks[:min(len(o.HotLinks), hotLinks)]
	return o, nil
}

func (o *Overview) add(p Process) {
	if o.Processes = append(o.Processes, p); p.Silent {
		o.Silent++
		return
	}
	o.Total.add(p.Figures)
	for _, warning := range p.Warnings {
		if !slices.Contains(o.Warnings, warning) {
			o.Warnings = append(o.Warnings, warning)
		}
	}
	for _, hot := range p.HotLinks {
		if i := slices.IndexFunc(o.HotLinks, func(h HotLink) bool { return h.Host == hot.Host && h.Code == hot.Code }); i >= 0 {
			o.HotLinks[i].Requests += hot.Requests
		} else {
			o.HotLinks = append(o.HotLinks, hot)
		}
	}
}
