package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hopline/hopline/services/internal/link"
)

// The most that shorten reads from standard input, and sends in one request.
const (
	maxInputBytes = 64 << 20
	linesAtOnce   = 500
)

func shortenCommand() *cobra.Command {
	client := &jobClient{}
	cmd := &cobra.Command{
		Use:   "shorten [URL]",
		Short: "Make a short link and print it",
		Long: `Make a short link and print it.

With no URL, or -, read one from each line of standard input. Each line of the output
belongs to the same line of the input, and is empty if that got no link.`,
		Example: `  hopline shorten https://example.com/spring-sale --code spring
  hopline shorten --group Newsletter --tags mail <urls.txt`,
		Args: cobra.MaximumNArgs(1),
	}
	fields := newJSONFlags(cmd.Flags())
	fields.standing = true
	fields.add("code", asText, "a code of your own")
	fields.add("domain", asText, "`host` of the short domain")
	fields.add("group", asText, "`id` of the group")
	fields.add("reuse", asSwitch, "return the link that an identical request made")
	fields.addLinkOptions()
	client.bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("give a URL, or pipe in one on each line")
		}
		if len(args) == 0 || args[0] == "-" {
			return shortenLines(cmd.Context(), client, fields)
		}
		url, err := urlArgument(args[0])
		if err != nil {
			return err
		}
		var made shownLink
		if err := fields.create(cmd.Context(), client, linksPath, "url", url, &made); err != nil {
			return err
		}
		fmt.Println(made.ShortURL)
		return nil
	}
	return cmd
}

// urlArgument takes the URL out of shared text. Scripts pass URLs with blanks in
// them too, so where the end is unclear, one that starts as a URL stands as it is.
func urlArgument(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", errNotUTF8
	}
	url, err := link.TypedURL("url", text)
	if !strings.Contains(text, "://") || err != nil && strings.HasPrefix(text, "http") {
		return text, nil
	}
	return url, err
}

// readLines takes the byte-order marks and line ends that editors and shells write.
func readLines(r io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxInputBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read standard input: %w", err)
	case len(data) > maxInputBytes:
		return nil, fmt.Errorf("standard input is longer than the limit of %d MB; use 'hopline campaign create'", maxInputBytes>>20)
	case !utf8.Valid(data) || slices.Contains(data, 0):
		return nil, errors.New("standard input is not UTF-8 text; save it as that")
	}
	text := strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), " \t\n\x1a")
	if text == "" {
		return nil, errors.New("standard input holds no URL")
	}
	return strings.Split(text, "\n"), nil
}

func shortenLines(ctx context.Context, client *jobClient, fields *jsonFlags) error {
	shared, err := fields.body()
	if err != nil {
		return err
	}
	lines, err := readLines(os.Stdin)
	if err != nil {
		return err
	}
	if len(lines) > 1 && (shared["code"] != nil || shared["external_id"] != nil) {
		return errors.New("--code and --external-id name one link, but standard input has several lines")
	}
	var done, failed int64
	for some := range slices.Chunk(lines, linesAtOnce) {
		results, err := shortenBatch(ctx, client, shared, some)
		if err != nil {
			return fmt.Errorf("stopped at line %d: %w", done+1, err)
		}
		for _, result := range results {
			fmt.Println(result.Link.ShortURL)
			if done++; result.Error != nil {
				failed++
				notice("Line %d: %v", done, fields.explain(result.Error))
			}
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s got no link", counted(failed, "line"))
	}
	return nil
}

type batchResult struct {
	Link  shownLink
	Error *apiError
}

// shortenBatch returns a result for each line, which is empty for an empty one.
func shortenBatch(ctx context.Context, client *jobClient, shared map[string]any, lines []string) ([]batchResult, error) {
	var drafts []map[string]any
	var places []int
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		url, _ := urlArgument(line) // the server says what is wrong with one that is unclear
		draft := maps.Clone(shared)
		draft["url"] = cmp.Or(url, line)
		drafts, places = append(drafts, draft), append(places, i)
	}
	results := make([]batchResult, len(lines))
	if len(drafts) == 0 {
		return results, nil
	}
	var answer struct{ Results []batchResult }
	if err := client.postJSON(ctx, linksPath+"/batch", "", map[string]any{"links": drafts}, &answer); err != nil {
		return nil, err
	}
	if len(answer.Results) != len(drafts) {
		return nil, errors.New("the server's answer has the wrong number of results")
	}
	for n, i := range places {
		results[i] = answer.Results[n]
	}
	return results, nil
}
