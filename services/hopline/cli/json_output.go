package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// equipClients gives what all client commands share to cmd and those below it:
// --json, and groups by name.
func equipClients(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		equipClients(sub)
	}
	if cmd.HasSubCommands() || cmd.RunE == nil || cmd.Flag("workspace") == nil {
		return
	}
	if cmd.Flag("json") == nil { // one that streams has its own
		offerJSON(cmd)
	}
	if cmd.Flag("group") != nil {
		acceptGroupNames(cmd)
	}
	offerCompletions(cmd)
}

// offerJSON adds --json, with which standard output has the answer alone. What the
// command would have printed there is dropped, since it may be a secret.
func offerJSON(cmd *cobra.Command) *cobra.Command {
	wanted, run := cmd.Flags().Bool("json", false, "print the answer as JSON"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*wanted {
			return run(cmd, args)
		}
		if output := cmd.Flag("output"); output != nil && output.Value.String() == "-" {
			return errors.New("--json needs standard output for itself; name a file with -o")
		}
		nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer nowhere.Close()
		kept, stdout := &answers{}, os.Stdout
		cmd.SetContext(context.WithValue(cmd.Context(), answersKey{}, kept))
		os.Stdout = nowhere
		err = run(cmd, args)
		os.Stdout = stdout
		return errors.Join(err, kept.print(err))
	}
	return cmd
}

type answersKey struct{}

// object is a JSON object.
type object = map[string]any

// setAnswer says what --json prints for a command that calls no API.
func setAnswer(ctx context.Context, answer object) {
	if a, _ := ctx.Value(answersKey{}).(*answers); a != nil {
		a.last, _ = json.Marshal(answer) // it holds only strings, numbers and times
	}
}

// answers keeps the last answer that a command got, with the pages of a list joined.
type answers struct {
	path          string
	last, refusal []byte
	// items is the list so far, if the answer is one. listName is its member.
	items    []json.RawMessage
	listName string
}

// keepAnswer notes a response, if the command was asked for JSON, and leaves it readable.
func keepAnswer(ctx context.Context, response *http.Response) error {
	a, _ := ctx.Value(answersKey{}).(*answers)
	address := response.Request.URL
	// A job's failed rows only illustrate the job, which is the answer.
	if a == nil || strings.HasSuffix(address.Path, "/rows") {
		return nil
	}
	if response.StatusCode == http.StatusNoContent {
		*a = answers{}
	}
	if !strings.Contains(response.Header.Get("Content-Type"), "json") {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	if response.StatusCode >= http.StatusMultipleChoices {
		a.refusal = body
		return nil
	}
	var list struct{ Items, Results []json.RawMessage }
	switch {
	case json.Unmarshal(body, &list) != nil || address.Path != a.path:
		a.items, a.listName = list.Items, ""
		if list.Results != nil {
			a.items, a.listName = list.Results, "results"
		}
	case address.Query().Get("cursor") != "":
		a.items, a.listName = append(a.items, list.Items...), "items"
	case list.Results != nil:
		a.items, a.listName = append(a.items, list.Results...), "results"
	}
	a.path, a.last, a.refusal = address.Path, body, nil
	return nil
}

// print writes one JSON object, or nothing if the command failed without an answer.
func (a *answers) print(failure error) error {
	var answer any = json.RawMessage(a.last)
	switch {
	case failure != nil && a.refusal != nil && a.listName != "results": // links that were made must not go unreported
		answer = json.RawMessage(a.refusal)
	case a.last == nil && failure != nil:
		return nil
	case a.last == nil:
		answer = struct{}{}
	case a.listName != "":
		var members map[string]any
		if err := json.Unmarshal(a.last, &members); err != nil {
			return err
		}
		members[a.listName], answer = a.items, members
	}
	return encodeJSON(os.Stdout, answer)
}
