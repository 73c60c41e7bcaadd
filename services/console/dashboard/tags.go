package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
)

type tagsPage struct {
	frame
	paging.Page[link.Tag]
}

func (d *Dashboard) tagsPage(ctx context.Context, r *request) error {
	tags, err := d.cfg.Links.Tags(r.allowPartial(ctx), r.actor, links.TagQuery{Text: r.text("q"), Cursor: r.text("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	return d.render(ctx, r, "links/tags", &tagsPage{Page: tags})
}

func (d *Dashboard) renameTag(ctx context.Context, r *request) error {
	n, err := d.cfg.Links.RenameTag(ctx, r.actor, r.values.Get("from"), r.text("name"))
	return r.done(err, r.N(n, "%d link updated", "%d links updated"))
}

const tagSeparators = ",，、"

// splitTags reads a typed list of tags. A known tag stays whole although it has
// a comma, as one that came through the API or an import may.
func splitTags(text string, known []string) (tags []string) {
	known = slices.SortedFunc(slices.Values(known), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for {
		if text = strings.TrimSpace(text); text == "" {
			return tags
		}
		tag, rest := cutTag(text)
		for _, whole := range known {
			after, found := strings.CutPrefix(text, whole)
			if extra, others := cutTag(after); found && extra == "" && !slices.Contains(tags, whole) {
				tag, rest = whole, others
				break
			}
		}
		if text = rest; tag != "" {
			tags = append(tags, tag)
		}
	}
}

// cutTag cuts text around its first separator.
func cutTag(text string) (tag, rest string) {
	for i, r := range text {
		if strings.ContainsRune(tagSeparators, r) {
			return strings.TrimSpace(text[:i]), text[i+len(string(r)):]
		}
	}
	return strings.TrimSpace(text), ""
}
