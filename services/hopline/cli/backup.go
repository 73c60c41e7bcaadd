package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/platform/wholefile"
	"github.com/hopline/hopline/services/internal/store/backupfile"
	"github.com/hopline/hopline/services/internal/store/maintenance"
)

func backupCommand() *cobra.Command {
	var keys backupKeys
	var cmd *cobra.Command
	cmd = operation(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole installation to one file",
		Long: `Write accounts, links, clicks and totals to FILE, or with "-" to standard output.
The servers may go on running. An earlier backup in FILE is replaced only once
the new one is complete.

The file holds recipients' details, password hashes, private keys and visitors'
addresses. --encrypt-to or --passphrase-file encrypts it, in the format of age.`,
		Example: `  hopline backup hopline.backup
  hopline backup hopline.backup.age --encrypt-to age1... --config /etc/hopline/cluster.yaml`,
		Args: oneFile,
	}, func(ctx context.Context, p *server.Process, args []string) error {
		if args[0] == "-" && ctx.Value(answersKey{}) != nil {
			return errors.New("--json needs standard output for itself; name a file")
		}
		recipients, err := keys.recipients(cmd.Flags().Changed)
		if err != nil {
			return err
		}
		s, err := p.OpenStore(ctx, false)
		if err != nil {
			return err
		}
		var contents maintenance.Contents
		err = writeBackup(args[0], len(recipients) > 0, encrypting(recipients, func(w io.Writer) (err error) {
			contents, err = maintenance.Backup(ctx, s, w)
			return err
		}))
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Backed up %s.\n", summarize(contents))
		setAnswer(ctx, figuresOf(contents))
		return nil
	})
	cmd.Flags().StringSliceVar(&keys.encryptTo, "encrypt-to", nil, "encrypt to this public `key` of age, or to those in this file; may be repeated")
	cmd.Flags().StringVar(&keys.passphraseFile, "passphrase-file", "", "encrypt with the passphrase in this `file`")
	return cmd
}

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("name one file, as in '%s hopline.backup'", cmd.CommandPath())
	}
	return nil
}

func summarize(c maintenance.Contents) string {
	return fmt.Sprintf("%s in %s, and %s", counted(c["links"], "link"), counted(c["link_groups"], "group"), counted(c["click_log"], "logged request"))
}

func figuresOf(c maintenance.Contents) object {
	return object{"links": c["links"], "groups": c["link_groups"], "logged_requests": c["click_log"]}
}

func writeBackup(path string, encrypted bool, write func(io.Writer) error) error {
	if path == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup is binary: name a file, or redirect the output")
		}
		return write(os.Stdout)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return wholefile.Replace(path, write)
	case !info.Mode().IsRegular(): // such as a pipe
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	case info.Size() > 0:
		if err := checkReplaceable(path, encrypted); err != nil {
			return err
		}
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return wholefile.Replace(path, write)
}

// checkReplaceable takes any file of age for a backup, since it has no key to look inside.
func checkReplaceable(path string, encrypted bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if isEncrypted(file) {
		if encrypted {
			return nil
		}
		return fmt.Errorf("%s is encrypted, so it was left alone: give --encrypt-to or --passphrase-file, or name another file", path)
	}
	if _, err = backupfile.NewReader(file); err != nil && !errors.Is(err, backupfile.ErrDamaged) {
		return fmt.Errorf("%s exists and is not a backup, so it was left alone", path)
	}
	return nil
}

func restoreCommand() *cobra.Command {
	var verifyOnly bool
	var keys backupKeys
	cmd := operation(&cobra.Command{
		Use:   "restore FILE",
		Short: "Make a new installation from a backup",
		Long: `Fill a new --data folder, or a new database name in --mysql, from FILE or with
"-" from standard input. The engine and the number of shards may differ from the
original's. The whole file is checked first, and nothing is ever overwritten.

Start no server on the new storage until this has finished.`,
		Example: `  hopline restore hopline.backup --data ./restored
  hopline restore hopline.backup.age --identity key.txt --data ./restored
  hopline restore hopline.backup --shards 32 --mysql 'hopline:PASSWORD@tcp(db0:3306)/hopline'`,
		Args: oneFile,
	}, func(ctx context.Context, p *server.Process, args []string) error {
		stored, err := openRereadable(p, args[0])
		if err != nil {
			return err
		}
		file, err := keys.open(stored)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		header, contents, err := maintenance.Verify(ctx, file)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		description := summarize(contents) + ", as of " + header.Started.Format(time.RFC3339)
		answer := figuresOf(contents)
		answer["as_of"] = header.Started
		if verifyOnly {
			setAnswer(ctx, answer)
			fmt.Printf("The backup is whole: %s.\n", description)
			return nil
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		s, err := p.OpenStore(ctx, true)
		if err != nil {
			return err
		}
		if err := maintenance.Restore(ctx, s, file); err != nil {
			return err
		}
		answer["shards"] = len(s.Shards())
		setAnswer(ctx, answer)
		fmt.Printf("Restored %s, to %s.\n", description, counted(int64(len(s.Shards())), "shard"))
		return nil
	}, "shards")
	cmd.Flags().BoolVar(&verifyOnly, "verify-only", false, "check the file, and restore nothing")
	cmd.Flags().StringVar(&keys.identity, "identity", "", "decrypt with a secret key in this `file` of age-keygen")
	cmd.Flags().StringVar(&keys.passphraseFile, "passphrase-file", "", "decrypt with the passphrase in this `file`")
	return cmd
}

// openRereadable copies a pipe to a temporary file, since a backup is read twice.
func openRereadable(p *server.Process, path string) (file *os.File, err error) {
	if file = os.Stdin; path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		p.OnClose(file.Close)
	}
	if info, err := file.Stat(); err != nil || info.Mode().IsRegular() || info.IsDir() {
		return file, err
	}
	copied, err := os.CreateTemp("", "hopline-restore-")
	if err != nil {
		return nil, err
	}
	p.OnClose(func() error { return errors.Join(copied.Close(), os.Remove(copied.Name())) })
	if _, err := io.Copy(copied, file); err != nil {
		return nil, err
	}
	_, err = copied.Seek(0, io.SeekStart)
	return copied, err
}
