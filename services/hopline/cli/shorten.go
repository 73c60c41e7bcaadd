package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/link"
)

func shortenCommand() *cobra.Command {
	var client apiClient
	var draft struct {
		URL       string      `json:"url"`
		Code      string      `json:"code"`
		Domain    string      `json:"domain"`
		Group     string      `json:"group"`
		Title     string      `json:"title"`
		Tags      server.List `json:"tags"`
		ExpiresAt string      `json:"expires_at,omitempty"`
		Reuse     bool        `json:"reuse"`
	}
	cmd := &cobra.Command{
		Use:     "shorten URL",
		Short:   "Make a short link and print it",
		Example: "  hopline shorten https://example.com/spring-sale --code spring",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// JSON would replace the bad bytes, and the link would lead elsewhere.
			if draft.URL = args[0]; !utf8.ValidString(draft.URL + draft.Code + draft.Title) {
				return errors.New("the arguments are not UTF-8: check the terminal's encoding")
			}
			var err error
			if draft.URL, err = urlArgument(draft.URL); err != nil {
				return err
			}
			var made struct {
				ShortURL string `json:"short_url"`
			}
			if err := client.call(cmd.Context(), http.MethodPost, "/api/v1/links", draft, &made); err != nil {
				return err
			}
			fmt.Println(made.ShortURL)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.Code, "code", "", "a code of your own")
	flags.StringVar(&draft.Domain, "domain", "", "`host` of the short domain")
	flags.StringVar(&draft.Group, "group", "", "`id` of the group")
	flags.StringVar(&draft.Title, "title", "", "a title")
	flags.Var(&draft.Tags, "tags", "tags, separated by commas")
	flags.StringVar(&draft.ExpiresAt, "expires-at", "", "RFC 3339 `time` at which the link stops working")
	flags.BoolVar(&draft.Reuse, "reuse", false, "return the link that an identical request made")
	client.bind(flags)
	return cmd
}

// urlArgument takes the URL out of shared text. Scripts pass URLs with blanks in
// them too, so where the end is unclear, one that starts as a URL stands as it is.
func urlArgument(text string) (string, error) {
	url, err := link.TypedURL("url", text)
	if !strings.Contains(text, "://") || err != nil && strings.HasPrefix(text, "http") {
		return text, nil
	}
	return url, err
}
