// Command pack writes the built-in table of countries and networks to its standard
// output. scripts/geo-table runs it.
package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hopline/hopline/services/internal/click/geo"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: pack YYYY-MM-DD FILE [FILE...]")
	}
	date, err := time.Parse(time.DateOnly, args[0])
	if err != nil {
		return err
	}
	table, err := geo.Pack(date, args[1:])
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(table)
	return err
}
