package campaigns

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// maxTrustedNetworks is how many a workspace can vouch for.
const maxTrustedNetworks = 50

// ScannerPolicy returns that of the actor's workspace.
func (s *Service) ScannerPolicy(ctx context.Context, actor account.Actor) (verdict.Policy, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return verdict.Policy{}, err
	}
	workspace, err := controldb.Workspace(ctx, s.cfg.Store.Control(), actor.WorkspaceID)
	return verdict.PolicyOf(workspace), err
}

// DetectScanners turns the judging of clicks by their behaviour on or off, for those yet to come.
func (s *Service) DetectScanners(ctx context.Context, actor account.Actor, on bool) error {
	if err := actor.Require(account.Owner); err != nil {
		return err
	}
	err := s.changePolicy(ctx, actor, func(p *verdict.Policy) error {
		p.Off = !on
		return nil
	})
	if err != nil {
		return err
	}
	s.cfg.Audit(ctx, actor, either(on, "scanners.turn_on", "scanners.turn_off"), "", "")
	return nil
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (s *Service) changePolicy(ctx context.Context, actor account.Actor, change func(*verdict.Policy) error) error {
	return s.cfg.Store.Change(ctx, func(tx store.DB) error {
		workspace, err := controldb.Workspace(ctx, tx, actor.WorkspaceID)
		if err != nil {
			return err
		}
		policy := verdict.PolicyOf(workspace)
		if err := change(&policy); err != nil {
			return err
		}
		return controldb.SetScannerPolicy(ctx, tx, actor.WorkspaceID, policy)
	})
}

// Overrule is an editor's word on clicks that were taken for a scanner's by their behaviour.
type Overrule struct {
	// Link stands for all the links of its recipient. Otherwise Network is a name as
	// the click log gives it.
	Link    link.Ref
	Network string
	// People is false to take an earlier Overrule back.
	People bool
}

// Overrule holds for past and future clicks. After an error it is safe to repeat.
func (s *Service) Overrule(ctx context.Context, actor account.Actor, o Overrule) error {
	if err := actor.Require(account.Editor); err != nil {
		return err
	}
	switch o.Network = strings.TrimSpace(o.Network); {
	case (o.Link.Code == "") == (o.Network == ""):
		return problem.Field("code", "invalid_option:overrule", "give either the code of a link or the name of a network")
	case o.Network == "":
		return s.overruleRecipient(ctx, actor, o)
	case len(o.Network) > clickdb.MaxPlace || strings.ContainsFunc(o.Network, unicode.IsControl):
		return problem.Field("network", "invalid_option:network", "must be a network's name as the click log gives it")
	}
	return s.overruleNetwork(ctx, actor, o)
}

func (s *Service) freshRules(ctx context.Context, actor account.Actor) (*verdict.Rules, error) {
	if _, err := s.cfg.Directory.Fresh(ctx); err != nil {
		return nil, err
	}
	return s.cfg.Directory.Rules(ctx, actor.WorkspaceID)
}

func (s *Service) overruleRecipient(ctx context.Context, actor account.Actor, o Overrule) error {
	l, group, err := s.cfg.Links.Find(ctx, actor, o.Link)
	if err != nil {
		return err
	}
	db := s.cfg.Store.Shard(group.Shard)
	ids, err := linksOfRecipient(ctx, db, &l)
	if err != nil {
		return err
	}
	rules, err := s.freshRules(ctx, actor)
	if err != nil {
		return err
	}
	if err := clickdb.Overrule(ctx, db, clickdb.Scope{WorkspaceID: actor.WorkspaceID, GroupID: group.ID}, rules, ids, o.People); err != nil {
		return err
	}
	s.cfg.Audit(ctx, actor, either(o.People, "link.overrule", "link.end_overrule"), l.ShortURL, "")
	return nil
}

// linksOfRecipient returns the ids of l and of the other links of its campaign's row.
func linksOfRecipient(ctx context.Context, db store.DB, l *link.Link) ([]int64, error) {
	ids := []int64{l.ID}
	recipient, err := campaigndb.RecipientOf(ctx, db, l.GroupID, l.ID)
	if err != nil || recipient.JobID == 0 {
		return ids, err
	}
	chunk, place := campaign.SplitPosition(recipient.Position)
	outcomes, err := campaigndb.Outcomes(ctx, db, campaign.Job{GroupID: l.GroupID, ID: recipient.JobID}, chunk)
	if err != nil || place >= len(outcomes) {
		return ids, err
	}
	for _, made := range outcomes[place].Links {
		if made.ID != l.ID {
			ids = append(ids, made.ID)
		}
	}
	return ids, nil
}

func (s *Service) overruleNetwork(ctx context.Context, actor account.Actor, o Overrule) error {
	err := s.changePolicy(ctx, actor, func(p *verdict.Policy) error {
		if p.Networks = slices.DeleteFunc(p.Networks, func(name string) bool { return name == o.Network }); o.People {
			p.Networks = append(p.Networks, o.Network)
		}
		if len(p.Networks) > maxTrustedNetworks {
			return problem.Field("network", "invalid_option:networks", "a workspace can trust at most {most} networks", maxTrustedNetworks)
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.cfg.Audit(ctx, actor, either(o.People, "scanners.trust_network", "scanners.distrust_network"), o.Network, "")
	rules, err := s.freshRules(ctx, actor)
	if err != nil {
		return err
	}
	for _, db := range s.cfg.Store.Shards() {
		err = cmp.Or(err, clickdb.ReviewNetwork(ctx, db, actor.WorkspaceID, rules, o.Network))
	}
	return err
}
