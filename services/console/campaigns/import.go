package campaigns

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Domains and groups are never deleted, so a wrongly mapped column must not be
// able to make thousands.
const (
	maxImportDomains = 100
	maxImportGroups  = 2000
)

// maxImportLinks bounds a file with many aliases, all of which a dry run remembers.
const maxImportLinks = 10_000_000

// Import checks a whole file from another shortener, or an export of ours, and
// starts importing it. Domains and groups that the file names are added first.
// With the field "dry_run" it only reports what would happen.
func (s *Service) Import(ctx context.Context, actor account.Actor, up *Upload, idempotencyKey string) (campaign.Job, error) {
	dryRun, err := strconv.ParseBool(cmp.Or(up.field("dry_run"), "false"))
	if err != nil && up.field("dry_run") != "on" {
		return campaign.Job{}, problem.Field("dry_run", "invalid_option:boolean", "must be true or false")
	}
	return s.submit(ctx, actor, up, campaign.KindImport, idempotencyKey, &importSurvey{
		dryRun: dryRun || err != nil, wantHosts: up.field("domain") == "", wantGroups: up.field("group") == "",
		seen: map[campaign.GroupRef]bool{}, outward: map[string]int{},
	})
}

// importSurvey collects the domains and groups of a file, in order.
type importSurvey struct {
	dryRun, wantHosts, wantGroups bool

	mapper     *campaign.Mapper
	ignoreCase bool
	hosts      []string
	groups     []campaign.GroupRef
	seen       map[campaign.GroupRef]bool
	links      int
	// outward has, by host, how many more of its links lead away from it than back to it.
	outward map[string]int
}

func (v *importSurvey) begin(table *campaign.Table) (err error) {
	l := &table.Layout
	if table.Undecided != nil {
		return table.Undecided
	}
	if max(l.Column(campaign.Code), l.Column(campaign.ShortURL), l.Column(campaign.Aliases)) < 0 {
		return problem.Field(campaign.Code.Param(), "no_code_column",
			"no column holds codes or short links, so the old links would not work; choose one, or make a campaign to get new codes")
	}
	v.ignoreCase = l.IgnoresCase()
	v.mapper, err = l.Mapper()
	return err
}

func (v *importSurvey) visit(row sheet.Row) error {
	names, _ := v.mapper.Names(row) // a bad row gets its reason later
	draft, _ := v.mapper.Draft(row)
	v.links += len(names)
	for _, name := range names {
		if !v.wantHosts || name.Host == "" || name.Foreign {
			continue
		}
		if !slices.Contains(v.hosts, name.Host) {
			v.hosts = append(v.hosts, name.Host)
		}
		if name.Host == link.HostOf(draft.URL) {
			v.outward[name.Host]--
		} else {
			v.outward[name.Host]++
		}
	}
	if group := v.mapper.Group(row); v.wantGroups && group.Name != "" && len(group.Key()) <= 1024 && !v.seen[group] {
		v.groups, v.seen[group] = append(v.groups, group), true
	}
	switch {
	case v.links > maxImportLinks:
		return problem.New(problem.TooLarge, "too_many_links", "the file has more than the limit of {limit} short links; split it", maxImportLinks)
	case len(v.hosts) > maxImportDomains:
		return problem.Field("domain", "too_many_domains", "the file has short links on more than the limit of {limit} domains; check its columns, or choose one domain", maxImportDomains)
	case len(v.groups) > maxImportGroups:
		return problem.Field("group", "too_many_groups:in_file", "the file has more than the limit of {limit} groups; split it, or choose one group", maxImportGroups)
	}
	return nil
}

func (s *Service) prepareImport(ctx context.Context, actor account.Actor, v *importSurvey, spec *campaign.Spec) error {
	spec.DryRun = v.dryRun
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return err
	}
	// A short domain is for good, and no link may lead to one.
	if i := slices.IndexFunc(v.hosts, func(host string) bool { return v.outward[host] < 0 && view.DomainByHost(host) == nil }); i >= 0 {
		return problem.Field("domain", "domain_is_destination",
			"most short links on {host} lead to that same site, so it cannot become a short domain; choose a domain for them", v.hosts[i])
	}
	for _, host := range v.hosts {
		// Where the domain cannot be added, its rows fail and say so.
		if view.DomainByHost(host) != nil || !actor.Admin {
			continue
		}
		if !v.dryRun {
			if err := s.cfg.AddDomain(ctx, actor, host, v.ignoreCase); err != nil && !problem.Is(err, problem.Conflict) {
				return err
			}
		}
		spec.NewDomains = append(spec.NewDomains, host)
	}
	existing, err := view.Groups(ctx, actor.WorkspaceID)
	if err == nil {
		spec.Groups, err = s.placeGroups(ctx, actor, v, slices.Clone(existing))
	}
	return err
}

// placeGroups gives each group of an export one here of the same name. Groups
// that only share a name stay apart.
func (s *Service) placeGroups(ctx context.Context, actor account.Actor, v *importSurvey, free []link.Group) (map[string]int64, error) {
	places := map[string]int64{}
	for _, ref := range v.groups {
		name := cmp.Or(tidyName(ref.Name), "import")
		i := slices.IndexFunc(free, func(g link.Group) bool { return g.Name == name && strconv.FormatInt(g.ID, 10) == ref.ID })
		if i < 0 {
			i = slices.IndexFunc(free, func(g link.Group) bool { return g.Name == name && !g.Archived })
		}
		switch {
		case i >= 0:
			places[ref.Key()] = free[i].ID
			free = slices.Delete(free, i, i+1)
		case !v.dryRun:
			group, err := s.createGroup(ctx, actor, link.Group{Name: name})
			if err != nil {
				return nil, err
			}
			places[ref.Key()] = group.ID
		}
	}
	return places, nil
}
