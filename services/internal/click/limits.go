package click

// The most bytes that are kept of each variable field of a Click.
const (
	MaxCode      = 512
	MaxUserAgent = 1024
	MaxReferrer  = 2048
	MaxCountry   = 8
	MaxPlace     = 100
)
