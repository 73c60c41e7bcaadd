package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/xhit/go-str2duration/v2"
)

// acceptDays lets every duration flag of cmd and its subcommands be written in
// days too, so that 30d and 720h are the same everywhere.
func acceptDays(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "duration" {
			flag.Value = durationWithDays{flag.Value}
			flag.DefValue = inDays(flag.DefValue)
		}
	})
	for _, sub := range cmd.Commands() {
		acceptDays(sub)
	}
}

type durationWithDays struct{ pflag.Value }

func (d durationWithDays) Set(text string) error {
	duration, err := str2duration.ParseDuration(text)
	if err != nil {
		return errors.New("expected a time such as 90s, 12h or 30d")
	}
	return d.Value.Set(duration.String())
}

// inDays shortens a default for the help, as from 720h0m0s to 30d. pflag leaves out a default of "0".
func inDays(text string) string {
	duration, _ := time.ParseDuration(text) // pflag wrote it
	switch {
	case duration == 0:
		return "0"
	case duration%day == 0:
		return fmt.Sprintf("%dd", duration/day)
	}
	return str2duration.String(duration)
}

const day = 24 * time.Hour
