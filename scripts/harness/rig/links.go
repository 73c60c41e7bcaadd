package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

// Link holds the fields of a link that most tests need. [Response.JSON] gives the rest.
type Link struct {
	Code      string   `json:"code"`
	Domain    string   `json:"domain"`
	Group     string   `json:"group"`
	URL       string   `json:"url"`
	ShortURL  string   `json:"short_url"`
	Title     string   `json:"title"`
	Tags      []string `json:"tags"`
	Clicks    int64    `json:"clicks"`
	BotClicks int64    `json:"bot_clicks"`
}

// LinkPath returns the API path of a link on the default domain.
func LinkPath(code string) string { return "/api/v1/links/" + url.PathEscape(code) }

// NewGroup creates a group and returns its id.
func (c *Client) NewGroup() string {
	c.t.Helper()
	return c.Post("/api/v1/groups", JSON{"name": Unique("group ")}).Want(http.StatusCreated).Text("id")
}

// NewDomain adds a short domain and returns its host.
func (c *Client) NewDomain() string {
	c.t.Helper()
	host := Unique("go-") + ".test"
	c.Post("/api/v1/domains", JSON{"host": host}).Want(http.StatusCreated)
	return host
}

// CreateLink creates a link, and ends the test unless the answer is 201.
func (c *Client) CreateLink(fields JSON) Link {
	c.t.Helper()
	link, err := c.TryCreateLink(fields)
	check(c.t, err)
	return link
}

// TryCreateLink is CreateLink for any goroutine.
func (c *Client) TryCreateLink(fields JSON, tweaks ...Tweak) (link Link, err error) {
	response, err := c.Try(http.MethodPost, "/api/v1/links", fields, tweaks...)
	if err != nil {
		return link, err
	}
	if err := response.Check(http.StatusCreated); err != nil {
		return link, err
	}
	return link, json.Unmarshal(response.Body, &link)
}

// BatchResult is one entry of the answer to a batch.
type BatchResult struct {
	Link  *Link    `json:"link"`
	Error *Problem `json:"error"`
}

// Batch sends one batch, and returns a result for each link.
func (c *Client) Batch(links []JSON) []BatchResult {
	c.t.Helper()
	var answer struct{ Results []BatchResult }
	c.Post("/api/v1/links/batch", JSON{"links": links}).Want(http.StatusOK).Decode(&answer)
	if len(answer.Results) != len(links) {
		c.t.Fatalf("a batch of %d links got %d results", len(links), len(answer.Results))
	}
	return answer.Results
}

// CreateLinks creates n links in a group, each with a destination of its own.
func (c *Client) CreateLinks(group string, n int) []Link {
	c.t.Helper()
	const batchLimit = 10_000
	links := make([]Link, 0, n)
	prefix := Unique("https://example.com/")
	for len(links) < n {
		batch := make([]JSON, min(batchLimit, n-len(links)))
		for i := range batch {
			batch[i] = JSON{"group": group, "url": fmt.Sprint(prefix, "/", len(links)+i)}
		}
		for _, result := range c.Batch(batch) {
			if result.Link == nil {
				c.t.Fatalf("link %d of a batch was refused: %+v", len(links), result.Error)
			}
			links = append(links, *result.Link)
		}
	}
	return links
}

// Link returns a link of the default domain.
func (c *Client) Link(code string) (link Link) {
	c.t.Helper()
	c.Get(LinkPath(code)).Want(http.StatusOK).Decode(&link)
	return link
}

// WaitClicks waits until a link has these counts, and ends the test as soon as it has more.
func (c *Client) WaitClicks(code string, clicks, botClicks int64) {
	c.t.Helper()
	Eventually(c.t, func() error {
		c.t.Helper()
		link := c.Link(code)
		if link.Clicks == clicks && link.BotClicks == botClicks {
			return nil
		}
		err := fmt.Errorf("%s has %d clicks and %d bot clicks; want %d and %d", code, link.Clicks, link.BotClicks, clicks, botClicks)
		if link.Clicks > clicks || link.BotClicks > botClicks {
			c.t.Fatal(err)
		}
		return err
	})
}

// Page is one page of a list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor"`
}

// List returns the items of all the pages of a list.
func List[T any](c *Client, path string) []T {
	c.t.Helper()
	target, err := url.Parse(path)
	check(c.t, err)
	var items []T
	for query := target.Query(); ; target.RawQuery = query.Encode() {
		var page Page[T]
		c.Get(target.String()).Want(http.StatusOK).Decode(&page)
		items = append(items, page.Items...)
		if page.NextCursor == "" {
			return items
		}
		if page.NextCursor == query.Get("cursor") {
			c.t.Fatalf("%s repeats its cursor", target)
		}
		query.Set("cursor", page.NextCursor)
	}
}
