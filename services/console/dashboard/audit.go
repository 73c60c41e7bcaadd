package dashboard

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
)

type auditPage struct{ listPage[account.Event] }

func (p *auditPage) Entry(e account.Event) auditEntry { return describeEvent(p.r.Locale, e) }

func (d *Dashboard) renderAudit(ctx context.Context, r *request, name string,
	list func(context.Context, account.Actor, string, int) (paging.Page[account.Event], error),
) (err error) {
	page := &auditPage{}
	if page.Page, err = list(ctx, r.actor, r.text("cursor"), pageSize); err != nil {
		return err
	}
	return d.render(ctx, r, name, page)
}

// auditEntry is what an audit entry was about, in the reader's language.
type auditEntry struct {
	Subject string
	Details []string
}

// The forms in which the services store an entry's subject and detail. Entries
// stay for a year, so a form that is no longer written must still be read.
var (
	batchForm  = regexp.MustCompile(`^(\d+) links$`)
	rowsForm   = regexp.MustCompile(`^(\d+) rows$`)
	domainKeys = regexp.MustCompile(`(?:^| )(base_url|workspace_name|workspace|root_url|not_found_url)=`)
	filterKeys = regexp.MustCompile(`(?:^\{| )([A-Z][A-Za-z]+):`)
)

// describeEvent shows a form that it does not know as it was stored.
func describeEvent(l *locale.Locale, e account.Event) auditEntry {
	entry := auditEntry{Subject: bare(e.Subject)}
	switch noun, _, _ := strings.Cut(e.Action, "."); {
	case noun == "invitation":
		return describeInvitation(l, e)
	case e.Action == "link.create" && batchForm.MatchString(e.Subject):
		last := e.Detail[strings.LastIndexByte(e.Detail, ' ')+1:]
		return auditEntry{l.T("Links: %d", matchedNumber(batchForm, e.Subject)), []string{l.T("The last is %s", bare(last))}}
	case e.Action == "link.export":
		return auditEntry{l.T("Links"), labelled(l, filterKeys, strings.TrimSuffix(e.Detail, "}"))}
	case e.Detail == "":
	case e.Action == "link.update":
		entry.Details = []string{joinTerms(l, "field", strings.Split(e.Detail, ", "), " · ")}
	case e.Action == "account.update":
		entry.Details = []string{joinTerms(l, "account_change", strings.Fields(strings.ReplaceAll(e.Detail, ",", "")), " · ")}
	case e.Action == "ban.create" && e.AccountID == 0:
		entry.Details = []string{l.Term("ban_reason", e.Detail)}
	case noun == "member":
		entry.Details = []string{joinTerms(l, "role", strings.Split(e.Detail, " → "), " → ")}
	case noun == "domain":
		entry.Details = describeDomain(l, e.Detail)
	case e.Action == "campaign.erase" || e.Action == "workspace.guard_recipients":
		entry.Details = describeGuard(l, e.Detail)
	case (noun == "campaign" || noun == "import" || noun == "recipient") && rowsForm.MatchString(e.Detail):
		entry.Details = []string{l.T("Rows: %d", matchedNumber(rowsForm, e.Detail))}
	default:
		entry.Details = []string{e.Detail}
	}
	return entry
}

// describeInvitation reads a note and a role. Format 1 has the invitation's id as
// its subject, and then nothing, or the role, a space and the note.
func describeInvitation(l *locale.Locale, e account.Event) auditEntry {
	if e.Detail == "" {
		return auditEntry{Subject: l.T("Invitation no. %s", e.Subject)}
	}
	role, note, numbered := strings.Cut(e.Detail, " ")
	if !numbered {
		note = e.Subject
	}
	return auditEntry{cmp.Or(note, l.T("Whoever has the link")), []string{l.Term("role", role)}}
}

func describeDomain(l *locale.Locale, detail string) []string {
	if strings.Contains(detail, " workspace_name=") || strings.Contains(detail, " workspace=0 ") {
		before, rest, _ := strings.Cut(detail, " workspace=")
		detail = before + strings.TrimLeft(rest, "0123456789")
	}
	return labelled(l, domainKeys, detail)
}

// describeGuard reads what an erasure kept, or a setting that guards recipients.
func describeGuard(l *locale.Locale, detail string) (lines []string) {
	setting, columns, keeps := strings.Cut(detail, "keep=")
	if days, ok := strings.CutPrefix(setting, "erase_after_days="); ok && days != "0" {
		lines = append(lines, l.T("Days until erasure: %s", days))
	} else if setting != "" {
		lines = append(lines, l.Term("guard", strings.TrimSpace(setting)))
	}
	if keeps {
		lines = append(lines, l.T("Columns kept: %s", columns))
	}
	return lines
}

// labelled returns a line for each key in text that has a value.
func labelled(l *locale.Locale, keys *regexp.Regexp, text string) (lines []string) {
	values := keys.Split(text, -1)
	values = values[min(1, len(values)):] // what comes before the first key
	for i, key := range keys.FindAllStringSubmatch(text, len(values)) {
		if key[1] == "State" {
			values[i] = l.Term("state", values[i])
		}
		if values[i] != "" {
			lines = append(lines, l.Term("audit_label", key[1])+values[i])
		}
	}
	return lines
}

func joinTerms(l *locale.Locale, kind string, ids []string, separator string) string {
	for i, id := range ids {
		ids[i] = l.Term(kind, id)
	}
	return strings.Join(ids, separator)
}

func matchedNumber(form *regexp.Regexp, text string) int64 {
	n, _ := strconv.ParseInt(form.FindStringSubmatch(text)[1], 10, 64)
	return n
}
