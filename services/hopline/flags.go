package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

// fillFlags gives each flag that is not on the command line its value from the
// environment, or else from the --config file.
func fillFlags(cmd *cobra.Command) (err error) {
	flags := cmd.Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "HOPLINE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := unquote(os.Getenv(name)); value != "" && !flag.Changed && flag.Name != "help" && flag.Name != "version" {
			if failure := flags.Set(flag.Name, value); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
			}
		}
	})
	if path, _ := flags.GetString("config"); err == nil && path != "" {
		if err = readConfig(cmd, path); err != nil {
			return fmt.Errorf("--config %s: %w", path, err)
		}
	}
	return err
}

// unquote drops the quotes that a shell needs around a DSN, and that other
// readers of an env file leave in place.
func unquote(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return value[1 : len(value)-1]
	}
	return value
}

// configEntries returns names and values in turn. It reads every document, so
// that a line of "---" does not hide the settings below it.
func configEntries(path string) (entries []*yaml.Node, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		top := document.Content[0]
		if top.Kind != yaml.MappingNode && top.Tag != "!!null" {
			return nil, fmt.Errorf("line %d: expected lines like 'listen: 127.0.0.1:8080'", top.Line)
		}
		entries = append(entries, top.Content...)
	}
}

func readConfig(cmd *cobra.Command, path string) error {
	entries, err := configEntries(path)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(entries, 2) {
		name := strings.ReplaceAll(pair[0].Value, "_", "-")
		flag := cmd.Flags().Lookup(name)
		switch {
		case seen[name]:
			err = errors.New("is set twice")
		case flag == nil && !anyCommandHas(cmd.Root(), name): // one file can serve several commands
			err = errors.New("is not a setting; see 'hopline serve --help'")
		case flag != nil && !flag.Changed:
			err = setFromYAML(flag, pair[1])
		}
		if seen[name] = true; err != nil {
			return fmt.Errorf("line %d: %.40q %w", pair[0].Line, name, err)
		}
	}
	return nil
}

func anyCommandHas(cmd *cobra.Command, flag string) bool {
	return cmd.Flags().Lookup(flag) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return anyCommandHas(sub, flag) })
}

func setFromYAML(flag *pflag.Flag, node *yaml.Node) error {
	values, isList := flag.Value.(*list)
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Kind == yaml.SequenceNode && isList && node.Decode((*[]string)(values)) == nil:
	case node.Kind != yaml.ScalarNode:
		return errors.New("must be a single value")
	default:
		if err := flag.Value.Set(node.Value); err != nil {
			return fmt.Errorf("is not valid: %w", err)
		}
	}
	flag.Changed = true
	return nil
}

// list is a flag of comma-separated values. Unlike pflag's own it cannot fail,
// so no error quotes a secret.
type list []string

func (l *list) String() string { return strings.Join(*l, ",") }
func (*list) Type() string     { return "list" }

func (l *list) Set(text string) error {
	for value := range strings.SplitSeq(unquote(text), ",") {
		if value = strings.TrimSpace(value); value != "" {
			*l = append(*l, value)
		}
	}
	return nil
}

// byteSize is a flag such as 512KB or 64MB. The units count in powers of 1024.
type byteSize int64

func (*byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	n, unit := int64(*b), 0
	for ; n != 0 && n%1024 == 0 && unit < 4; unit++ {
		n /= 1024
	}
	return strconv.FormatInt(n, 10) + [...]string{"", "KB", "MB", "GB", "TB"}[unit]
}

func (b *byteSize) Set(text string) error {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), "B"), "I")
	shift := 0
	if i := strings.IndexAny(number, "KMGT"); i >= 0 && i == len(number)-1 {
		number, shift = number[:i], 10*(1+strings.IndexByte("KMGT", number[i]))
	}
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil || n < 0 || n > math.MaxInt64>>shift {
		return errors.New("expected a size such as 512KB, 64MB or 2GB")
	}
	*b = byteSize(n << shift)
	return nil
}

// tlsWithCA returns settings that trust the certificates in a PEM file, or nil
// if path is empty.
func tlsWithCA(flag, path string) (*tls.Config, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", flag, path)
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, nil
}
