package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/link"
)

func domainFileCommand(client *jobClient) *cobra.Command {
	return commandFamily("file", "Serve the files that WeChat, Apple and Android ask of a domain", &cobra.Command{
		Use:     "put HOST PATH FILE",
		Short:   "Serve FILE at PATH on a short domain, and print its URL",
		Example: "  hopline domain file put go.example.com .well-known/assetlinks.json assetlinks.json",
		Args:    cobra.ExactArgs(3),
		RunE:    client.putDomainFile,
	}, &cobra.Command{
		Use:   "list HOST",
		Short: "Print the URLs of a domain's files",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var page struct{ Items []struct{ URL string } }
			err := client.call(cmd.Context(), http.MethodGet, domainFiles(args[0]), nil, &page)
			for _, file := range page.Items {
				fmt.Println(file.URL)
			}
			return err
		},
	}, &cobra.Command{
		Use:   "delete HOST PATH",
		Short: "Stop serving a file",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return client.call(cmd.Context(), http.MethodDelete, domainFiles(args[0])+"/"+url.PathEscape(args[1]), nil, nil)
		},
	})
}

func domainCertificateCommand(client *jobClient) *cobra.Command {
	return &cobra.Command{
		Use: "certificate HOST", Short: "Show a domain's certificate, or why there is none",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeFrom(domainsPath, "host", false),
		RunE: func(cmd *cobra.Command, args []string) error {
			var members map[string]json.RawMessage
			if err := client.call(cmd.Context(), http.MethodGet, domainsPath+"/"+url.PathEscape(args[0])+"/certificate", nil, &members); err != nil {
				return err
			}
			return printMembers(members)
		},
	}
}

func domainFiles(host string) string { return domainsPath + "/" + url.PathEscape(host) + "/files" }

func (c *apiClient) putDomainFile(cmd *cobra.Command, args []string) error {
	file, err := os.Open(args[2])
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, link.MaxFileBytes+1))
	if err != nil {
		return err
	}
	if len(content) > link.MaxFileBytes {
		return fmt.Errorf("%s is larger than the limit of %d KB", args[2], link.MaxFileBytes>>10)
	}
	header := http.Header{"Content-Type": {mime.TypeByExtension(filepath.Ext(args[1]))}}
	response, err := c.do(cmd.Context(), http.MethodPut, domainFiles(args[0])+"/"+url.PathEscape(args[1]), header, bytes.NewReader(content))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var stored struct{ URL string }
	if err := json.NewDecoder(response.Body).Decode(&stored); err != nil {
		return err
	}
	fmt.Println(stored.URL)
	return nil
}
