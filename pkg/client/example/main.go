// Example shortens a URL through RPC, with the key in HOPLINE_KEY:
//
//	go run ./pkg/client/example -code spring https://example.com/sale
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/hopline/hopline/pkg/client"
	"github.com/hopline/hopline/pkg/hoplinev1"
)

func main() {
	address := flag.String("address", "127.0.0.1:8081", "the creator's --rpc-listen")
	code := flag.String("code", "", "a code of your own")
	flag.Parse()

	links, err := client.New(os.Getenv("HOPLINE_KEY"), *address)
	if err != nil {
		log.Fatal(err)
	}
	created, err := links.CreateLink(context.Background(), &hoplinev1.CreateLinkRequest{Url: flag.Arg(0), Code: *code})
	switch {
	case client.Code(err) == client.CodeCodeTaken:
		log.Fatalf("%q is taken: choose another code", *code)
	case err != nil:
		log.Fatal(err)
	}
	fmt.Println(created.GetLink().GetShortUrl())
}
