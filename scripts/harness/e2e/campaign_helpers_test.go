package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	campaignsPath = "/api/v1/campaigns"
	importsPath   = "/api/v1/imports"
)

// sheetJob is a campaign or an import.
type sheetJob struct {
	ID, Group, State, Error                    string
	Rows, Created, Failed, Existing, Conflicts int
	NewDomains                                 []string `json:"new_domains"`

	api  *rig.Client
	path string
}

func startSheetJob(api *rig.Client, collection, file string, fields map[string]string, tweaks ...rig.Tweak) *sheetJob {
	job := &sheetJob{api: api}
	api.Upload(collection, "list.csv", []byte(file), fields, tweaks...).Want(202).Decode(job)
	job.path = collection + "/" + job.ID
	return job
}

func (j *sheetJob) refresh() { j.api.Get(j.path).Want(200).Decode(j) }

// wait ends the test unless the job gets done with these numbers of rows.
func (j *sheetJob) wait(t testing.TB, created, failed int) *sheetJob {
	t.Helper()
	rig.Eventually(t, func() error {
		if j.refresh(); j.State == "running" {
			return fmt.Errorf("still running: %+v", *j)
		}
		return nil
	})
	if j.State != "done" || j.Created != created || j.Failed != failed || j.Rows != created+failed+j.Existing {
		t.Fatalf("want %d created and %d failed, got %+v\n%.2000s", created, failed, *j, j.api.Get(j.path+"/sheet?format=csv&failed=true").Body)
	}
	return j
}

func (j *sheetJob) sheet(t testing.TB, query string) [][]string {
	t.Helper()
	return sheetCells(t, j.api.Get(j.path+"/sheet?"+query).Want(200).Body)
}

func (j *sheetJob) rewrites() string { return "/api/v1/groups/" + j.Group + "/rewrites" }

// sheetCells reads CSV or XLSX with other readers than the product's own.
func sheetCells(t testing.TB, file []byte) [][]string {
	t.Helper()
	if !bytes.HasPrefix(file, []byte("PK")) {
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff")))).ReadAll()
		sheetCheck(t, err)
		return rows
	}
	book, err := excelize.OpenReader(bytes.NewReader(file))
	sheetCheck(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	sheetCheck(t, err)
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	for i, row := range rows {
		rows[i] = append(row, make([]string, width-len(row))...)
	}
	return rows
}

// sheetColumn returns the cells under a header in the first row.
func sheetColumn(t testing.TB, rows [][]string, header string) (cells []string) {
	t.Helper()
	i := slices.Index(rows[0], header)
	if i < 0 {
		t.Fatalf("there is no column %q in %q", header, rows[0])
	}
	for _, row := range rows[1:] {
		cells = append(cells, row[i])
	}
	return cells
}

func sheetCodes(t testing.TB, rows [][]string) []string {
	t.Helper()
	codes := sheetColumn(t, rows, "short_url")
	for i, shortURL := range codes {
		_, codes[i] = filepath.Split(shortURL)
	}
	return codes
}

func sheetWant(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func sheetCheck(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func sheetSave(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	sheetCheck(t, os.WriteFile(path, content, 0o600))
	return path
}

func sheetLoad(t testing.TB, path string) [][]string {
	t.Helper()
	file, err := os.ReadFile(path)
	sheetCheck(t, err)
	return sheetCells(t, file)
}
