package cli

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// formFlags are flags that go to the API as they are, by their names there.
type formFlags map[string]*string

func (f formFlags) add(flags *pflag.FlagSet, name, usage string) {
	value := &singleValue{}
	flags.Var(value, flagName(name), usage)
	f[name] = &value.text
}

// singleValue is a flag that may not be given two values, of which the last
// would silently shape every link.
type singleValue struct{ text string }

func (v *singleValue) String() string { return v.text }

func (v *singleValue) Type() string { return "string" }

func (v *singleValue) Set(text string) error {
	if v.text != "" && v.text != text {
		return fmt.Errorf("it is given twice, first as %q; give one", v.text)
	}
	v.text = text
	return nil
}

// addSwitch adds a flag that means true if it has no value.
func (f formFlags) addSwitch(flags *pflag.FlagSet, name, usage string) {
	value := &switchValue{}
	flags.VarPF(value, flagName(name), "", usage).NoOptDefVal = "true"
	f[name] = &value.text
}

type switchValue struct{ singleValue }

func (v *switchValue) Type() string { return "bool" }

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

func (f formFlags) values() url.Values {
	values := url.Values{}
	for name, value := range f {
		if *value != "" {
			values.Set(name, *value)
		}
	}
	return values
}

// furtherOption matches the options that an error names besides its own.
var furtherOption = regexp.MustCompile(`\b[a-z]+_column for `)

// explain rewords an error that starts with a field's name to name its flag.
func (f formFlags) explain(err error) error {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		if name, reason, _ := strings.Cut(refusal.Detail, ": "); f[name] != nil {
			return fmt.Errorf("--%s: %s", flagName(name), furtherOption.ReplaceAllStringFunc(reason, func(text string) string { return "--" + flagName(text) }))
		}
	}
	return err
}
