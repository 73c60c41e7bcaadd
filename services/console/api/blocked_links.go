package api

import "github.com/hopline/hopline/services/internal/link"

type blockedLinkJSON struct {
	ShortURL  string  `json:"short_url"`
	Code      string  `json:"code"`
	Domain    string  `json:"domain"`
	URL       string  `json:"url"`
	Workspace string  `json:"workspace"`
	BlockedAt Time    `json:"blocked_at"`
	BlockedBy *string `json:"blocked_by"`
}

func blockedLinkOf(l link.BlockedLink) blockedLinkJSON {
	return blockedLinkJSON{l.ShortURL, l.Code, l.Domain, l.URL, link.FormatID(l.WorkspaceID), Time(l.BlockedAt), orNull(link.FormatID(l.BlockedBy))}
}
