package cli

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/link"
)

// offerCompletions lets a shell complete the values of a client command's flags.
func offerCompletions(cmd *cobra.Command) {
	var states []string
	for _, state := range link.States() {
		states = append(states, string(state))
	}
	for name, complete := range map[string]cobra.CompletionFunc{
		"group": completeFrom(groupsPath, "name", true), "domain": completeFrom(domainsPath, "host", false),
		"state": cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp),
	} {
		_ = cmd.RegisterFlagCompletionFunc(name, complete) // fails for a flag that cmd lacks
	}
}

// completeFrom offers a field of the items on a list's first page, or nothing if
// the server is not quick to answer.
func completeFrom(path, field string, searchable bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (values []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		query := url.Values{"limit": {"200"}}
		if searchable {
			query.Set("q", typed)
		}
		var page struct{ Items []map[string]any }
		if fillFlags(cmd) != nil || clientOf(cmd).call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		for _, item := range page.Items {
			// Some shells expand what they are offered, and other people write these.
			if value, _ := item[field].(string); strings.HasPrefix(value, typed) && !strings.ContainsFunc(value, speaksToShell) {
				values = append(values, value)
			}
		}
		return values, cobra.ShellCompDirectiveNoFileComp
	}
}

func speaksToShell(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune("$`\\<>(){}", r) }
