package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/xhit/go-str2duration/v2"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/platform/wholefile"
)

const eventPage = 1000

// eventReader prints the feed.
type eventReader struct {
	client                           apiClient
	follow                           bool
	types, since, cursor, cursorFile string
}

func eventsCommand() *cobra.Command {
	r := &eventReader{}
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the workspace's events, one JSON object a line",
		Example: `  hopline events --follow --types link.clicked
  hopline events --cursor-file crm.cursor >> events.jsonl`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&r.follow, "follow", "f", false, "wait for more, also through outages of the server")
	flags.StringVar(&r.types, "types", "", "only these `types`, such as link.clicked,click.reclassified")
	flags.StringVar(&r.since, "since", "", "start at this RFC 3339 `time`, or this long ago, such as 2h or 0s (default the oldest event)")
	flags.StringVar(&r.cursor, "cursor", "", "start after this `cursor`")
	flags.StringVar(&r.cursorFile, "cursor-file", "", "`file` that keeps the cursor from one run to the next")
	flags.Bool("json", false, "print JSON, as it does anyway")
	cmd.MarkFlagsMutuallyExclusive("cursor", "cursor-file")
	r.client.bind(flags)
	return cmd
}

// timeSince turns a duration into the time that long ago, and leaves other text to the server.
func timeSince(text string) string {
	if ago, err := str2duration.ParseDuration(text); err == nil {
		return time.Now().Add(-ago).Format(time.RFC3339Nano)
	}
	return text
}

func (r *eventReader) run(ctx context.Context) error {
	r.since = timeSince(r.since)
	if r.cursorFile != "" {
		saved, err := os.ReadFile(r.cursorFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		r.cursor = strings.TrimSpace(string(saved))
	}
	for reached := false; ; reached = true {
		events, next, err := r.fetch(ctx, r.follow && reached)
		if r.follow && ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := r.print(events, next); err != nil {
			return err
		}
		if len(events) < eventPage && (!r.follow || !wait.For(ctx, 500*time.Millisecond)) {
			return nil
		}
	}
}

// fetch, if patient, fails only when the server refuses for good.
func (r *eventReader) fetch(ctx context.Context, patient bool) (events []json.RawMessage, next string, err error) {
	query := url.Values{"types": {r.types}, "since": {r.since}, "cursor": {r.cursor}, "limit": {fmt.Sprint(eventPage)}}
	for first := true; ; first = false {
		var page struct {
			Items []json.RawMessage `json:"items"`
			Next  string            `json:"next_cursor"`
		}
		err := r.client.call(ctx, http.MethodGet, "/api/v1/events?"+query.Encode(), nil, &page)
		refusal, refused := errors.AsType[*apiError](err)
		if err == nil || !patient || ctx.Err() != nil || refused && refusal.Status < 500 && refusal.Status != http.StatusTooManyRequests {
			return page.Items, page.Next, err
		}
		if first {
			fmt.Fprintln(os.Stderr, "hopline: trying again:", err)
		}
		wait.For(ctx, 2*time.Second)
	}
}

// print saves the cursor last, so a crash can repeat events and never skips one.
func (r *eventReader) print(events []json.RawMessage, next string) error {
	for _, e := range events {
		if _, err := fmt.Printf("%s\n", e); err != nil {
			return err
		}
	}
	moved := next != r.cursor
	if r.cursor = next; !moved || r.cursorFile == "" {
		return nil
	}
	return wholefile.Write(r.cursorFile, []byte(next+"\n"))
}
