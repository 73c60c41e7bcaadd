package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/link"
)

const linksPath = "/api/v1/links"

// shownLink is a link, as the API describes it.
type shownLink struct {
	ShortURL                string `json:"short_url"`
	Code, URL, State, Title string
	Clicks                  int64
}

func linkCommand() *cobra.Command {
	client := &jobClient{}
	cmd := client.family("link", "List, show, change and delete links",
		listLinksCommand(client), getLinkCommand(client), setLinkCommand(client),
		linkActionCommand(client, "delete", http.MethodDelete, "", "Move a link to the recycle bin"),
		linkActionCommand(client, "restore", http.MethodPost, "/restore", "Bring a link back from the recycle bin"),
		linkActionCommand(client, "purge", http.MethodPost, "/purge", "Erase a link that is in the recycle bin"),
		linkStatsCommand(client), linkQRCommand(client))
	cmd.Long = cmd.Short + ".\n\nA LINK is a code, or a whole short URL."
	return cmd
}

func listLinksCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List links, newest first", Args: cobra.NoArgs}
	flags, filter := cmd.Flags(), linkFilterFlags(cmd.Flags())
	filter.add(flags, "external_id", "only the link with this external `id`")
	filter.add(flags, "sort", "`order`: created or clicks (default created)")
	limit := flags.Uint32("limit", 100, "the most links to list, or 0 for all")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query := filter.values()
		if flags.Changed("external-id") { // the server refuses an empty one, which would list everything
			query.Set("external_id", *filter["external_id"])
		}
		links, more, err := listed[shownLink](cmd.Context(), client, linksPath, query, int(*limit))
		if err != nil {
			return filter.explain(err)
		}
		rows := [][]string{{"LINK", "STATE", "CLICKS", "URL", "TITLE"}}
		for _, l := range links {
			rows = append(rows, []string{l.ShortURL, l.State, fmt.Sprint(l.Clicks), l.URL, l.Title})
		}
		if more {
			defer notice("There are more; --limit 0 lists all.")
		}
		return printRows(rows)
	}
	return cmd
}

// linkRef is the link that an argument names.
type linkRef link.Ref

// path returns the address of one of the link's routes.
func (r linkRef) path(route string, query url.Values) string {
	if r.Domain != "" {
		query.Set("domain", r.Domain)
	}
	return linksPath + "/" + url.PathEscape(r.Code) + route + "?" + query.Encode()
}

// onLink makes cmd take one link as its argument.
func onLink(cmd *cobra.Command, run func(context.Context, linkRef) error) *cobra.Command {
	domain := cmd.Flags().String("domain", "", "`host` of the code's short domain")
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), completeFrom(linksPath, "code", true)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ref := linkRef{Domain: *domain, Code: strings.TrimSpace(args[0])}
		if short, err := url.Parse(ref.Code); err == nil && short.Host != "" {
			ref = linkRef{Domain: short.Hostname(), Code: strings.Trim(short.Path, "/")}
		}
		if !link.MayExist(ref.Code) {
			return fmt.Errorf("%.80q is neither a code nor a short URL", args[0])
		}
		return run(cmd.Context(), ref)
	}
	return cmd
}

func getLinkCommand(client *jobClient) *cobra.Command {
	return onLink(&cobra.Command{Use: "get LINK", Short: "Show a link"}, func(ctx context.Context, ref linkRef) error {
		var members map[string]json.RawMessage
		if err := client.get(ctx, ref.path("", url.Values{}), &members); err != nil {
			return err
		}
		return printMembers(members)
	})
}

func setLinkCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set LINK",
		Short: "Change a link",
		Long:  "Change a link. An option that is not given stays, and one that is given as '' is cleared.",
		Example: `  hopline link set spring --destination https://example.com/summer --expires-at ''
  hopline link set spring --disabled=false`,
	}
	fields := newJSONFlags(cmd.Flags())
	fields.addAs("destination", "url", asText, "the new destination `URL`")
	fields.addLinkOptions()
	return onLink(cmd, func(ctx context.Context, ref linkRef) error {
		// That mistake would send the key to the destination.
		_, standing := cmd.Flag("url").Annotations[fromEnvironment]
		if server, err := url.Parse(client.URL); err == nil && !standing && strings.Trim(server.RequestURI(), "/") != "" {
			return errors.New("--url is the address of the server; change where a link leads with --destination")
		}
		var members map[string]json.RawMessage
		if err := fields.patch(ctx, client, ref.path("", url.Values{}), &members); err != nil {
			return err
		}
		return printMembers(members)
	})
}

func linkActionCommand(client *jobClient, action, method, route, summary string) *cobra.Command {
	return onLink(&cobra.Command{Use: action + " LINK", Short: summary}, func(ctx context.Context, ref linkRef) error {
		if err := client.call(ctx, method, ref.path(route, url.Values{}), nil, nil); err != nil {
			return err
		}
		notice("The link %s is %sd.", ref.Code, action)
		return nil
	})
}

func linkQRCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "qr LINK", Short: "Save a link's QR code", Example: "  hopline link qr spring -o spring.svg"}
	flags, form := cmd.Flags(), formFlags{}
	output := flags.StringP("output", "o", "", "`file` to write, .png or .svg; - is standard output (default CODE.png)")
	form.add(flags, "format", "png or svg (default by the file's name)")
	form.add(flags, "size", "width in `pixels`")
	form.add(flags, "error_correction", "`level`: L, M, Q or H (default M)")
	return onLink(cmd, func(ctx context.Context, ref linkRef) error {
		query := form.values()
		name := cmp.Or(*output, strings.ReplaceAll(ref.Code, "/", "-")+"."+cmp.Or(query.Get("format"), "png"))
		query.Set("format", cmp.Or(query.Get("format"), strings.ToLower(strings.TrimPrefix(filepath.Ext(name), ".")), "png"))
		out, err := createOutput(name, "")
		if err != nil {
			return err
		}
		defer out.discard()
		response, err := client.do(ctx, http.MethodGet, ref.path("/qr", query), nil, nil)
		if err != nil {
			return form.explain(err)
		}
		defer response.Body.Close()
		if err := out.fill(response.Body); err != nil || name == "-" {
			return err
		}
		notice("Saved %s.", name)
		return nil
	})
}
