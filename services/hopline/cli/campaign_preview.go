package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hopline/hopline/services/internal/campaign"
)

// sheetPreview is how a file would be read, as the API describes it.
type sheetPreview struct {
	sheetLayout
	OddCells []oddCells `json:"odd_cells"`
	Rows     []struct {
		Number              int
		URL, Error, Message string
		URLs                map[string]string
	}
	Message  *messageCosts
	Failures struct {
		Rows, Repeats int64
		Samples       []string
	}
	LinkOffer *campaign.LinkOffer `json:"link_offer"`
	Problem   *apiError
}

func (o *fileOptions) showPreview(ctx context.Context, client *jobClient, path, file string) error {
	var preview sheetPreview
	if err := client.upload(ctx, path+"/preview", file, "", o.values(), &preview); err != nil {
		return o.explain(err)
	}
	if preview.LinkOffer != nil {
		notice("%s", offerText(preview.LinkOffer))
	}
	if preview.Problem != nil {
		return o.explain(preview.Problem)
	}
	fmt.Println(preview.describe())
	for _, odd := range preview.OddCells {
		notice("%v", odd)
	}
	for _, table := range slices.Concat([][][]string{preview.firstRows(), preview.failures()}, preview.Message.tables()) {
		if err := printRows(table); err != nil {
			return err
		}
	}
	return nil
}

func (p *sheetPreview) firstRows() (rows [][]string) {
	for _, row := range p.Rows {
		label := "row " + strconv.Itoa(row.Number)
		lines := []string{row.URL + strings.TrimLeft(strings.TrimPrefix(row.Error, label), ",: ")}
		if len(row.URLs) > 0 {
			lines = nil
		}
		for _, name := range slices.Sorted(maps.Keys(row.URLs)) {
			lines = append(lines, name+": "+row.URLs[name])
		}
		if row.Message != "" {
			lines = append(lines, strconv.Quote(row.Message))
		}
		for _, line := range lines {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	return rows
}

func (p *sheetPreview) failures() [][]string {
	f := p.Failures
	var rows [][]string
	for _, sample := range f.Samples {
		rows = append(rows, []string{sample})
	}
	return section(fmt.Sprintf("%s would get no link, %d of them for repeating an earlier one:", counted(f.Rows, "row"), f.Repeats), rows)
}

// section puts a heading over rows and indents them. With no rows it is empty.
func section(heading string, rows [][]string) [][]string {
	if len(rows) == 0 {
		return nil
	}
	all := [][]string{{""}, {heading}}
	for _, row := range rows {
		all = append(all, append([]string{""}, row...))
	}
	return all
}

// messageCosts is what a file's messages would cost, as the API describes it.
type messageCosts struct {
	Rules       string `json:"sms_rules"`
	Rows, Parts int64
	ByParts     []struct{ Parts, Rows int64 } `json:"by_parts"`
	Longest     []struct {
		Row     int64
		Message string
		Length  int64 `json:"sms_length"`
		Parts   int64 `json:"sms_parts"`
	}
	UnicodeRows int64 `json:"ucs2_rows"`
	Characters  []struct {
		Character, Column string
		CodePoint         string `json:"code_point"`
		FirstRow          int64  `json:"first_row"`
		Rows              int64
	} `json:"ucs2_characters"`
	Savings, Warnings []struct {
		Detail      string
		Options     map[string]string
		Rows, Parts int64
	}
}

// tables is empty if c is nil.
func (c *messageCosts) tables() [][][]string {
	if c == nil {
		return nil
	}
	var parts, longest, characters, savings, warnings [][]string
	for _, count := range c.ByParts {
		parts = append(parts, []string{counted(count.Parts, "part"), counted(count.Rows, "row")})
	}
	for _, m := range c.Longest {
		longest = append(longest, []string{fmt.Sprint("row ", m.Row), fmt.Sprint("length ", m.Length), counted(m.Parts, "part"), strconv.Quote(m.Message)})
	}
	for _, ch := range c.Characters {
		where := "in the message"
		if ch.Column != "" {
			where = fmt.Sprintf("in column %q, first in row %d", ch.Column, ch.FirstRow)
		}
		characters = append(characters, []string{ch.CodePoint, counted(ch.Rows, "row"), strconv.Quote(ch.Character) + " " + where})
	}
	for _, s := range c.Savings {
		advice := s.Detail
		for _, name := range slices.Sorted(maps.Keys(s.Options)) {
			advice += " " + flagText(name, s.Options[name])
		}
		savings = append(savings, []string{counted(s.Parts, "part"), advice})
	}
	for _, w := range c.Warnings {
		warnings = append(warnings, []string{counted(w.Rows, "row"), w.Detail})
	}
	return [][][]string{
		section(fmt.Sprintf("%s would take %s under the rules %s:", counted(c.Rows, "message"), counted(c.Parts, "part"), c.Rules), parts),
		section("The longest, with made-up codes:", longest),
		section(fmt.Sprintf("UCS-2, which fits 70 characters in a part, is forced in %s by:", counted(c.UnicodeRows, "row")), characters),
		section("Each of these would save:", savings),
		section("Warnings:", warnings),
	}
}

func offerText(offer *campaign.LinkOffer) string {
	flags := []string{flagText("message", offer.Message)}
	for _, l := range offer.Links {
		flags = append(flags, flagText("link", l.Name+"="+l.Template))
	}
	if offer.OptOut != "" {
		flags = append(flags, flagText("opt_out", offer.OptOut))
	}
	return fmt.Sprintf("The message holds %s, whose clicks would not be counted. To make links of them, give these, and no --template or --url-column:\n  %s",
		counted(int64(len(offer.URLs)), "plain URL"), strings.Join(flags, " \\\n  "))
}

// flagText writes an option for a POSIX shell, without the control characters
// that could drive the terminal.
func flagText(name, value string) string {
	value = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' {
			return ' '
		}
		return c
	}, value)
	return "--" + flagName(name) + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
