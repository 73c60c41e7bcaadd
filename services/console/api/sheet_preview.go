package api

import (
	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

type sheetPreviewJSON struct {
	Format    sheet.Format        `json:"format"`
	Sheet     string              `json:"sheet,omitempty"`
	Sheets    []string            `json:"sheets,omitempty"`
	HeaderRow int64               `json:"header_row"`
	TitleRows int                 `json:"title_rows"`
	Columns   []sheetColumnJSON   `json:"columns"`
	Rows      []sheetRowJSON      `json:"rows"`
	OddCells  []oddCellsJSON      `json:"odd_cells,omitempty"`
	Message   *messagesJSON       `json:"message,omitempty"`
	Failures  *failuresJSON       `json:"failures,omitempty"`
	LinkOffer *campaign.LinkOffer `json:"link_offer,omitempty"`
	Questions []questionJSON      `json:"questions,omitempty"`
	Problem   *problemJSON        `json:"problem,omitempty"`
}

type sheetRowJSON struct {
	Number int64             `json:"number"`
	Cells  []string          `json:"cells"`
	URL    string            `json:"url,omitempty"`
	URLs   map[string]string `json:"urls,omitempty"`
	Error  string            `json:"error,omitempty"`
	*messageJSON
}

type oddCellsJSON struct {
	Letter  string        `json:"letter"`
	Header  string        `json:"header"`
	Count   int64         `json:"count"`
	Samples []oddCellJSON `json:"samples"`
}

type oddCellJSON struct {
	Row  int64  `json:"row"`
	Text string `json:"value"`
}

type questionJSON struct {
	Option string `json:"option"`
	Letter string `json:"letter"`
	Header string `json:"header"`
}

func sheetPreviewOf(p *campaigns.Preview) sheetPreviewJSON {
	l := &p.Layout
	out := sheetPreviewJSON{Format: l.Format, Sheet: l.Sheet, Sheets: p.Sheets, HeaderRow: l.HeaderRow, TitleRows: l.Titles, Columns: sheetColumnsOf(l)}
	for _, row := range p.Rows {
		shown := sheetRowJSON{Number: row.Number, Cells: row.Cells, URL: row.URL}
		if row.Error != nil {
			shown.Error = campaign.RowErrorText(row.Error)
		}
		if row.Message.Parts > 0 {
			shown.messageJSON = messageOf(row.Message)
		}
		shown.URLs = namedURLs(l.Send.Names(), row.URLs)
		out.Rows = append(out.Rows, shown)
	}
	for _, odd := range p.OddCells {
		shown := oddCellsJSON{Letter: sheet.ColumnName(odd.Column), Header: l.Name(odd.Column), Count: odd.Count}
		for _, cell := range odd.First {
			shown.Samples = append(shown.Samples, oddCellJSON(cell))
		}
		out.OddCells = append(out.OddCells, shown)
	}
	out.Message, out.Failures, out.LinkOffer = messagesOf(p.Messages, l), failuresOf(p.Failures), p.LinkOffer
	for _, q := range p.Questions {
		out.Questions = append(out.Questions, questionJSON{q.Field.Param(), sheet.ColumnName(q.Column), l.Name(q.Column)})
	}
	if p.Problem != nil {
		out.Problem = problemOf(p.Problem)
	}
	return out
}
