package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/campaign"
)

// formFlags are flags that go to the API as they are, by their names there.
type formFlags map[string]*string

func (f formFlags) add(flags *pflag.FlagSet, name, usage string) {
	value := &singleValue{}
	flags.Var(value, flagName(name), usage)
	f[name] = &value.text
}

// singleValue is a flag that may not be given two values, of which the last
// would silently shape every link.
type singleValue struct{ text string }

func (v *singleValue) String() string { return v.text }
func (v *singleValue) Type() string   { return "string" }

func (v *singleValue) Set(text string) error {
	if v.text != "" && v.text != text {
		return fmt.Errorf("it is given twice, first as %q; give one", v.text)
	}
	v.text = text
	return nil
}

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

func (f formFlags) values() url.Values {
	values := url.Values{}
	for name, value := range f {
		if *value != "" {
			values.Set(name, *value)
		}
	}
	return values
}

// furtherOption matches the options that an error names besides its own.
var furtherOption = regexp.MustCompile(`\b[a-z]+_column for `)

// explain rewords an error that starts with a field's name to name its flag.
func (f formFlags) explain(err error) error {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		if name, reason, _ := strings.Cut(refusal.Detail, ": "); f[name] != nil {
			return fmt.Errorf("--%s: %s", flagName(name), furtherOption.ReplaceAllStringFunc(reason, func(text string) string { return "--" + flagName(text) }))
		}
	}
	return err
}

// fileOptions are the flags of a command that uploads a sheet.
type fileOptions struct {
	formFlags
	output, key string
	preview     bool
	// links are the values of the one flag that may be repeated.
	links []string
}

func bindFileOptions(flags *pflag.FlagSet, purpose campaign.Purpose, outputUsage string) *fileOptions {
	o := &fileOptions{formFlags: formFlags{}}
	flags.SortFlags = false
	flags.StringVarP(&o.output, "output", "o", "", outputUsage)
	flags.BoolVar(&o.preview, "preview", false, "only show the columns that were found, the first rows, and what the messages would cost")
	o.add(flags, "name", "a name (default the file's)")
	o.add(flags, "group", "`id` of an existing group for the links")
	o.add(flags, "domain", "`host` of the short domain for every link")
	for _, field := range purpose.Fields() {
		o.add(flags, field.Param(), fmt.Sprintf("header, letter or number of the %s `column`, or none", field))
	}
	o.addReadingFlags(flags)
	flags.StringVar(&o.key, "idempotency-key", "", "a `key` under which running this again picks up the same job")
	return o
}

// addReadingFlags adds the options that say how any sheet is read.
func (o *fileOptions) addReadingFlags(flags *pflag.FlagSet) {
	o.add(flags, "sheet", "`name` of the worksheet")
	o.add(flags, "header_row", "`number` of the header's row, or none")
	o.add(flags, "encoding", "`name` of a CSV file's encoding if it is not UTF-8, such as gb18030; also HOPLINE_ENCODING")
	o.add(flags, "delimiter", "a CSV file's `delimiter`: a character, tab or none")
	o.add(flags, "tz", "time `zone` of dates that name none (default the workspace's)")
	o.add(flags, "date_order", "`order` of dates such as 03/04/2027: dmy or mdy")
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
		return "no column is read directly"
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

// printRows lines cells up. They come from files, so control characters, which
// could drive the terminal, are dropped.
func printRows(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = strings.Join(strings.FieldsFunc(cell, unicode.IsControl), " ")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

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
