package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/link"
)

const groupsPath = "/api/v1/groups"

type shownGroup struct {
	ID, Name string
	Archived bool
}

func groupCommand() *cobra.Command {
	client := &jobClient{}
	list := listCommand(client, "List the groups", groupsPath, []string{"ID", "ARCHIVED", "NAME"}, func(g shownGroup) []string {
		return []string{g.ID, fmt.Sprint(g.Archived), g.Name}
	})
	create := &cobra.Command{Use: "create NAME", Short: "Make a group and print its id", Args: cobra.ExactArgs(1)}
	fields := newJSONFlags(create.Flags())
	fields.add("code_strategy", asText, "`strategy` of its codes: snowflake, random, hash or counter")
	fields.add("code_length", asNumber, "`length` of its codes")
	create.RunE = func(cmd *cobra.Command, args []string) error {
		var made shownGroup
		if err := fields.create(cmd.Context(), client, groupsPath, "name", args[0], &made); err != nil {
			return err
		}
		fmt.Println(made.ID)
		return nil
	}
	return client.family("group", "List and make groups of links", list, create)
}

// clientOf returns a client with the settings of a client command.
func clientOf(cmd *cobra.Command) *jobClient {
	value := func(name string) string { return cmd.Flag(name).Value.String() }
	return &jobClient{apiClient: apiClient{URL: value("url"), Key: value("key"), data: value("data"), workspace: value("workspace")}}
}

// acceptGroupNames turns a name in --group into its id before cmd runs.
func acceptGroupNames(cmd *cobra.Command) {
	flag, run := cmd.Flag("group"), cmd.RunE
	flag.Usage = strings.Replace(flag.Usage, "`id`", "`name` or id", 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flag.Value.String() == "" {
			return run(cmd, args)
		}
		id, err := findGroup(cmd.Context(), clientOf(cmd), flag.Value.String())
		if err != nil {
			return fmt.Errorf("--group: %w", err)
		}
		if single, ok := flag.Value.(*singleValue); ok {
			single.text = ""
		}
		if err := flag.Value.Set(id); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

// findGroup takes a number for an id if a group has it. A name's case counts only
// where that tells groups apart.
func findGroup(ctx context.Context, client *jobClient, name string) (id string, err error) {
	if _, err := link.ParseGroupID(name); err == nil {
		if err := client.get(ctx, groupsPath+"/"+url.PathEscape(name), nil); !hasStatus(err, http.StatusNotFound) {
			return name, err
		}
	}
	name = strings.TrimSpace(name)
	groups, _, err := listed[shownGroup](ctx, client, groupsPath, url.Values{"q": {name}}, 0)
	if err != nil {
		return "", err
	}
	exact := slices.ContainsFunc(groups, func(g shownGroup) bool { return g.Name == name })
	var ids []string
	for _, g := range groups {
		if g.Name == name || !exact && strings.EqualFold(g.Name, name) {
			ids = append(ids, g.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("there is no group with the name or id %q; see 'hopline group list'", name)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%d groups are named %q; give one of the ids %s", len(ids), name, strings.Join(ids, ", "))
}
