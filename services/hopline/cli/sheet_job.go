package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// sheetJob is a campaign or an import, as the API describes it.
type sheetJob struct {
	sheetLayout
	ID, Group, Name, State, Error              string
	Rows, Created, Failed, Existing, Conflicts int64
	NewDomains                                 []string `json:"new_domains"`
}

// await follows a job to its end, and fails if the job does.
func (j *sheetJob) await(ctx context.Context, client *jobClient, collection, label string) error {
	err := client.follow(ctx, collection+"/"+j.ID, label, j, func() (int64, int64, bool) {
		return j.Created + j.Failed + j.Existing, j.Rows, j.State == "running"
	})
	if err == nil && j.State == "failed" {
		return fmt.Errorf("job %s stopped after %d of %d rows: %s", j.ID, j.Created+j.Failed+j.Existing, j.Rows, j.Error)
	}
	return err
}

// shownFailures is how many rows' errors a command prints.
const shownFailures = 20

// printFailures shows the errors of a job's first failed rows.
func printFailures(ctx context.Context, client *jobClient, to io.Writer, jobPath string, failed int64) error {
	var page struct {
		Items []struct{ Errors []struct{ Detail string } }
	}
	if err := client.get(ctx, jobPath+"/rows?failed=true&limit="+strconv.Itoa(shownFailures), &page); err != nil {
		return err
	}
	for _, row := range page.Items {
		var details []string
		for _, e := range row.Errors {
			details = append(details, printable(e.Detail))
		}
		fmt.Fprintln(to, " ", strings.Join(details, "; "))
	}
	if more := failed - int64(len(page.Items)); more > 0 {
		fmt.Fprintf(to, "  and %d more, which the sheet that -o saves has too\n", more)
	}
	return nil
}

// sheetLayout is how a file was read, as the API describes it.
type sheetLayout struct {
	Sheet     string
	Columns   sheetColumns
	HeaderRow int64 `json:"header_row"`
	TitleRows int64 `json:"title_rows"`
}

// describe accounts for the columns, and for the rows that get no link.
func (l sheetLayout) describe() string {
	columns, header := fmt.Sprintf("Columns: %v", l.Columns), "There is no header"
	if l.Sheet != "" {
		columns = fmt.Sprintf("Worksheet %q: %v", l.Sheet, l.Columns)
	}
	if l.HeaderRow > 0 {
		header = fmt.Sprintf("The header is row %d", l.HeaderRow)
	}
	if l.TitleRows > 0 {
		header += fmt.Sprintf("; %s above the list will get no link", counted(l.TitleRows, "title row"))
	}
	return columns + ". " + header + "."
}

// sheetColumns are the columns of a file, as the API describes them.
type sheetColumns []struct{ Letter, Header, Field string }

func (columns sheetColumns) String() string {
	var uses []string
	for _, c := range columns {
		if c.Field != "" {
			uses = append(uses, strings.TrimSuffix(fmt.Sprintf("%s from %s %q", c.Field, c.Letter, c.Header), ` ""`))
		}
	}
	if len(uses) == 0 {
		return "all are kept as they are"
	}
	return strings.Join(uses, ", ")
}

// oddCells are the cells that are unlike the rest of a column of phone numbers.
type oddCells struct {
	Letter, Header string
	Count          int64
	Samples        []struct {
		Row   int64
		Value string
	}
}

func (c oddCells) String() string {
	var samples []string
	for _, cell := range c.Samples {
		samples = append(samples, fmt.Sprintf("%q in row %d", cell.Value, cell.Row))
	}
	return fmt.Sprintf("Column %q has %s unlike its phone numbers, such as %s.", cmp.Or(c.Header, c.Letter), counted(c.Count, "cell"), strings.Join(samples, ", "))
}
