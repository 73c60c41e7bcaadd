package campaigns

import (
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
)

// addedColumn is one that a returned sheet has after the file's own.
type addedColumn struct {
	name string
	cell func(*Row) string
}

// linkedColumn is empty in the rows that have no link.
func linkedColumn(name string, cell func(*Row) string) addedColumn {
	return addedColumn{name, func(row *Row) string {
		if len(row.Links) == 0 {
			return ""
		}
		return cell(row)
	}}
}

func countColumn(name string, count func(*Row) int64) addedColumn {
	return linkedColumn(name, func(row *Row) string { return strconv.FormatInt(count(row), 10) })
}

// addedColumns must stay in step with those that campaign.Layout.Stale finds.
func addedColumns(job *campaign.Job, q RowQuery, zone *time.Location) []addedColumn {
	send := &job.Spec.Layout.Send
	columns := append(linkColumns(send), messageColumns(send)...)
	columns = append(columns, addedColumn{"error", func(row *Row) string { return row.ErrorText() }})
	if q.Report {
		columns = append(columns, clickColumns(send, zone)...)
	}
	// A sheet of failed rows ends with their reasons, where programs look for them.
	if job.Kind == campaign.KindImport && !q.Failed {
		return append(columns, addedColumn{"outcome", func(row *Row) string { return string(row.Status) }})
	}
	if q.needsClicks() {
		columns = append(columns, addedColumn{"link_state", func(row *Row) string { return string(row.State) }})
	}
	return columns
}

func linkColumns(send *campaign.Send) []addedColumn {
	var columns, codes []addedColumn
	for i, name := range send.Names() {
		columns = append(columns, addedColumn{"short_url_" + name, func(row *Row) string { return row.ShortURL(i) }})
		codes = append(codes, linkedColumn("code_"+name, func(row *Row) string { return row.Links[i].Code }))
	}
	if len(send.Links) == 0 {
		columns = []addedColumn{{"short_url", func(row *Row) string { return strings.Join(row.ShortURLs, " ") }}}
		codes = []addedColumn{linkedColumn("code", func(row *Row) string { return row.Links[0].Code })}
	}
	if send.BareCode {
		columns = append(columns, codes...)
	}
	if len(send.Variants) > 0 {
		columns = append(columns, addedColumn{"variant", func(row *Row) string { return row.Variant }})
	}
	return columns
}

func messageColumns(send *campaign.Send) []addedColumn {
	if send.Message == "" {
		return nil
	}
	size := func(row *Row, n int) string {
		if row.Message == "" {
			return ""
		}
		return strconv.Itoa(n)
	}
	return []addedColumn{
		{"message", func(row *Row) string { return row.Message }},
		{"sms_length", func(row *Row) string { return size(row, row.Size.Length) }},
		{"sms_parts", func(row *Row) string { return size(row, row.Size.Parts) }},
	}
}

func clickColumns(send *campaign.Send, zone *time.Location) []addedColumn {
	moment := func(ms int64) string {
		if ms == 0 {
			return ""
		}
		return time.UnixMilli(ms).In(zone).Format(time.RFC3339)
	}
	columns := []addedColumn{
		countColumn("clicks", func(row *Row) int64 { return row.Clicks }),
		countColumn("bot_clicks", func(row *Row) int64 { return row.BotClicks }),
		{"first_click", func(row *Row) string { return moment(row.FirstClick) }},
		{"last_click", func(row *Row) string { return moment(row.LastClick) }},
	}
	for i, name := range send.Names() {
		columns = append(columns, countColumn("clicks_"+name, func(row *Row) int64 { return row.LinkCounts[i].Clicks }))
	}
	if send.OptOut != "" {
		columns = append(columns, linkedColumn("opted_out", func(row *Row) string { return strconv.FormatBool(row.OptedOut) }))
	}
	return columns
}
