// Package reference lays an OpenAPI description out for reading, with an
// example of each operation.
package reference

import (
	"errors"
	"fmt"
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
	Credential                Credential
	Parameters                []Field
	// BodyType is empty if the request has no body.
	BodyType  string
	Body      []Field
	Responses []Response

	example node // of the body, if the description has one
}

// Credential is what an operation's caller must present.
type Credential string

// The credentials. A session also does in place of a key, and an administrator's
// key in place of a session.
const (
	Nothing  Credential = ""
	Key      Credential = "key"
	AdminKey Credential = "adminKey"
	Session  Credential = "session"
)

// readCredential returns the first of an operation's security schemes.
func readCredential(operation node) Credential {
	security := operation.get("security")
	for _, alternative := range security.items() {
		for _, scheme := range alternative.keys() {
			return Credential(scheme)
		}
	}
	switch {
	case security.exists():
		return Nothing
	case slices.Contains(operation.get("tags").texts(), "Administration"):
		return AdminKey
	}
	return Key
}

// QueryNames returns the names that the operation's query may have. An upload
// takes the fields of its form there too, and an answer that can be JSON or CSV
// takes format. The description leaves that one out, because a generated client
// reads every answer of an operation as one type.
func (o Operation) QueryNames() (names []string) {
	for _, f := range o.Parameters {
		if f.In == "query" {
			names = append(names, f.Name)
		}
	}
	for _, f := range o.Body {
		if o.BodyType == multipartType && f.Type != "binary" {
			names = append(names, f.Name)
		}
	}
	for _, r := range o.Responses {
		if slices.Contains(r.MediaTypes, "application/json") && slices.Contains(r.MediaTypes, "text/csv") {
			names = append(names, "format")
		}
	}
	return names
}

// Response is a successful answer.
type Response struct {
	Status      string
	Description Prose
	Fields      []Field
	MediaTypes  []string
}

// Field is a parameter, or a property of an object.
type Field struct {
	Name, Type  string
	In          string // where a parameter goes: path, query or header
	Required    bool
	Description Prose
	Values      []string // of an enumeration
	Fields      []Field  // of an object, or of the objects in a list

	example node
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
		Credential: readCredential(n),
	}
	for _, parameter := range slices.Concat(item.get("parameters").items(), n.get("parameters").items()) {
		f := readField(parameter.get("name").text(), parameter.get("schema"), 0)
		f.In, f.Required = parameter.get("in").text(), parameter.get("required").text() == "true"
		if description := prose(parameter.get("description")); description != nil {
			f.Description = description
		}
		o.Parameters = append(o.Parameters, f)
	}
	o.BodyType, o.Body = readContent(n.get("requestBody"))
	o.example = n.get("requestBody").get("content").get(o.BodyType).get("example")
	for status, response := range n.get("responses").pairs() {
		if strings.HasPrefix(status, "2") {
			_, fields := readContent(response)
			o.Responses = append(o.Responses, Response{status, prose(response.get("description")), fields, response.get("content").keys()})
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
