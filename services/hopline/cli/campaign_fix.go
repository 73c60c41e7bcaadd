package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

// fixRequest is the body of a fix.
type fixRequest struct {
	Find    string `json:"find"`
	Replace string `json:"replace"`
	DryRun  bool   `json:"dry_run"`
}

// fixAnswer is a fix, or its preview.
type fixAnswer struct {
	ID, State, Error                             string
	Matched, Changed, Skipped, Restored, Invalid int64
	Samples                                      []struct{ Before, After, Error string }
}

func fixCommand(client *jobClient) *cobra.Command {
	var request fixRequest
	var group, imported, undo string
	cmd := &cobra.Command{
		Use:   "fix ID",
		Short: "Find and replace in a campaign's destinations, and print the id of the fix",
		Example: `  hopline campaign fix 12 --find /sprnig/ --replace /spring/ --dry-run
  hopline campaign fix 12 --undo 13`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := fixesPath(args, group, imported)
			switch {
			case err != nil:
				return err
			case !utf8.ValidString(request.Find + request.Replace):
				return errNotUTF8
			case undo != "":
				return undoFix(cmd.Context(), client, path+"/"+url.PathEscape(undo))
			case request.DryRun:
				return previewFix(cmd.Context(), client, path, request)
			}
			return applyFix(cmd.Context(), client, path, request)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Find, "find", "", "literal `text` to look for")
	flags.StringVar(&request.Replace, "replace", "", "`text` to put in its place")
	flags.BoolVar(&request.DryRun, "dry-run", false, "only show what would change")
	flags.StringVar(&undo, "undo", "", "`id` of a fix to reverse")
	flags.StringVar(&group, "group", "", "`id` of a group to fix, in place of a campaign")
	flags.StringVar(&imported, "import", "", "`id` of an import to fix, in place of a campaign")
	cmd.MarkFlagsRequiredTogether("find", "replace")
	cmd.MarkFlagsOneRequired("find", "undo")
	cmd.MarkFlagsMutuallyExclusive("find", "undo")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "undo")
	return cmd
}

func fixesPath(args []string, group, imported string) (string, error) {
	switch {
	case len(args) == 1 && group+imported == "":
		return campaignPath(args[0]) + "/rewrites", nil
	case len(args) == 0 && group != "" && imported == "":
		return "/api/v1/groups/" + url.PathEscape(group) + "/rewrites", nil
	case len(args) == 0 && group == "" && imported != "":
		return importsPath + "/" + url.PathEscape(imported) + "/rewrites", nil
	}
	return "", errors.New("give one of the id of a campaign, --group and --import")
}

func previewFix(ctx context.Context, client *jobClient, path string, request fixRequest) error {
	var fix fixAnswer
	if err := client.call(ctx, http.MethodPost, path, request, &fix); err != nil {
		return err
	}
	for _, sample := range fix.Samples {
		fmt.Printf("- %s\n+ %s\n", sample.Before, sample.After)
		if sample.Error != "" {
			fmt.Println("!", sample.Error)
		}
	}
	if fix.Invalid > 0 {
		return fmt.Errorf("%d of the %d results would be invalid, so the fix would be refused", fix.Invalid, fix.Matched)
	}
	fmt.Printf("%s would change.\n", counted(fix.Matched, "link"))
	return nil
}

func applyFix(ctx context.Context, client *jobClient, path string, request fixRequest) error {
	var fix fixAnswer
	checking := progress("Checking every result", -1, false)
	err := client.postJSON(ctx, path+"?wait=false", "", request, &fix)
	if endProgress(checking); err != nil {
		return err
	}
	fmt.Println(fix.ID)
	if err := fix.await(ctx, client, path+"/"+fix.ID, "Fixing"); err != nil {
		return err
	}
	notice("Changed %s. To reverse it, replace --find and --replace with --undo %s", counted(fix.Changed, "link"), fix.ID)
	if fix.Skipped > 0 {
		return fmt.Errorf("left %s alone, whose new destinations became invalid meanwhile", counted(fix.Skipped, "link"))
	}
	return nil
}

func undoFix(ctx context.Context, client *jobClient, path string) error {
	var fix fixAnswer
	if err := client.callPatiently(ctx, http.MethodPost, path+"/undo?wait=false", nil, &fix); err != nil {
		return err
	}
	if err := fix.await(ctx, client, path, "Undoing"); err != nil {
		return err
	}
	notice("Restored %s.", counted(fix.Restored, "link"))
	if kept := fix.Changed - fix.Restored; kept > 0 {
		notice("Left %s that somebody has edited since.", counted(kept, "link"))
	}
	return nil
}

func (f *fixAnswer) await(ctx context.Context, client *jobClient, path, label string) error {
	err := client.follow(ctx, path, label, f, func() (int64, int64, bool) {
		if f.State == "undoing" {
			return f.Restored, f.Changed, true
		}
		return f.Changed, f.Matched, f.State == "running"
	})
	if err != nil || f.State != "failed" {
		return err
	}
	return fmt.Errorf("the fix stopped part of the way: %s; reverse it with --undo %s", f.Error, f.ID)
}
