package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/auth"
)

func resetPasswordCommand() *cobra.Command {
	var removeFactor bool
	cmd := operation(&cobra.Command{
		Use:   "reset-password NAME",
		Short: "Set an account's password",
		Long: `Set the password of an account, and sign it out everywhere. Its API keys stay.
If it had a password, it must connect single sign-on again.

The password is asked for, or read from the first line of standard input. This
opens the database, so give it the storage flags of serve, which may be running.`,
		Example: "  hopline reset-password ada@example.com",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, p *server.Process, args []string) error {
		return resetPassword(ctx, p, args[0], removeFactor)
	})
	cmd.Flags().BoolVar(&removeFactor, "remove-second-factor", false, "also remove the account's second factor")
	return cmd
}

func resetPassword(ctx context.Context, p *server.Process, name string, removeFactor bool) error {
	s, err := p.OpenStore(ctx, false)
	if err != nil {
		return err
	}
	guard, err := auth.New(ctx, auth.Config{Store: s, Log: p.Log()})
	if err != nil {
		return err
	}
	secret, err := readNewPassword()
	if err != nil {
		return err
	}
	service := accounts.New(accounts.Config{Store: s, Guard: guard, Log: p.Log()})
	reset, err := service.ResetPassword(ctx, name, secret)
	if err != nil {
		return err
	}
	fmt.Printf("The password of %s is set.\n", reset.Name)
	switch {
	case reset.SecondFactor && removeFactor:
		if err := service.ResetSecondFactor(ctx, reset.ID); err != nil {
			return err
		}
		fmt.Println("Its second factor is removed.")
	case reset.SecondFactor:
		fmt.Println("It also has a second factor. If that is lost, run this again with --remove-second-factor.")
	}
	setAnswer(ctx, object{"name": reset.Name, "second_factor": reset.SecondFactor && !removeFactor, "disabled": reset.Disabled})
	if reset.Disabled {
		fmt.Println("The account is disabled, and cannot sign in until an administrator enables it.")
	}
	return nil
}

func readNewPassword() (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		lines := bufio.NewScanner(os.Stdin)
		lines.Scan()
		return lines.Text(), lines.Err()
	}
	// In raw mode Ctrl-C arrives as input, so it ends the prompt and echo is restored.
	state, err := term.MakeRaw(terminal)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(terminal, state) }() // fails only if the terminal is gone
	prompt := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	secret, err := prompt.ReadPassword("New password: ")
	if err != nil {
		return "", errors.New("no password was given")
	}
	if again, _ := prompt.ReadPassword("Once more: "); again != secret {
		return "", errors.New("the two passwords differ")
	}
	return secret, nil
}
