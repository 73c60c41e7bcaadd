package api

import (
	"fmt"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
)

type messageJSON struct {
	Text     string `json:"message"`
	Length   int    `json:"sms_length"`
	Parts    int    `json:"sms_parts"`
	Encoding string `json:"sms_encoding"`
}

func messageOf(m message.Sample) *messageJSON {
	return &messageJSON{m.Text, m.Length, m.Parts, m.Encoding()}
}

type messagesJSON struct {
	Rules       message.Rules     `json:"sms_rules"`
	Rows        int64             `json:"rows"`
	Parts       int64             `json:"parts"`
	ByParts     []partCountJSON   `json:"by_parts"`
	Longest     []longMessageJSON `json:"longest"`
	UnicodeRows int64             `json:"ucs2_rows"`
	Characters  []characterJSON   `json:"ucs2_characters"`
	Savings     []savingJSON      `json:"savings"`
	Warnings    []smsWarningJSON  `json:"warnings"`
}

type partCountJSON struct {
	Parts int   `json:"parts"`
	Rows  int64 `json:"rows"`
}

type longMessageJSON struct {
	Row int64 `json:"row"`
	*messageJSON
}

type characterJSON struct {
	Character string `json:"character"`
	CodePoint string `json:"code_point"`
	Column    string `json:"column,omitempty"`
	FirstRow  int64  `json:"first_row"`
	Rows      int64  `json:"rows"`
}

type savingJSON struct {
	Kind    message.SavingKind `json:"kind"`
	Detail  string             `json:"detail"`
	Length  int                `json:"length,omitempty"`
	Options map[string]string  `json:"options,omitempty"`
	Rows    int64              `json:"rows"`
	Parts   int64              `json:"parts"`
}

type smsWarningJSON struct {
	Code   message.WarningCode `json:"code"`
	Detail string              `json:"detail"`
	Rows   int64               `json:"rows"`
}

func messagesOf(sum *message.Summary, l *campaign.Layout) *messagesJSON {
	if sum == nil {
		return nil
	}
	return &messagesJSON{
		Rules: sum.Rules, Rows: sum.Rows, Parts: sum.Parts, UnicodeRows: sum.UnicodeRows,
		ByParts: listOf(sum.ByParts, func(c message.PartCount) partCountJSON { return partCountJSON(c) }),
		Longest: listOf(sum.Longest, func(m message.Sample) longMessageJSON { return longMessageJSON{m.Row, messageOf(m)} }),
		Characters: listOf(sum.Characters, func(c message.Character) characterJSON {
			out := characterJSON{Character: string(c.Rune), CodePoint: fmt.Sprintf("%U", c.Rune), FirstRow: c.FirstRow, Rows: c.Rows}
			if c.Column != message.InText {
				out.Column = l.Label(c.Column)
			}
			return out
		}),
		Savings: listOf(sum.Savings, func(s message.Saving) savingJSON {
			return savingJSON{s.Kind, s.Advice(), s.Length, s.Options, s.Rows, s.Parts}
		}),
		Warnings: listOf(sum.Warnings, func(w message.Warning) smsWarningJSON { return smsWarningJSON{w.Code, w.Detail(), w.Rows} }),
	}
}

type failuresJSON struct {
	Rows    int64    `json:"rows"`
	Repeats int64    `json:"repeats"`
	Samples []string `json:"samples"`
}

func failuresOf(f *campaigns.Failures) *failuresJSON {
	if f == nil {
		return nil
	}
	return &failuresJSON{f.Rows, f.Repeats, listOf(f.First, campaign.RowErrorText)}
}

// namedURLs is empty for a row that has failed, or has one link with no name.
func namedURLs(names, urls []string) map[string]string {
	named := map[string]string{}
	for i := range min(len(names), len(urls)) {
		named[names[i]] = urls[i]
	}
	return named
}
