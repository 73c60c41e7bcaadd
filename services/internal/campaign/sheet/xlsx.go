package sheet

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

const (
	maxSheetRows = 1 << 20 // of the format
	maxSheets    = 4096
	// maxDirectory bounds the archive's list of parts, which is held in memory.
	maxDirectory = 8 << 20
)

// xlsxBook reads workbooks itself because excelize loads a whole worksheet to
// find one hyperlink.
type xlsxBook struct {
	parts   map[string]*zip.File // by lower-case name
	tempDir string

	names     []string
	sheetPart map[string]string
	shared    *stringTable
	formats   *numberFormats
	links     *hyperlinks // of the sheet being read
	// uncalculated is set by programs that write formulas, with 0 for each result.
	uncalculated bool
	numbers      bool // Options.Numbers
}

func openXLSX(file io.ReaderAt, size int64, opt Options) (Book, error) {
	parts, err := listParts(file, size, opt.Limits.OrDefault().Unpacked)
	if err != nil {
		return nil, err
	}
	b := &xlsxBook{
		parts: parts, tempDir: opt.TempDir, sheetPart: map[string]string{},
		shared: newStringTable(opt.TempDir), formats: newNumberFormats(), numbers: opt.Numbers,
	}
	if err := b.load(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// listParts can trust the declared sizes: archive/zip fails a part that
// unpacks to more.
func listParts(file io.ReaderAt, size, limit int64) (map[string]*zip.File, error) {
	metered := &meteredFile{file: file, left: maxDirectory}
	archive, err := zip.NewReader(metered, size)
	if err != nil {
		return nil, damaged(err)
	}
	metered.left = 1 << 62
	parts := map[string]*zip.File{}
	left := uint64(limit)
	for _, f := range archive.File {
		if f.UncompressedSize64 > left {
			return nil, unpacksTooLarge(limit)
		}
		left -= f.UncompressedSize64
		parts[partKey(f.Name)] = f
	}
	return parts, nil
}

type meteredFile struct {
	file io.ReaderAt
	left int64
}

func (m *meteredFile) ReadAt(p []byte, off int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, errors.New("it has too many parts")
	}
	return m.file.ReadAt(p, off)
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func damaged(cause error) error {
	return problem.New(problem.Invalid, "unreadable_file:damaged", "the workbook is damaged or incomplete ({cause}); open it and save it again", cause)
}

func (b *xlsxBook) load() error {
	root, err := b.relations("")
	if err != nil {
		return err
	}
	workbook := root.byType["officeDocument"]
	switch {
	case b.parts["mimetype"] != nil && workbook == "":
		return unsupported("an OpenDocument file")
	case strings.HasSuffix(workbook, ".bin"):
		return unsupported("a binary .xlsb workbook")
	case b.parts[workbook] == nil || strings.HasPrefix(workbook, "word/") || strings.HasPrefix(workbook, "ppt/"):
		return unsupported("a ZIP archive or a document, not a workbook")
	}
	related, err := b.relations(workbook)
	if err != nil {
		return err
	}
	if err := b.loadSheets(workbook, related); err != nil {
		return err
	}
	if err := b.scan(related.byType["styles"], b.formats.visit); err != nil {
		return err
	}
	return b.loadSharedStrings(related.byType["sharedStrings"])
}

// open starts reading a part. Parts need no closing: they hold only memory.
func (b *xlsxBook) open(name string) (*bufio.Reader, error) {
	f := b.parts[name]
	if f == nil {
		return nil, damaged(errors.New("a part is missing"))
	}
	part, err := f.Open()
	if err != nil {
		return nil, damaged(err)
	}
	in := bufio.NewReaderSize(part, 64<<10)
	if head, _ := in.Peek(2); markedEncoding(head) != nil {
		return bufio.NewReader(markedEncoding(head).NewDecoder().Reader(in)), nil
	}
	return in, nil
}

// scan calls visit at each tag of a part, if the workbook has that part.
func (b *xlsxBook) scan(name string, visit func(*xmlTags) error) error {
	if name == "" || b.parts[name] == nil {
		return nil
	}
	part, err := b.open(name)
	if err != nil {
		return err
	}
	return scanRest(part, visit)
}

func scanRest(part io.Reader, visit func(*xmlTags) error) error {
	s := newXMLTags(part)
	for s.next() {
		if err := visit(s); err != nil {
			return err
		}
	}
	if s.err != nil {
		return damaged(s.err)
	}
	return nil
}

// relations holds the parts that one part refers to.
type relations struct {
	byType map[string]string
	sheets map[string]string // by id
}

func relationsPart(part string) string {
	dir, file := path.Split(part)
	return dir + "_rels/" + file + ".rels"
}

func (b *xlsxBook) relations(part string) (relations, error) {
	r := relations{byType: map[string]string{}, sheets: map[string]string{}}
	return r, b.scan(relationsPart(part), func(s *xmlTags) error {
		if !s.opens("Relationship") || !s.small() || len(r.sheets) >= maxSheets {
			return nil
		}
		target := s.attr("Target")
		if !strings.HasPrefix(target, "/") {
			target = path.Join(path.Dir(part), target)
		}
		switch kind := path.Base(s.attr("Type")); kind {
		case "worksheet":
			r.sheets[s.attr("Id")] = partKey(target)
		case "officeDocument", "styles", "sharedStrings":
			r.byType[kind] = partKey(target)
		}
		return nil
	})
}

func (b *xlsxBook) loadSheets(workbook string, related relations) error {
	err := b.scan(workbook, func(s *xmlTags) error {
		switch {
		case s.opens("workbookPr"):
			if system := s.attr("date1904"); system == "1" || system == "true" {
				b.formats.date1904 = true
			}
		case s.opens("calcPr"):
			b.uncalculated = s.attr("fullCalcOnLoad") == "1" || s.attr("fullCalcOnLoad") == "true"
		case s.opens("sheet") && s.small() && len(b.names) < maxSheets:
			name, part, state := s.attr("name"), related.sheets[s.attr("id")], s.attr("state")
			if part != "" && (state == "" || state == "visible") {
				b.names, b.sheetPart[name] = append(b.names, name), part
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(b.names) == 0 {
		return problem.New(problem.Invalid, "unreadable_file:no_worksheet", "the workbook has no visible worksheet")
	}
	return nil
}

func (b *xlsxBook) loadSharedStrings(part string) error {
	var text []byte
	return b.scan(part, func(s *xmlTags) (err error) {
		if !s.opens("si") {
			return nil
		}
		if text, err = richText(s, "si", text[:0]); err != nil {
			return err
		}
		return b.shared.add(text)
	})
}

// richText appends the runs of the element that s has just opened, without
// the pronunciation hints that Japanese Excel adds.
func richText(s *xmlTags, element string, text []byte) ([]byte, error) {
	hint := false
	for !s.closes(element) && s.next() {
		switch {
		case s.name == "rPh":
			hint = !s.closing
		case s.closing && s.name == "t" && !hint:
			if text = append(text, s.text...); len(text) > maxToken {
				return nil, damaged(errLongToken)
			}
		}
	}
	return text, nil
}

func (b *xlsxBook) Format() Format   { return XLSX }
func (b *xlsxBook) Sheets() []string { return b.names }

func (b *xlsxBook) Rows(sheet string) (Rows, error) {
	if err := b.links.close(); err != nil {
		return nil, err
	}
	part := b.sheetPart[sheet]
	b.links = &hyperlinks{targets: newStringTable(b.tempDir)}
	if err := b.links.load(b, part); err != nil {
		return nil, err
	}
	in, err := b.open(part)
	if err != nil {
		return nil, err
	}
	return &xlsxRows{book: b, xml: newXMLTags(in), sharedLinks: map[int64]linkFormula{}}, nil
}

func (b *xlsxBook) Close() error {
	return errors.Join(b.shared.close(), b.links.close(), b.formats.close())
}
