package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const recipientsPath = "/api/v1/recipients"

func recipientCommand() *cobra.Command {
	client := &apiClient{}
	cmd := client.family("recipient", "Find, download or erase one person in all campaigns",
		searchRecipientCommand(client), downloadRecipientCommand(client), eraseRecipientCommand(client), recipientSettingsCommand(client))
	cmd.Long = cmd.Short + `.

A person is named by a phone number or an e-mail address. Without one as the argument,
it is read from standard input, which keeps it out of the shell's history.`
	return cmd
}

// personRequest is the body that names a person.
type personRequest struct {
	Value  string `json:"value"`
	Format string `json:"format,omitempty"`
}

func personOf(args []string) (personRequest, error) {
	if len(args) > 0 {
		return personRequest{Value: args[0]}, nil
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(os.Stderr, "Phone number or e-mail address: ")
	}
	line, err := bufio.NewReader(io.LimitReader(os.Stdin, 4096)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return personRequest{Value: strings.TrimSpace(line)}, err
}

// erase posts an erasure, and reports whether it was over when the server answered.
func (c *apiClient) erase(ctx context.Context, path string, in, out any) (over bool, err error) {
	response, err := c.post(ctx, path, in)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK, json.NewDecoder(response.Body).Decode(out)
}

type foundRows struct {
	Items []struct {
		Campaign string
		Name     string `json:"campaign_name"`
		Row      int64
		Cells    []string
		Links    []struct{ Clicks int64 }
	}
}

func searchRecipientCommand(client *apiClient) *cobra.Command {
	cmd := &cobra.Command{Use: "search [NUMBER|ADDRESS]", Short: "List the rows that hold a person", Args: cobra.MaximumNArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		person, err := personOf(args)
		if err != nil {
			return err
		}
		var found foundRows
		if err := client.call(cmd.Context(), http.MethodPost, recipientsPath+"/search", person, &found); err != nil {
			return err
		}
		if len(found.Items) == 0 {
			notice("No campaign holds this person.")
			return nil
		}
		rows := [][]string{{"CAMPAIGN", "NAME", "ROW", "CLICKS", "CELLS"}}
		for _, item := range found.Items {
			var clicks int64
			for _, l := range item.Links {
				clicks += l.Clicks
			}
			rows = append(rows, []string{item.Campaign, item.Name, fmt.Sprint(item.Row), fmt.Sprint(clicks), strings.Join(item.Cells, ", ")})
		}
		return printRows(rows)
	}
	return cmd
}

func downloadRecipientCommand(client *apiClient) *cobra.Command {
	cmd := &cobra.Command{Use: "download [NUMBER|ADDRESS]", Short: "Save all that is held of a person", Args: cobra.MaximumNArgs(1)}
	output := cmd.Flags().StringP("output", "o", "-", sheetOutputUsage)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		person, err := personOf(args)
		if err != nil {
			return err
		}
		out, err := createOutput(*output, "")
		if err != nil {
			return err
		}
		defer out.discard()
		person.Format = out.format()
		response, err := client.post(cmd.Context(), recipientsPath+"/download", person)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return out.fill(response.Body)
	}
	return cmd
}

func eraseRecipientCommand(client *apiClient) *cobra.Command {
	cmd := &cobra.Command{Use: "erase [NUMBER|ADDRESS]", Short: "Erase a person's rows and links for good; totals stay", Args: cobra.MaximumNArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		person, err := personOf(args)
		if err != nil {
			return err
		}
		var answer struct{ Erased int64 }
		over, err := client.erase(cmd.Context(), recipientsPath+"/erase", person, &answer)
		switch {
		case err != nil:
			return err
		case over:
			notice("Erased %s.", counted(answer.Erased, "row"))
		default:
			notice("The server is still erasing %s.", counted(answer.Erased, "row"))
		}
		return nil
	}
	return cmd
}

func recipientSettingsCommand(client *apiClient) *cobra.Command {
	cmd := &cobra.Command{Use: "settings", Short: "Show or change how long recipients are kept, and who sees them", Args: cobra.NoArgs}
	flags := cmd.Flags()
	days := flags.Int64("erase-after-days", 0, "erase the recipients of campaigns older than so many `days`, existing ones too; 0 is never")
	viewers := flags.Bool("viewers-see-recipients", false, "give viewers and read-only keys more than totals")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var settings struct {
			Days    *int64 `json:"erase_after_days,omitempty"`
			Viewers *bool  `json:"viewers_see_recipients,omitempty"`
		}
		method, body := http.MethodGet, any(nil)
		if flags.Changed("erase-after-days") {
			method, body, settings.Days = http.MethodPatch, &settings, days
		}
		if flags.Changed("viewers-see-recipients") {
			method, body, settings.Viewers = http.MethodPatch, &settings, viewers
		}
		var now struct {
			Days    int64 `json:"erase_after_days"`
			Viewers bool  `json:"viewers_see_recipients"`
		}
		if err := client.call(cmd.Context(), method, "/api/v1/workspace", body, &now); err != nil {
			return err
		}
		return printRows([][]string{{"erase-after-days", fmt.Sprint(now.Days)}, {"viewers-see-recipients", fmt.Sprint(now.Viewers)}})
	}
	return cmd
}

func eraseCampaignCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase ID",
		Short: "Erase the recipients' cells for good, from the rows and from the links",
		Long: `Erase the recipients' cells for good, from the rows and from the links.

Links lose the parts of their destinations that were made from cells, unless
--keep-links is given. Short codes and click totals stay.`,
		Example: "  hopline campaign erase 12 --keep city --keep-links",
		Args:    cobra.ExactArgs(1),
	}
	var kept struct {
		Columns []string `json:"keep,omitempty"`
		Links   bool     `json:"keep_links"`
	}
	cmd.Flags().StringArrayVar(&kept.Columns, "keep", nil, "`column` that stays, by header or letter; repeat it for more")
	cmd.Flags().BoolVar(&kept.Links, "keep-links", false, "leave destinations as they are, with the cells in them")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var job sheetJob
		over, err := client.erase(cmd.Context(), campaignPath(args[0])+"/erase", kept, &job)
		switch {
		case err != nil:
			return err
		case over:
			notice("The recipients of campaign %s are erased.", job.ID)
		default:
			notice("The server is still erasing the recipients of campaign %s.", job.ID)
		}
		return nil
	}
	return cmd
}
