package problem

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var kindNames = map[string]Kind{
	"Internal": Internal, "Malformed": Malformed, "Unauthenticated": Unauthenticated, "Forbidden": Forbidden, "NotFound": NotFound, "Conflict": Conflict,
	"TooLarge": TooLarge, "Invalid": Invalid, "RateLimited": RateLimited, "Unavailable": Unavailable, "PreconditionFailed": PreconditionFailed,
}

// codesInSource returns where each "STATUS code" is made.
func codesInSource(t *testing.T) map[string]string {
	// These are not made from a literal.
	codes := map[string]string{
		"500 internal": "From", "503 unavailable": "Outage",
		"404 campaign_not_found": "a job's kind", "404 import_not_found": "a job's kind", "404 rewrite_not_found": "a job's kind", "404 erasure_not_found": "a job's kind",
	}
	positions := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				if kind, code := madeBy(call); code != "" {
					codes[strconv.Itoa(kind.Status())+" "+code] = positions.Position(call.Pos()).String()
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return codes
}

func madeBy(call *ast.CallExpr) (Kind, string) {
	code := func(i int) string {
		id, _ := strconv.Unquote(types.ExprString(call.Args[i]))
		code, _, _ := strings.Cut(id, ":")
		return code
	}
	switch types.ExprString(call.Fun) {
	case "problem.Field":
		return Invalid, code(1)
	case "problem.New":
		// The dashboard's summary of several changes takes the kind of its cause, and has no one status.
		if kind, named := kindNames[strings.TrimPrefix(types.ExprString(call.Args[0]), "problem.")]; named {
			return kind, code(1)
		}
	case "account.NotFound":
		return NotFound, code(0) + "_not_found"
	}
	return Internal, ""
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile("../../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryCode(t *testing.T) {
	made, listed, known := codesInSource(t), map[string]bool{}, map[string]bool{}
	status := ""
	for line := range strings.Lines(read(t, "docs/errors.md")) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			status = heading[:3]
		}
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(cells[1], -1) {
				listed[status+" "+match[1]], known[match[1]] = true, true
			}
		}
	}
	for code, where := range made {
		if !listed[code] {
			t.Errorf("docs/errors.md lacks %s, from %s", code, where)
		}
	}
	for code := range listed {
		if made[code] == "" {
			t.Errorf("docs/errors.md has %s, which nothing makes", code)
		}
	}
	for _, match := range regexp.MustCompile(`\tCode\w+ += "(\w+)"`).FindAllStringSubmatch(read(t, "pkg/client/errors.go"), -1) {
		if !known[match[1]] {
			t.Errorf("pkg/client has %s, which is no code", match[1])
		}
	}
}
