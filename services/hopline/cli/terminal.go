package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// notice writes for a person. Standard output is kept for results.
func notice(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// counted returns such as "1 link" or "2 links".
func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printable drops control characters, by which text from a file or from another
// person could drive the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// printRows lines cells up, and makes them printable.
func printRows(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// printMembers shows what is set of an object.
func printMembers(members map[string]json.RawMessage) error {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		text := string(members[name])
		if slices.Contains([]string{"null", "false", `""`, "[]"}, text) {
			continue
		}
		_ = json.Unmarshal(members[name], &text) // what is no string stays JSON
		rows = append(rows, []string{name, text})
	}
	return printRows(rows)
}

// progress returns a bar, which shows only on a terminal. A total of -1 makes
// it a spinner.
func progress(label string, total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(cmp.Or(total, 1),
		progressbar.OptionSetDescription(label), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionShowBytes(inBytes), progressbar.OptionShowCount(), progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(progressPoll), progressbar.OptionSetRenderBlankState(true),
	)
}

func endProgress(bar *progressbar.ProgressBar) {
	_, _ = bar.Finish(), bar.Clear() // a bar that cannot be drawn is no reason to fail
}

// listCommand prints a whole list as a table, with a row for each item.
func listCommand[T any](client *jobClient, summary, path string, header []string, row func(T) []string) *cobra.Command {
	return &cobra.Command{Use: "list", Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		items, _, err := listed[T](cmd.Context(), client, path, url.Values{}, 0)
		if err != nil {
			return err
		}
		rows := [][]string{header}
		for _, item := range items {
			rows = append(rows, row(item))
		}
		return printRows(rows)
	}}
}
