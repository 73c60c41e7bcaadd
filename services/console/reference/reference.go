// Package reference lays an OpenAPI description out for reading.
package reference

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is the operations of an API, by tag.
type Document struct {
	Description Prose
	Sections    []Section
}

// Section is the operations that have one tag.
type Section struct {
	Name        string
	Description Prose
	Operations  []Operation
}

// Operation is one method of one path.
type Operation struct {
	ID, Method, Path, Summary string
	Description               Prose
	Public                    bool
	Parameters                []Field
	// BodyType is empty if the request has no body.
	BodyType  string
	Body      []Field
	Responses []Response
}

// Response is a successful answer.
type Response struct {
	Status      string
	Description Prose
	Fields      []Field
}

// Field is a parameter, or a property of an object.
type Field struct {
	Name, Type  string
	Required    bool
	Description Prose
	Values      []string // of an enumeration
	Fields      []Field  // of an object, or of the objects in a list
}

// Prose is text cut at its backticks.
type Prose []Span

// Span is some words, or some code.
type Span struct {
	Text string
	Code bool
}

func prose(n node) (p Prose) {
	for i, text := range strings.Split(n.text(), "`") {
		if text != "" {
			p = append(p, Span{text, i%2 == 1})
		}
	}
	return p
}

// Parse reads an OpenAPI 3.0 description in YAML.
func Parse(description []byte) (*Document, error) {
	var file yaml.Node
	if err := yaml.Unmarshal(description, &file); err != nil {
		return nil, fmt.Errorf("read the API description: %w", err)
	}
	if len(file.Content) == 0 {
		return nil, errors.New("the API description is empty")
	}
	root := node{file.Content[0], file.Content[0]}
	d := &Document{Description: prose(root.get("info").get("description"))}
	for _, tag := range root.get("tags").items() {
		d.Sections = append(d.Sections, Section{Name: tag.get("name").text(), Description: prose(tag.get("description"))})
	}
	for path, item := range root.get("paths").pairs() {
		for method, operation := range item.pairs() {
			if operation.get("responses").exists() {
				section := d.section(operation.get("tags").texts())
				section.Operations = append(section.Operations, readOperation(method, path, item, operation))
			}
		}
	}
	return d, nil
}

func (d *Document) section(tags []string) *Section {
	name := append(tags, "Other")[0]
	i := slices.IndexFunc(d.Sections, func(s Section) bool { return s.Name == name })
	if i < 0 {
		i, d.Sections = len(d.Sections), append(d.Sections, Section{Name: name})
	}
	return &d.Sections[i]
}

func readOperation(method, path string, item, n node) Operation {
	o := Operation{
		ID: n.get("operationId").text(), Method: strings.ToUpper(method), Path: path,
		Summary: n.get("summary").text(), Description: prose(n.get("description")),
		Public: n.get("security").exists() && len(n.get("security").items()) == 0,
	}
	for _, parameter := range slices.Concat(item.get("parameters").items(), n.get("parameters").items()) {
		f := readField(parameter.get("name").text(), parameter.get("schema"), 0)
		f.Type, f.Required = f.Type+" · "+parameter.get("in").text(), parameter.get("required").text() == "true"
		if description := prose(parameter.get("description")); description != nil {
			f.Description = description
		}
		o.Parameters = append(o.Parameters, f)
	}
	o.BodyType, o.Body = readContent(n.get("requestBody"))
	for status, response := range n.get("responses").pairs() {
		if strings.HasPrefix(status, "2") {
			_, fields := readContent(response)
			o.Responses = append(o.Responses, Response{status, prose(response.get("description")), fields})
		}
	}
	return o
}

func readContent(n node) (mediaType string, fields []Field) {
	for mediaType, content := range n.get("content").pairs() {
		return mediaType, readFields(content.get("schema"), 0)
	}
	return "", nil
}

// Example returns a curl command with the operation's required fields.
func (o Operation) Example(origin string) string {
	lines := []string{"curl '" + origin + o.Path + "'"}
	if o.Method != http.MethodGet {
		lines[0] = "curl -X " + o.Method + " '" + origin + o.Path + "'"
	}
	if !o.Public {
		lines = append(lines, `-H "Authorization: Bearer $HOPLINE_KEY"`)
	}
	if o.BodyType == "multipart/form-data" {
		lines = append(lines, "-F file=@sheet.xlsx")
	} else if o.BodyType != "" {
		lines = append(lines, "-H 'Content-Type: "+o.BodyType+"'", "-d '"+exampleObject(o.Body)+"'")
	}
	return strings.Join(lines, " \\\n  ")
}

func exampleObject(fields []Field) string {
	var pairs []string
	for _, f := range fields {
		if f.Required {
			pairs = append(pairs, fmt.Sprintf("%q: %s", f.Name, exampleValue(f)))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func exampleValue(f Field) string {
	switch {
	case f.Type == "object[]":
		return "[" + exampleObject(f.Fields) + "]"
	case len(f.Values) > 0:
		return `"` + f.Values[0] + `"`
	case strings.HasSuffix(f.Name, "url"):
		return `"https://example.com/"`
	case f.Type == "integer":
		return "1"
	}
	return `"` + strings.ToUpper(f.Name) + `"`
}
