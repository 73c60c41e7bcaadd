package api

import (
	"maps"
	"slices"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

type sheetJobJSON struct {
	ID         string            `json:"id"`
	Group      string            `json:"group"`
	Name       string            `json:"name"`
	FileName   string            `json:"file_name"`
	State      campaign.State    `json:"state"`
	Rows       int64             `json:"rows"`
	Created    int64             `json:"created"`
	Failed     int64             `json:"failed"`
	Error      string            `json:"error"`
	Sheet      string            `json:"sheet,omitempty"`
	HeaderRow  int64             `json:"header_row"`
	TitleRows  int               `json:"title_rows"`
	Columns    []sheetColumnJSON `json:"columns"`
	CreatedAt  Time              `json:"created_at"`
	FinishedAt Time              `json:"finished_at"`
	ErasedAt   Time              `json:"erased_at,omitzero"`
	Follows    *originJSON       `json:"follows,omitempty"`
	sendJSON
	*importJSON
}

type importJSON struct {
	DryRun           bool     `json:"dry_run"`
	Existing         int64    `json:"existing"`
	Conflicts        int64    `json:"conflicts"`
	NewDomains       []string `json:"new_domains"`
	BasePath         string   `json:"base_path,omitempty"`
	MayBeUnprotected bool     `json:"may_be_unprotected"`
}

func sheetJobOf(j campaign.Job) sheetJobJSON {
	out := sheetJobJSON{
		HeaderRow: j.Spec.Layout.HeaderRow, TitleRows: j.Spec.Layout.Titles,
		ID: link.FormatID(j.ID), Group: link.FormatID(j.GroupID), Name: j.Name, FileName: j.Spec.FileName, State: j.State,
		Rows: j.Total, Created: j.Done, Failed: j.Failed, Error: j.Reason(), Sheet: j.Spec.Layout.Sheet, Columns: sheetColumnsOf(&j.Spec.Layout),
		CreatedAt: Time(j.CreatedAt), FinishedAt: Time(j.FinishedAt), ErasedAt: Time(j.ErasedAt), sendJSON: sendOf(&j.Spec.Layout.Send),
		Follows: originOf(j.Spec.Follows),
	}
	if j.Kind == campaign.KindImport {
		out.importJSON = &importJSON{
			DryRun: j.Spec.DryRun, Existing: j.Existing, Conflicts: j.Conflicts, NewDomains: orEmpty(j.Spec.NewDomains),
			BasePath: j.Spec.BasePath, MayBeUnprotected: j.Spec.Layout.Unprotected() != nil,
		}
	}
	return out
}

type sheetColumnJSON struct {
	Letter string         `json:"letter"`
	Header string         `json:"header"`
	Field  campaign.Field `json:"field,omitempty"`
}

func sheetColumnsOf(layout *campaign.Layout) []sheetColumnJSON {
	columns := make([]sheetColumnJSON, layout.Width)
	for i := range columns {
		columns[i] = sheetColumnJSON{Letter: sheet.ColumnName(i), Header: layout.Name(i)}
	}
	// One column can have several uses; the destination is the one to show.
	// The order keeps the answer the same each time.
	for _, field := range slices.Sorted(maps.Keys(layout.Columns)) {
		if i := layout.Columns[field]; columns[i].Field != campaign.URL {
			columns[i].Field = field
		}
	}
	return columns
}

type fixJSON struct {
	ID       string `json:"id"`
	Group    string `json:"group"`
	Campaign string `json:"campaign,omitempty"`
	Import   string `json:"import,omitempty"`
	campaign.Replacement
	Winner    string         `json:"winner,omitempty"`
	State     campaign.State `json:"state"`
	Matched   int64          `json:"matched"`
	Changed   int64          `json:"changed"`
	Skipped   int64          `json:"skipped"`
	Restored  int64          `json:"restored"`
	Error     string         `json:"error"`
	CreatedAt Time           `json:"created_at"`
}

func fixOf(j campaign.Job) fixJSON {
	out := fixJSON{
		ID: link.FormatID(j.ID), Group: link.FormatID(j.GroupID), Replacement: j.Spec.Replacement, Winner: j.Spec.Winner, State: j.State,
		Matched: j.Total, Changed: j.Done, Skipped: j.Failed, Restored: j.Restored, Error: j.Reason(), CreatedAt: Time(j.CreatedAt),
	}
	switch source := j.Spec.Source; source.Kind {
	case campaign.KindCampaign:
		out.Campaign = link.FormatID(source.ID)
	case campaign.KindImport:
		out.Import = link.FormatID(source.ID)
	}
	return out
}

type fixPreviewJSON struct {
	DryRun  bool            `json:"dry_run"`
	Matched int64           `json:"matched"`
	Invalid int64           `json:"invalid"`
	Samples []fixSampleJSON `json:"samples"`
}

type fixSampleJSON struct {
	ShortURL string `json:"short_url"`
	Before   string `json:"before"`
	After    string `json:"after"`
	Error    string `json:"error,omitempty"`
}

func fixPreviewOf(p *campaigns.FixPreview) fixPreviewJSON {
	out := fixPreviewJSON{DryRun: true, Matched: p.Matched, Invalid: p.Invalid, Samples: []fixSampleJSON{}}
	for _, change := range p.Samples {
		sample := fixSampleJSON{ShortURL: change.ShortURL, Before: change.Before, After: change.After}
		if change.Error != nil {
			sample.Error = change.Error.Detail
		}
		out.Samples = append(out.Samples, sample)
	}
	return out
}
