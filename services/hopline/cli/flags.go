package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/hopline/hopline/services/hopline/server"
)

// fillFlags gives each flag that is not on the command line its value from the
// environment, or else from the --config file.
func fillFlags(cmd *cobra.Command) (err error) {
	flags := cmd.Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "HOPLINE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := server.Unquote(os.Getenv(name)); value != "" && !flag.Changed && flag.Name != "help" && flag.Name != "version" {
			if failure := errors.Join(flags.Set(flag.Name, value), flags.SetAnnotation(flag.Name, fromEnvironment, nil)); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
			}
		}
	})
	path, _ := flags.GetString("config")
	if err != nil || path == "" {
		return err
	}
	if err := readConfig(cmd, path); err != nil {
		return fmt.Errorf("--config %s: %w", path, err)
	}
	return nil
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
	list, isList := flag.Value.(interface{ Values() *[]string })
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Kind == yaml.SequenceNode && isList && node.Decode(list.Values()) == nil:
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
