package campaigns

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// Export returns the links that pass a filter, in a file that Import reads back
// whole. An empty format means CSV. Password hashes go only to those who could
// replace the passwords anyway.
func (s *Service) Export(ctx context.Context, actor account.Actor, filter links.Filter, format sheet.Format) (*Download, error) {
	format = cmp.Or(format, sheet.CSV)
	scanner, err := s.cfg.Links.Scan(ctx, actor, filter)
	if err := cmp.Or(err, checkFormat(format)); err != nil {
		return nil, err
	}
	withHashes := actor.Require(account.Editor) == nil
	if filter.Text != "" {
		filter.Text = "***" // it may be a phone number, and the entry outlasts an erasure
	}
	s.cfg.Audit(ctx, actor, "link.export", "links", fmt.Sprintf("%+v", filter))
	return s.stream(ctx, actor, "links-"+time.Now().UTC().Format(time.DateOnly), format, func(ctx context.Context, out sheet.Writer) error {
		if err := out.Header(campaign.ExportHeader()); err != nil {
			return err
		}
		for {
			some, group, err := scanner.Next(ctx)
			if err != nil || len(some) == 0 {
				return err
			}
			for i := range some {
				if err := out.Row(campaign.ExportRow(&some[i], group.Name, withHashes)); err != nil {
					return err
				}
			}
		}
	})
}
