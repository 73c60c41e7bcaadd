package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/campaign"
)

const campaignsPath = "/api/v1/campaigns"

func campaignPath(id string) string { return campaignsPath + "/" + url.PathEscape(id) }

func campaignCommand() *cobra.Command {
	client := &jobClient{}
	return client.family("campaign", "Give every row of a sheet a link, fix them, and see who clicked",
		createCampaignCommand(client), listCampaignsCommand(client), campaignSheetCommand(client), campaignReportCommand(client), fixCommand(client),
		eraseCampaignCommand(client),
		campaignActionCommand(client, "cancel", "Stop a campaign, keeping the links made so far"),
		campaignActionCommand(client, "resume", "Let a failed or cancelled campaign go on"),
		deleteCampaignCommand(client), campaignResultsCommand(client), followUpCommand(client),
		ordersCommand(client), abTestCommand(client), winnerCommand(client),
	)
}

func createCampaignCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create FILE",
		Short: "Make a link for each row of an XLSX or CSV file, and print the campaign's id",
		Example: `  hopline campaign create recipients.xlsx -o links.xlsx
  hopline campaign create phones.csv --template 'https://example.com/o?u={phone}' --utm-source sms
  hopline campaign create phones.csv --link 'offer={url}' --link 'stop=https://example.com/stop?u={phone}' \
    --opt-out stop --unique phone --message 'Hi {name|there}: {link:offer} Stop: {link:stop}'`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	o := bindFileOptions(flags, campaign.ForCampaign, "`file` for the sheet with its links, .xlsx or .csv (default NAME-links beside FILE)")
	o.addCampaignFlags(flags)
	cmd.PreRunE = o.settleEncoding
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.preview {
			return o.showPreview(cmd.Context(), client, campaignsPath, args[0])
		}
		return createCampaign(cmd.Context(), client, o, args[0])
	}
	return cmd
}

func createCampaign(ctx context.Context, client *jobClient, o *fileOptions, file string) error {
	extension := ".csv"
	if strings.EqualFold(filepath.Ext(file), ".xlsx") {
		extension = ".xlsx"
	}
	out, err := createOutput(cmp.Or(o.output, strings.TrimSuffix(file, filepath.Ext(file))+"-links"+extension), file)
	if err != nil {
		return err
	}
	defer out.discard()
	var job sheetJob
	if err := client.upload(ctx, campaignsPath, file, o.key, o.values(), &job); err != nil {
		return o.explain(err)
	}
	notice("Campaign %s, group %s: %s. %s", job.ID, job.Group, counted(job.Rows, "row"), job.describe())
	return finishCampaign(ctx, client, job, out)
}

// finishCampaign waits for a campaign that has just started, and saves its sheet.
func finishCampaign(ctx context.Context, client *jobClient, job sheetJob, out *outputFile) error {
	if out.name != "-" {
		fmt.Println(job.ID)
	}
	withRemedy := func(err error) error {
		return fmt.Errorf("%w\nGet the sheet with: hopline campaign sheet %s -o %s", err, job.ID, out.name)
	}
	if err := job.await(ctx, client, campaignsPath, "Making links"); err != nil {
		return withRemedy(err)
	}
	if err := client.download(ctx, campaignPath(job.ID)+"/sheet", url.Values{}, out); err != nil {
		return withRemedy(err)
	}
	if out.name != "-" {
		notice("Saved %s with %s.", out.name, counted(job.Created, "link"))
	}
	if job.Failed == 0 {
		return nil
	}
	notice("%s got no link; the error column says why.", counted(job.Failed, "row"))
	return printFailures(ctx, client, os.Stderr, campaignPath(job.ID), job.Failed)
}

func listCampaignsCommand(client *jobClient) *cobra.Command {
	header := []string{"ID", "GROUP", "STATE", "ROWS", "CREATED", "FAILED", "NAME"}
	return listCommand(client, "List campaigns, newest first", campaignsPath, header, func(j sheetJob) []string {
		return []string{j.ID, j.Group, j.State, fmt.Sprint(j.Rows), fmt.Sprint(j.Created), fmt.Sprint(j.Failed), j.Name}
	})
}

const sheetOutputUsage = "`file` to write, .xlsx or .csv; - is CSV on standard output"

// saveSheet waits for a campaign. One that has failed still has a sheet.
func saveSheet(ctx context.Context, client *jobClient, id string, query url.Values, output string) error {
	var job sheetJob
	if err := client.get(ctx, campaignPath(id), &job); err != nil {
		return err
	}
	if err := job.await(ctx, client, campaignsPath, "Making links"); job.State == "failed" {
		notice("Warning: %v", err)
	} else if err != nil {
		return err
	}
	return client.save(ctx, campaignPath(id)+"/sheet", query, output)
}

func campaignSheetCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "sheet ID", Short: "Save a campaign's sheet with its links", Args: cobra.ExactArgs(1)}
	output := cmd.Flags().StringP("output", "o", "-", sheetOutputUsage)
	failed := cmd.Flags().Bool("failed", false, "only the rows with an error")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return saveSheet(cmd.Context(), client, args[0], url.Values{"failed": {strconv.FormatBool(*failed)}}, *output)
	}
	return cmd
}

func campaignReportCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report ID",
		Short:   "Save a campaign's sheet with each recipient's clicks",
		Example: "  hopline campaign report 12 --not-clicked -o remind.xlsx",
		Args:    cobra.ExactArgs(1),
	}
	flags, form := cmd.Flags(), formFlags{}
	output := flags.StringP("output", "o", "-", sheetOutputUsage)
	clicked := flags.Bool("clicked", false, "only the recipients who clicked")
	silent := flags.Bool("not-clicked", false, "only the recipients who did not")
	form.add(flags, "tz", "time `zone` of click times (default the workspace's)")
	cmd.MarkFlagsMutuallyExclusive("clicked", "not-clicked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query := form.values()
		if query.Set("report", "true"); flags.Changed("clicked") || *silent {
			query.Set("clicked", strconv.FormatBool(*clicked))
		}
		if err := saveSheet(cmd.Context(), client, args[0], query, *output); err != nil {
			return form.explain(err)
		}
		var reach struct{ Recipients, Clicked int64 }
		if err := client.get(cmd.Context(), campaignPath(args[0])+"/reach", &reach); err != nil {
			return err
		}
		notice("%d of %d recipients clicked (%.1f%%).", reach.Clicked, reach.Recipients, 100*float64(reach.Clicked)/float64(max(reach.Recipients, 1)))
		return nil
	}
	return cmd
}

func campaignActionCommand(client *jobClient, action, summary string) *cobra.Command {
	return &cobra.Command{
		Use:   action + " ID",
		Short: summary,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var job sheetJob
			if err := client.call(cmd.Context(), http.MethodPost, campaignPath(args[0])+"/"+action, nil, &job); err != nil {
				return err
			}
			notice("Campaign %s has %s for %s; its state is %s.", job.ID, counted(job.Created, "link"), counted(job.Rows, "row"), job.State)
			return nil
		},
	}
}

func deleteCampaignCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete ID",
		Short: "Delete a campaign, its sheet and its links for good",
		Args:  cobra.ExactArgs(1),
	}
	yes := cmd.Flags().Bool("yes", false, "confirm that links which have been sent will stop working")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var job sheetJob
		if err := client.get(cmd.Context(), campaignPath(args[0]), &job); err != nil {
			return err
		}
		if !*yes {
			return fmt.Errorf("this would end the %s of %q for good; add --yes to do it", counted(job.Created, "link"), job.Name)
		}
		response, err := client.do(cmd.Context(), http.MethodDelete, campaignPath(args[0]), nil, nil)
		if err != nil {
			return err
		}
		if response.StatusCode == http.StatusAccepted {
			notice("Campaign %s is still being deleted at the server.", job.ID)
		} else {
			notice("Deleted campaign %s and its %s.", job.ID, counted(job.Created, "link"))
		}
		return response.Body.Close()
	}
	return cmd
}
