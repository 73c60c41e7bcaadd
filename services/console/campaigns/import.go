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
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// A wrongly mapped column must not be able to make thousands of domains or groups.
const (
	maxImportDomains = 100
	maxImportGroups  = 2000
)

// maxImportLinks bounds a file with many aliases, all of which a dry run remembers.
const maxImportLinks = 10_000_000

// maxPlainPasswords bounds the different plain passwords of a file. They are
// hashed while the upload waits, and each takes tens of milliseconds.
const maxPlainPasswords = 5000

// Import checks a whole file from another shortener, or an export of ours, and
// starts importing it. Domains and groups that the file names are added first.
// With the field "dry_run" it only reports what would happen. A file that
// may leave links open needs the field "allow_unprotected".
func (s *Service) Import(ctx context.Context, actor account.Actor, up *Upload, idempotencyKey string) (campaign.Job, error) {
	survey := newImportSurvey(up.field("domain") == "", up.field("group") == "")
	if err := cmp.Or(up.flag("dry_run", &survey.dryRun), up.flag("allow_unprotected", &survey.allowUnprotected)); err != nil {
		return campaign.Job{}, err
	}
	return s.submit(ctx, actor, up, campaign.KindImport, idempotencyKey, survey)
}

// flag reads a field that is true or false, or "on" as a checkbox sends it.
func (up *Upload) flag(name string, value *bool) (err error) {
	if *value = up.field(name) == "on"; *value {
		return nil
	}
	if *value, err = strconv.ParseBool(cmp.Or(up.field(name), "false")); err != nil {
		return problem.Field(name, "invalid_option:boolean", "must be true or false")
	}
	return nil
}

// importSurvey collects the domains and groups of a file, in order.
type importSurvey struct {
	dryRun, allowUnprotected, wantHosts, wantGroups bool

	mapper     *campaign.Mapper
	ignoreCase bool
	hosts      []string
	groups     []campaign.GroupRef
	seen       map[campaign.GroupRef]bool
	links      int
	passwords  map[string]bool // the plain ones
	// basePath is nil unless the file may have one.
	basePath *campaign.BasePath
	// outward has, by host, how many more of its links lead away from it than back to it.
	outward map[string]int
}

func newImportSurvey(wantHosts, wantGroups bool) *importSurvey {
	return &importSurvey{
		wantHosts: wantHosts, wantGroups: wantGroups,
		seen: map[campaign.GroupRef]bool{}, outward: map[string]int{}, passwords: map[string]bool{},
	}
}

func (v *importSurvey) begin(table *campaign.Table) error {
	if table.Undecided != nil {
		return table.Undecided
	}
	return v.accept(&table.Layout)
}

// accept refuses what the header alone rules out.
func (v *importSurvey) accept(l *campaign.Layout) (err error) {
	if max(l.Column(campaign.Code), l.Column(campaign.ShortURL), l.Column(campaign.Aliases)) < 0 {
		return problem.Field(campaign.Code.Param(), "no_code_column",
			"no column holds codes or short links, so the old links would not work; choose one, or make a campaign to get new codes")
	}
	if risk := l.Unprotected(); risk != nil && !v.allowUnprotected && !v.dryRun {
		return risk
	}
	if v.ignoreCase = l.IgnoresCase(); l.FromShlink() {
		v.basePath = &campaign.BasePath{}
	}
	v.mapper, err = l.Mapper()
	return err
}

func (v *importSurvey) visit(row sheet.Row) error {
	names, _ := v.mapper.Names(row) // a bad row gets its reason later
	draft, _ := v.mapper.Draft(row)
	v.links += len(names)
	if plain := v.mapper.PlainPassword(row); plain != "" {
		v.passwords[plain] = true
	}
	if v.basePath != nil && v.mapper.FolderIsApart(row) {
		v.basePath = nil
	}
	for _, name := range names {
		if v.basePath != nil && name.Code != "" {
			v.basePath.Add(name.Code)
		}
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
	case len(v.passwords) > maxPlainPasswords:
		return problem.New(problem.TooLarge, "too_many_passwords", "the file has more than the limit of {limit} different plain passwords; split it", maxPlainPasswords)
	case len(v.hosts) > maxImportDomains:
		return problem.Field("domain", "too_many_domains", "the file has short links on more than the limit of {limit} domains; check its columns, or choose one domain", maxImportDomains)
	case len(v.groups) > maxImportGroups:
		return problem.Field("group", "too_many_groups:in_file", "the file has more than the limit of {limit} groups; split it, or choose one group", maxImportGroups)
	}
	return nil
}

// prepareImport does what must come between reading a file and storing it.
func (s *Service) prepareImport(ctx context.Context, actor account.Actor, v *importSurvey, st *staged, spec *campaign.Spec) error {
	spec.DryRun, spec.AllowUnprotected, spec.OneGroup = v.dryRun, v.allowUnprotected, !v.wantGroups
	if v.basePath != nil {
		spec.BasePath = v.basePath.Path
	}
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return err
	}
	// A short domain is for good, and no link may lead to one.
	if i := slices.IndexFunc(v.hosts, func(host string) bool { return v.outward[host] < 0 && view.DomainByHost(host) == nil }); i >= 0 {
		return problem.Field("domain", "domain_is_destination",
			"most short links on {host} lead to that same site, so it cannot become a short domain; choose a domain for them", v.hosts[i])
	}
	if err := st.hashPasswords(ctx, v.mapper); err != nil {
		return err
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
	if len(v.groups) > 0 {
		spec.Groups, err = s.placeGroups(ctx, actor, v)
	}
	return err
}

// placeGroups gives each group of an export one here of the same name. Groups
// that only share a name stay apart.
func (s *Service) placeGroups(ctx context.Context, actor account.Actor, v *importSurvey) (map[string]int64, error) {
	names := make([]string, len(v.groups))
	for i, ref := range v.groups {
		names[i] = cmp.Or(tidyName(ref.Name), "import")
	}
	free, err := controldb.GroupsNamed(ctx, s.cfg.Store.Control(), actor.WorkspaceID, names)
	if err != nil {
		return nil, err
	}
	places := map[string]int64{}
	for n, ref := range v.groups {
		name := names[n]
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
