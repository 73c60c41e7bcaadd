package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// fromEnvironment annotates a flag that was not on the command line.
const fromEnvironment = "from-environment"

// settleEncoding keeps HOPLINE_ENCODING, which is set once for all files, from
// garbling one that is UTF-8. The first argument names the file.
func (o *fileOptions) settleEncoding(cmd *cobra.Command, args []string) error {
	flag := cmd.Flags().Lookup("encoding")
	if _, standing := flag.Annotations[fromEnvironment]; !standing {
		return nil
	}
	file, size, err := openUpload(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	asUTF8, asNamed, err := sheet.Fits(file, size, flag.Value.String())
	switch {
	case err != nil:
		return fmt.Errorf("read %s with HOPLINE_ENCODING: %w", args[0], err)
	case asUTF8 && asNamed:
		return fmt.Errorf("%s reads both as UTF-8 and as %s, which HOPLINE_ENCODING names; give --encoding utf-8 or --encoding %[2]s", args[0], flag.Value)
	case asUTF8:
		*o.formFlags["encoding"] = ""
	}
	return nil
}
