package reference

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDepth ends the descent into a schema that refers to itself.
const maxDepth = 6

// node is a place in the description, whose keys keep their order. One that
// does not exist is empty, so that look-ups can be chained.
type node struct{ at, root *yaml.Node }

func (n node) exists() bool { return n.at != nil }

func (n node) text() string {
	if n.at == nil {
		return ""
	}
	return strings.TrimSpace(n.at.Value)
}

// child follows an alias or a $ref, if that is what at holds.
func (n node) child(at *yaml.Node) node {
	at = cmp.Or(at.Alias, at)
	if at.Kind != yaml.MappingNode || len(at.Content) < 2 || at.Content[0].Value != "$ref" {
		return node{at, n.root}
	}
	target := node{n.root, n.root}
	for key := range strings.SplitSeq(strings.TrimPrefix(at.Content[1].Value, "#/"), "/") {
		target = target.get(key)
	}
	return target
}

func (n node) get(key string) node {
	for i := 0; n.exists() && i+1 < len(n.at.Content); i += 2 {
		if n.at.Content[i].Value == key {
			return n.child(n.at.Content[i+1])
		}
	}
	return node{}
}

func (n node) pairs() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		for i := 0; n.exists() && i+1 < len(n.at.Content); i += 2 {
			if !yield(n.at.Content[i].Value, n.child(n.at.Content[i+1])) {
				return
			}
		}
	}
}

func (n node) keys() (keys []string) {
	for key := range n.pairs() {
		keys = append(keys, key)
	}
	return keys
}

func (n node) items() (items []node) {
	for i := 0; n.exists() && i < len(n.at.Content); i++ {
		items = append(items, n.child(n.at.Content[i]))
	}
	return items
}

func (n node) texts() (texts []string) {
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func readField(name string, schema node, depth int) Field {
	f := Field{Name: name, Description: prose(schema.get("description")), example: schema.get("example")}
	list := ""
	if schema.get("items").exists() {
		schema, list = schema.get("items"), "[]"
	}
	f.Type = cmp.Or(schema.get("format").text(), schema.get("type").text(), "object")
	if strings.HasPrefix(f.Type, "int") {
		f.Type = "integer"
	}
	f.Type += list
	f.Values, f.Fields = schema.get("enum").texts(), readFields(schema, depth+1)
	return f
}

// readFields merges the parts of an allOf, and puts the required fields first.
func readFields(schema node, depth int) (fields []Field) {
	if depth > maxDepth {
		return nil
	}
	add := func(f Field) {
		if !slices.ContainsFunc(fields, func(known Field) bool { return known.Name == f.Name }) {
			fields = append(fields, f)
		}
	}
	for name, property := range schema.get("properties").pairs() {
		add(readField(name, property, depth))
	}
	required := schema.get("required").texts()
	for _, part := range schema.get("allOf").items() {
		for _, f := range readFields(part, depth+1) {
			add(f)
			if f.Required {
				required = append(required, f.Name)
			}
		}
	}
	var first, rest []Field
	for _, f := range fields {
		if f.Required = slices.Contains(required, f.Name); f.Required {
			first = append(first, f)
		} else {
			rest = append(rest, f)
		}
	}
	return append(first, rest...)
}
