package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	ageMagic      = "age-encryption.org/"
	maxKeyFile    = 1 << 20
	minPassphrase = 12
)

// backupKeys are the flags that lock and open a backup. No error repeats a
// flag's value, which may be a secret that was typed in place of a file's name.
type backupKeys struct {
	encryptTo                []string
	identity, passphraseFile string
}

// recipients returns none for a backup that is not to be encrypted. given says
// whether a flag was set: an empty value, as from an unset variable, is an error.
func (k *backupKeys) recipients(given func(flag string) bool) (all []age.Recipient, err error) {
	toKeys := given("encrypt-to") || len(k.encryptTo) > 0
	if given("passphrase-file") || k.passphraseFile != "" {
		if toKeys {
			return nil, errors.New("give --encrypt-to or --passphrase-file, not both")
		}
		return k.passphraseRecipient()
	}
	if toKeys && len(k.encryptTo) == 0 {
		return nil, errors.New("--encrypt-to is empty")
	}
	for _, value := range k.encryptTo {
		some, err := parseRecipients(strings.TrimSpace(value))
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func parseRecipients(text string) (all []age.Recipient, err error) {
	if !strings.HasPrefix(text, "age1") && !strings.HasPrefix(text, "AGE-SECRET-KEY-") {
		if text, err = readKeyFile("--encrypt-to", text); err != nil {
			return nil, fmt.Errorf("%w; give a public key (age1...) or a file of them", err)
		}
	}
	if strings.Contains(text, "AGE-SECRET-KEY-") {
		return nil, errors.New("--encrypt-to was given a secret key; give its public key, which 'age-keygen -y' prints")
	}
	if all, err = age.ParseRecipients(strings.NewReader(text)); err != nil { //nolint:staticcheck // takes post-quantum keys, and the X25519 ones that most people have
		return nil, errors.New("--encrypt-to takes whole public keys of age (age1...), in a file one to a line")
	}
	return all, nil
}

func (k *backupKeys) passphraseRecipient() ([]age.Recipient, error) {
	passphrase, err := k.passphrase()
	if err != nil {
		return nil, err
	}
	if utf8.RuneCountInString(passphrase) < minPassphrase {
		return nil, fmt.Errorf("the passphrase must have at least %d characters", minPassphrase)
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	return []age.Recipient{recipient}, err
}

func (k *backupKeys) passphrase() (string, error) {
	text, err := readKeyFile("--passphrase-file", k.passphraseFile)
	if err != nil {
		return "", err
	}
	if text = strings.TrimRight(text, "\r\n"); text == "" || strings.ContainsAny(text, "\r\n\x00\ufffd") {
		return "", errors.New("--passphrase-file must hold one line of UTF-8 text")
	}
	return text, nil
}

func (k *backupKeys) identities() (all []age.Identity, err error) {
	if k.identity != "" {
		text, err := readKeyFile("--identity", k.identity)
		if err != nil {
			return nil, err
		}
		if all, err = age.ParseIdentities(strings.NewReader(text)); err != nil {
			return nil, errors.New("--identity must name a file of secret keys (AGE-SECRET-KEY-...), as age-keygen writes it")
		}
	}
	if k.passphraseFile == "" {
		return all, nil
	}
	passphrase, err := k.passphrase()
	if err != nil {
		return nil, err
	}
	identity, err := age.NewScryptIdentity(passphrase)
	return append(all, identity), err
}

// readKeyFile returns a file's text, whichever byte order mark an editor gave it.
func readKeyFile(flag, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot open the file of %s: %w", flag, errors.Unwrap(err))
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxKeyFile+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	if len(text) > maxKeyFile {
		return "", fmt.Errorf("the file of %s is larger than the limit of 1 MiB", flag)
	}
	return string(text), nil
}

// encrypting returns write itself if there are no recipients.
func encrypting(recipients []age.Recipient, write func(io.Writer) error) func(io.Writer) error {
	if len(recipients) == 0 {
		return write
	}
	return func(w io.Writer) error {
		plain, err := age.Encrypt(w, recipients...)
		if err != nil {
			return err
		}
		if err := write(plain); err != nil {
			return err // without its last chunk, the file cannot pass for whole
		}
		return plain.Close()
	}
}

func isEncrypted(file io.ReaderAt) bool {
	start := make([]byte, len(ageMagic))
	n, _ := file.ReadAt(start, 0) // the backup's reader reports what cannot be read
	return string(start[:n]) == ageMagic
}

// open returns a backup's plain bytes, none of which it puts on a disk.
func (k *backupKeys) open(file *os.File) (io.ReadSeeker, error) {
	if !isEncrypted(file) {
		return file, nil
	}
	identities, err := k.identities()
	if err != nil {
		return nil, err
	}
	if len(identities) == 0 {
		return nil, errors.New("it is encrypted: give --identity with the file of its secret key, or --passphrase-file")
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	plain, size, err := age.DecryptReaderAt(file, info.Size(), identities...)
	if wrong := new(age.NoIdentityMatchError); errors.As(err, &wrong) {
		if len(wrong.StanzaTypes) == 1 && wrong.StanzaTypes[0] == "scrypt" {
			return nil, errors.New("it is encrypted with a passphrase, and --passphrase-file does not give the right one")
		}
		return nil, errors.New("it is encrypted to a public key, and --identity does not give its secret key")
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	return io.NewSectionReader(plain, 0, size), nil
}
