package link

// Tag is a tag, and how many links have it.
type Tag struct {
	Name  string
	Links int64
}
