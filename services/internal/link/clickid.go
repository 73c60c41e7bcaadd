package link

import (
	"regexp"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// MaxClickIDParam is the length of the longest Settings.ClickIDParam.
const MaxClickIDParam = 32

// A redirect writes the name as it is, so it has nothing that a query would escape.
var clickIDParam = regexp.MustCompile(`^[\w.-]*$`)

func cleanClickIDParam(s *Settings) error {
	s.ClickIDParam = strings.TrimSpace(s.ClickIDParam)
	if name := s.ClickIDParam; name != "" && (len(name) > MaxClickIDParam || !clickIDParam.MatchString(name)) {
		return problem.Field("click_id_param", "invalid_option:click_id_param",
			"must be only a name, such as hl, of up to {limit} ASCII letters, digits, _, - and .", MaxClickIDParam)
	}
	return nil
}
