package campaign

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/placeholder"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// errorValues matches what Excel, WPS, LibreOffice and Google Sheets show in
// place of a result, in English and in the languages that translate it.
const errorValues = `#(?:N/A|N/D|N/B|NV|I/T|Н/Д|YOK|HIÁNYZIK|GETTING_DATA)|#[¡¿]?(?:` +
	`REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON|ERROR|` +
	`BEZUG|WERT|ZAHL|ÜBERLAUF|VALEUR|NOM|NOMBRE|NUL|VALOR|VALORE|NOME|NULO|NÚM|RIF|WAARDE|VERW|NAAM|GETAL|DEEL/0|` +
	`SAKNAS|PUUTTUU|ЗНАЧ|ССЫЛКА|ДЕЛ/0|ИМЯ|ЧИСЛО|ПУСТО)[!?]`

var (
	spreadsheetError = regexp.MustCompile(`(?i)^(?:` + errorValues + `|#{3,}|(?:Err|错误): ?\d{3})$`)
	// A code such as 12E45 is no number: that takes a decimal mark or a plus sign.
	roundedNumber = regexp.MustCompile(`^[-+]?(?:\d+[.,]\d* ?[eE] ?\+? ?\d{1,3}|\d+ ?[eE] ?\+ ?\d{1,3}|\d(?:[.,]\d+)? ?[×x*] ?10\^\+?\d+)$`)
	// Programs that take an id for a quantity write it so.
	decimalID = regexp.MustCompile(`^\+?(?:\d{10,}[.,]0+|[1-9]\d{1,2}(?:,\d{3}){3,}(?:\.0+)?)$`)
	// An id may end in X, and a phone number have its digits in groups.
	markedNumber = regexp.MustCompile(`^.\+?\d[\d ()-]{3,}[\dXx]$`)
	// A formula that joins a URL from cells passes their faults on.
	errorInURL   = regexp.MustCompile(`[=/](?:` + errorValues + `|%23N(?:%2F|/)A)(?:[&/#?]|$)`)
	maskedInURL  = regexp.MustCompile(`[=/]\d{3,}\*{3,}\d{2,}(?:[&/#?]|$)`)
	roundedInURL = regexp.MustCompile(`[=/]\d[.,]\d+[eE](?:\+|%2B)[1-9]\d(?:[&/#?]|$)`)
)

func isSpreadsheetError(text string) bool {
	return (strings.HasPrefix(text, "#") || strings.Contains(text, ":") && len(text) < 12) && spreadsheetError.MatchString(text)
}

func isRounded(text string) bool {
	if !link.IsASCII(text) {
		text = width.Fold.String(text)
	}
	return len(text) < 40 && strings.ContainsAny(text, "eE^.,") && (roundedNumber.MatchString(text) || decimalID.MatchString(text))
}

// isMissing reports whether a cell is one of the ways to say that a value is not known.
func isMissing(text string) bool {
	return len(text) <= len("没有号码") && slices.Contains(missingMarks, strings.ToLower(text))
}

var missingMarks = strings.Fields(`n/a n.a. null nil nan none unknown tbd \n - -- --- — / ? 无 無 暂无 未知 空 空号 没有`)

// checkResult refuses a cell in which a formula has failed.
func checkResult(row sheet.Row, column int) *problem.Error {
	switch {
	case row.Hidden(column) == sheet.Uncalculated:
		return problem.New(problem.Invalid, "spreadsheet_error:uncalculated", "the cell's formula was saved without its result; open the workbook in a spreadsheet program and save it")
	case isSpreadsheetError(row.Text(column)):
		return failedFormula()
	}
	return nil
}

func failedFormula() *problem.Error {
	return problem.New(problem.Invalid, "spreadsheet_error", "the cell holds a spreadsheet's error in place of a value; correct its formula")
}

func lostDigits() *problem.Error {
	return problem.New(problem.Invalid, "rounded_number", "a spreadsheet program has rounded or reformatted the number; format the column as text, and enter it again")
}

// checkNumber refuses a cell whose number is no longer the one that was entered.
func (l *Layout) checkNumber(row sheet.Row, column int, text string) *problem.Error {
	if isRounded(text) || isRounded(row.Hidden(column)) || slices.Contains(l.Rounded, column) && sheet.LostDigits(text) > 0 {
		return lostDigits()
	}
	return nil
}

// roundedColumns finds the long ids that a spreadsheet program has cut short and
// then saved in full. One such id may end in zeros by chance, but not all do.
func roundedColumns(l *Layout, rows []sheet.Row) []int {
	const longest, enoughZeros = 15, 6
	return l.where(func(column int) bool {
		zeros := 0
		for _, row := range rows {
			text := row.Text(column)
			lost := sheet.LostDigits(text)
			if zeros += lost; lost == 0 && len(text) > longest && strings.Trim(text, "0123456789") == "" {
				return false
			}
		}
		return zeros >= enoughZeros
	})
}

// checkJoinedURL refuses a URL that was put together from a broken cell, or that
// is still a template.
func (l *Layout) checkJoinedURL(destination string) *problem.Error {
	switch {
	case (strings.Contains(destination, "#") || strings.Contains(destination, "%23")) && errorInURL.MatchString(destination):
		return failedFormula()
	case (strings.Contains(destination, "+") || strings.Contains(destination, "%2B")) && roundedInURL.MatchString(destination):
		return lostDigits()
	case strings.Contains(destination, "**") && maskedInURL.MatchString(destination):
		return hiddenValue()
	case strings.ContainsAny(destination, "{｛") && slices.ContainsFunc(placeholder.Names(tidyTemplate(destination)), l.hasHeader):
		return problem.New(problem.Invalid, "unfilled_placeholder", "the URL holds a placeholder, which only the template fills; give it as the template")
	}
	return checkPasted(destination)
}

// unmarked removes the apostrophe or backtick that exports put before a number,
// so that a spreadsheet program keeps it as text.
func unmarked(text string) string {
	if (strings.HasPrefix(text, "'") || strings.HasPrefix(text, "`")) && markedNumber.MatchString(text) {
		return text[1:]
	}
	return text
}

// visible removes the characters that take no room, which come along with text
// that is copied from a phone or a chat. Joiners and selectors stay where they
// shape a word or an emoji.
func visible(text string) string {
	if strings.Contains(text, "\x00") { // a fixed-width export's padding
		text = strings.TrimSpace(strings.ReplaceAll(text, "\x00", ""))
	}
	if link.IsASCII(text) {
		return text
	}
	var out strings.Builder
	shaped := false // whether the last character that showed is one that they apply to
	for i, r := range text {
		next, _ := utf8.DecodeRuneInString(text[min(i+utf8.RuneLen(r), len(text)):])
		switch {
		case !unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			shaped = r >= utf8.RuneSelf && !unicode.IsDigit(r)
		case !shaped:
			continue
		case unicode.Is(unicode.Join_Control, r):
			if next < utf8.RuneSelf || next == utf8.RuneError {
				continue
			}
		case r < 0xe0000 && !unicode.Is(unicode.Variation_Selector, r):
			continue
		}
		out.WriteRune(r)
	}
	return strings.TrimSpace(out.String())
}
