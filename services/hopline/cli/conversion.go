package cli

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"
)

const conversionsPath = "/api/v1/conversions"

type shownConversion struct {
	ID, At, Event, Amount, Currency string
	ExternalID                      string `json:"external_id"`
	ShortURL                        string `json:"short_url"`
	Deleted                         bool
}

func conversionCommand() *cobra.Command {
	client := &jobClient{}
	remove := &cobra.Command{Use: "delete ID", Short: "Take a conversion out of every total, as for a refund", Args: cobra.ExactArgs(1)}
	remove.RunE = func(cmd *cobra.Command, args []string) error {
		if err := client.call(cmd.Context(), http.MethodDelete, conversionsPath+"/"+url.PathEscape(args[0]), nil, nil); err != nil {
			return err
		}
		notice("Deleted conversion %s.", args[0])
		return nil
	}
	return client.family("conversion", "Record, list and delete conversions", addConversionCommand(client), listConversionsCommand(client), remove)
}

func addConversionCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "create ORDER", Aliases: []string{"add"}, Short: "Record a conversion under your own id for it, and print its id", Args: cobra.ExactArgs(1)}
	fields := newJSONFlags(cmd.Flags())
	fields.add("click_id", asText, "the `id` that the destination received")
	fields.add("code", asText, "a link's `code`, in place of a click id")
	fields.add("domain", asText, "that link's `host`, unless it is on the default domain")
	fields.add("event", asText, "`name` of what happened, unless it is a purchase")
	fields.add("amount", asText, "a `decimal` such as 59.90")
	fields.add("currency", asText, "its ISO 4217 `code`")
	fields.add("at", asText, "RFC 3339 `time` at which it happened, unless that is now")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var made shownConversion
		if err := fields.create(cmd.Context(), client, conversionsPath, "external_id", args[0], &made); err != nil {
			return err
		}
		if fmt.Println(made.ID); made.Deleted {
			notice("It has been deleted, and does not count.")
		}
		return nil
	}
	return cmd
}

func listConversionsCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List conversions, latest first", Args: cobra.NoArgs}
	filters := newJSONFlags(cmd.Flags())
	filters.add("external_id", asText, "only those of the order with this `id`")
	filters.add("code", asText, "only those of the link with this `code`")
	filters.add("domain", asText, "that link's `host`, unless it is on the default domain")
	filters.add("event", asText, "only the event with this `name`")
	filters.add("from", asText, "the first `date`, or an RFC 3339 time")
	filters.add("to", asText, "the last `date`, or an RFC 3339 time that is left out")
	group := cmd.Flags().String("group", "", "only those of the group with this `id`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		given, err := filters.body()
		if err != nil {
			return err
		}
		query := url.Values{"group": {*group}}
		for name, value := range given {
			text, _ := value.(string) // an empty flag is null
			query.Set(name, text)
		}
		found, _, err := listed[shownConversion](cmd.Context(), client, conversionsPath, query, 0)
		if err != nil {
			return filters.explain(err)
		}
		rows := [][]string{{"ID", "AT", "AMOUNT", "CURRENCY", "LINK", "EVENT", "ORDER"}}
		for _, c := range found {
			rows = append(rows, []string{c.ID, c.At, c.Amount, c.Currency, c.ShortURL, c.Event, c.ExternalID})
		}
		return printRows(rows)
	}
	return cmd
}
