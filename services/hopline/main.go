// Hopline is a self-hosted short-link system. Run "hopline help" for its commands.
package main

import (
	"os"
	_ "time/tzdata" // statistics and sheets take any zone, also where the system has none

	"github.com/hopline/hopline/services/hopline/cli"
)

// version is set by scripts/release.
var version = "dev"

func main() { os.Exit(cli.Run(version)) }
