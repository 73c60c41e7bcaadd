package locale

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func load(t *testing.T) (en, zh *Locale) {
	set, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return set[0], set[1]
}

func TestProblemsAreExplainedByCodeAndValues(t *testing.T) {
	en, zh := load(t)
	for _, c := range []struct {
		p      *problem.Error
		en, zh string
	}{
		{problem.Field("title", "too_long", "is longer than the limit of {limit} characters", 9), "This is longer than the limit of 9 characters.", "不能超过 9 个字符。"},
		{problem.Field("url", "own_domain", "{host} is ours", "go.test"), "go.test is ours.", "go.test 是本站的短链接域名，指向它会循环跳转。"},
		{problem.Field("rules[1].when", "invalid_option:no_condition", "needs one"), "Give this rule at least one condition.", "请为这条规则至少设置一个条件。"},
		{problem.Field("x", "invalid_option:brand_new", "no such thing"), "No such thing.", "该选项的取值无效。"},
		{problem.New(problem.Conflict, "brand_new", "not now"), "Not now.", "当前无法执行此操作"},
	} {
		if got := [2]string{en.Explain(c.p), zh.Explain(c.p)}; got != [2]string{c.en, c.zh} {
			t.Errorf("%s: got %q, want %q and %q", c.p.ID(), got, c.en, c.zh)
		}
	}
}

// eachProblem visits every call of problem.New and problem.Field whose code and text are literals.
func eachProblem(t *testing.T, visit func(where, id, text string, args int)) {
	positions := token.NewFileSet()
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && makesProblem(call) && literal(call.Args[1]) != "" && literal(call.Args[2]) != "" {
				visit(positions.Position(call.Pos()).String(), literal(call.Args[1]), literal(call.Args[2]), len(call.Args)-3)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func makesProblem(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	return name == "problem.New" || name == "problem.Field"
}

func literal(e ast.Expr) string {
	basic, ok := e.(*ast.BasicLit)
	if !ok {
		return ""
	}
	text, _ := strconv.Unquote(basic.Value)
	return text
}

func TestEveryProblemIsTranslatedWithItsOwnValues(t *testing.T) {
	en, zh := load(t)
	seen := 0
	eachProblem(t, func(where, id, text string, args int) {
		seen++
		names := problem.Names(text)
		if args > 0 && args != len(names) {
			t.Errorf("%s: %d values for the placeholders %v", where, args, names)
		}
		if zh.words.Errors[id] == "" {
			t.Errorf("%s: the error %s is not translated", where, id)
		}
		for _, name := range problem.Names(en.words.Errors[id] + zh.words.Errors[id]) {
			if !slices.Contains(names[:min(args, len(names))], name) {
				t.Errorf("%s: a wording of %s needs {%s}, which this call does not give", where, id, name)
			}
		}
	})
	if seen < 100 {
		t.Errorf("found only %d problems in the source", seen)
	}
}
