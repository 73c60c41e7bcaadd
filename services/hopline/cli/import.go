package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/campaign"
)

const importsPath = "/api/v1/imports"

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
	allow := cmd.Flags().Bool("allow-unprotected", false, "import even if the file may lack some links' passwords, expiry or limits")
	o := bindFileOptions(cmd.Flags(), campaign.ForImport, "`file` for a report on every row, .xlsx or .csv")
	client.bind(cmd.Flags())
	cmd.PreRunE = o.settleEncoding
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.preview {
			return o.showPreview(cmd.Context(), client, importsPath, args[0])
		}
		return runImport(cmd.Context(), client, o, args[0], *dryRun, *allow)
	}
	return cmd
}

func runImport(ctx context.Context, client *jobClient, o *fileOptions, file string, dryRun, allowUnprotected bool) (err error) {
	var out *outputFile
	if o.output != "" {
		if out, err = createOutput(o.output, file); err != nil {
			return err
		}
		defer out.discard()
	}
	var job importJob
	fields := o.values()
	fields.Set("dry_run", strconv.FormatBool(dryRun))
	if allowUnprotected {
		fields.Set("allow_unprotected", "true")
	}
	err = client.upload(ctx, importsPath, file, o.key, fields, &job)
	if refusal, ok := errors.AsType[*apiError](err); ok && refusal.Code == "may_be_unprotected" {
		return fmt.Errorf("%s, with --allow-unprotected", strings.TrimPrefix(refusal.Detail, "allow_unprotected: "))
	} else if err != nil {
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
	if job.MayBeUnprotected && !allowUnprotected {
		notice("The file may lack some links' passwords, expiry or limits, so importing it needs --allow-unprotected.")
	}
	switch {
	case out != nil:
		return client.download(ctx, importsPath+"/"+job.ID+"/sheet", url.Values{}, out)
	case job.Failed > 0:
		return printFailures(ctx, client, os.Stdout, importsPath+"/"+job.ID, job.Failed)
	}
	return nil
}

// importJob is an import, as the API describes it.
type importJob struct {
	sheetJob
	BasePath         string `json:"base_path"`
	MayBeUnprotected bool   `json:"may_be_unprotected"`
}

func importSummary(job *importJob, dryRun bool) string {
	rows, domains := "Imported", "Domains added"
	if dryRun {
		rows, domains = "Dry run: would import", "Domains that would be added"
	}
	text := fmt.Sprintf("%s %d of %d rows. Already there: %d. Conflicts: %d. Other errors: %d.",
		rows, job.Created, job.Rows, job.Existing, job.Conflicts, job.Failed-job.Conflicts)
	if len(job.NewDomains) > 0 {
		text += fmt.Sprintf("\n%s: %s", domains, strings.Join(job.NewDomains, ", "))
	}
	if job.BasePath != "" {
		text += fmt.Sprintf("\nEvery code starts with the folder %q, so each link is made twice: with it, and without.", job.BasePath)
	}
	return text
}
