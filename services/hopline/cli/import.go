package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/campaign"
)

const (
	importsPath = "/api/v1/imports"
	// shownFailures is how many reasons an import prints when no report is saved.
	shownFailures = 20
)

func importCommand() *cobra.Command {
	client := &jobClient{}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring links over from Bitly, Shlink, YOURLS, Dub or a Hopline export",
		Long: `Import keeps codes, aliases, domains, dates, tags and click totals. It never
overwrites a link, so it is safe to run again.`,
		Example: "  hopline import bitly.csv --dry-run -o report.csv",
		Args:    cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "only report what would happen")
	o := bindFileOptions(cmd.Flags(), campaign.ForImport, "`file` for a report on every row, .xlsx or .csv")
	client.bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.preview {
			return o.showPreview(cmd.Context(), client, importsPath, args[0])
		}
		return runImport(cmd.Context(), client, o, args[0], *dryRun)
	}
	return cmd
}

func runImport(ctx context.Context, client *jobClient, o *fileOptions, file string, dryRun bool) (err error) {
	var out *outputFile
	if o.output != "" {
		if out, err = createOutput(o.output, file); err != nil {
			return err
		}
		defer out.discard()
	}
	var job sheetJob
	fields := o.values()
	fields.Set("dry_run", strconv.FormatBool(dryRun))
	if err := client.upload(ctx, importsPath, file, o.key, fields, &job); err != nil {
		return o.explain(err)
	}
	notice("Import %s: %s. %s", job.ID, counted(job.Rows, "row"), job.describe())
	if err := job.await(ctx, client, importsPath, "Importing"); err != nil {
		return err
	}
	if o.output == "-" {
		notice("%s", importSummary(&job, dryRun))
	} else {
		fmt.Println(importSummary(&job, dryRun))
	}
	if out != nil {
		return client.download(ctx, importsPath+"/"+job.ID+"/sheet", url.Values{}, out)
	}
	return printFailures(ctx, client, &job)
}

func importSummary(job *sheetJob, dryRun bool) string {
	rows, domains := "Imported", "Domains added"
	if dryRun {
		rows, domains = "Dry run: would import", "Domains that would be added"
	}
	text := fmt.Sprintf("%s %d of %d rows. Already there: %d. Conflicts: %d. Other errors: %d.",
		rows, job.Created, job.Rows, job.Existing, job.Conflicts, job.Failed-job.Conflicts)
	if len(job.NewDomains) > 0 {
		text += fmt.Sprintf("\n%s: %s", domains, strings.Join(job.NewDomains, ", "))
	}
	return text
}

// printFailures shows the first failed rows, each as its reason and its cells.
func printFailures(ctx context.Context, client *jobClient, job *sheetJob) error {
	if job.Failed == 0 {
		return nil
	}
	response, err := client.do(ctx, http.MethodGet, importsPath+"/"+job.ID+"/sheet?format=csv&failed=true", nil, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	report := csv.NewReader(response.Body)
	report.LazyQuotes = true // for the byte-order mark
	report.FieldsPerRecord = -1
	var rows [][]string
	for len(rows) < shownFailures {
		cells, err := report.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if reason := cells[len(cells)-1]; reason != "" && reason != "error" {
			filled := slices.DeleteFunc(cells[:len(cells)-1], func(cell string) bool { return cell == "" })
			rows = append(rows, []string{fmt.Sprintf("  %s (in the row %.70q)", reason, strings.Join(filled, ","))})
		}
	}
	if more := job.Failed - int64(len(rows)); more > 0 {
		rows = append(rows, []string{fmt.Sprintf("  and %d more; run it again with -o report.csv to see all", more)})
	}
	return printRows(rows)
}
