package campaign

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/problem"
)

// HiddenPassword stands in a file for a password that it does not disclose.
// Importing such a row fails, rather than leave the link open.
const HiddenPassword = "hidden"

// longPassword stands in a stored row for a password that no link may have.
const longPassword = "hidden (too long)"

// readPassword never lets a protected link through unprotected.
func readPassword(text string, d *link.Draft) error {
	switch lower := strings.ToLower(text); {
	case slices.Contains([]string{"", "false", "f", "no", "0", "null", `\n`}, lower):
	case password.IsHash(text):
		d.PasswordHash = text
	case text == longPassword || utf8.RuneCountInString(text) > link.MaxPassword:
		return problem.Field(string(Password), "too_long", "is longer than the limit of {limit} characters", link.MaxPassword)
	case isTrue(text) || lower == HiddenPassword || strings.HasPrefix(text, "$") && strings.Count(text, "$") >= 3:
		return problem.Field(string(Password), "password_unknown",
			"the link has a password that the file does not give in a form we can use; put a new one in the cell")
	default:
		d.Password = text
	}
	return nil
}

// PlainPassword returns the password that a row gives as it is typed, or "".
func (m *Mapper) PlainPassword(row sheet.Row) string {
	var d link.Draft
	if row.Number >= m.layout.FirstRow {
		_ = readPassword(m.text(row, Password), &d) // a cell that is refused gives none
	}
	return d.Password
}

// Hasher makes the rows of one file fit to be stored.
type Hasher struct {
	mapper *Mapper
	hash   func(plain string, n int) (string, error)
	hashes map[string]string
}

// NewHasher returns a Hasher that calls hash once for each different password,
// with the number of those before it.
func NewHasher(m *Mapper, hash func(plain string, n int) (string, error)) *Hasher {
	return &Hasher{mapper: m, hash: hash, hashes: map[string]string{}}
}

// Hash replaces each plain password by its hash. A cell that would be refused
// may be a password too, so it gives way to a mark that is refused alike.
func (h *Hasher) Hash(rows []sheet.Row) error {
	m := h.mapper
	for _, row := range rows {
		var d link.Draft
		refusal := readPassword(m.text(row, Password), &d)
		switch {
		case row.Number < m.layout.FirstRow || refusal == nil && d.Password == "":
		case refusal != nil && problem.From(refusal).Code == "too_long":
			m.setPassword(row, longPassword)
		case refusal != nil:
			m.setPassword(row, HiddenPassword)
		case h.hashes[d.Password] != "":
			m.setPassword(row, h.hashes[d.Password])
		default:
			hash, err := h.hash(d.Password, len(h.hashes))
			if err != nil {
				return err
			}
			h.hashes[d.Password] = hash
			m.setPassword(row, hash)
		}
	}
	return nil
}

// HidePassword takes the password, or its hash, out of a row, and reports
// whether there was one.
func (m *Mapper) HidePassword(row sheet.Row) bool {
	var d link.Draft
	text := m.text(row, Password)
	if text == "" || row.Number < m.layout.FirstRow || readPassword(text, &d) == nil && d.Password+d.PasswordHash == "" {
		return false
	}
	m.setPassword(row, HiddenPassword)
	return true
}

func (m *Mapper) setPassword(row sheet.Row, text string) {
	column := m.layout.Column(Password)
	if row.Cells[column] = text; column < len(row.Behind) {
		row.Behind[column] = "" // a spreadsheet links a password such as p@ss.word
	}
}
