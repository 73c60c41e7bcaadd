package reference

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const multipartType = "multipart/form-data"

var (
	// pathParameter also takes the collection that comes before the parameter.
	pathParameter = regexp.MustCompile(`/([a-z-]+?)s?/\{(\w+)\}`)
	// placeholder is how an example in the description asks for a value of the reader's.
	placeholder = regexp.MustCompile(`^[A-Z]+(_[A-Z]+)+$`)
	variable    = regexp.MustCompile(`\$[A-Z_]+`)
)

// Example returns a curl command that runs as it stands, once its Variables are set.
func (o Operation) Example(origin string) string {
	first := `curl "` + origin + o.exampleAddress() + `"`
	if o.Method != http.MethodGet {
		first = strings.Replace(first, " ", " -X "+o.Method+" ", 1)
	}
	return strings.Join(slices.Concat([]string{first}, o.exampleCredential(), o.exampleBody(), o.exampleOutput()), " \\\n  ")
}

// Variables returns the shell variables that Example reads.
func (o Operation) Variables() []string { return variable.FindAllString(o.Example(""), -1) }

func (o Operation) exampleAddress() string {
	address := pathParameter.ReplaceAllStringFunc(o.Path, func(match string) string {
		parts := pathParameter.FindStringSubmatch(match)
		name := parts[1]
		if !strings.HasSuffix(name, parts[2]) {
			name += "_" + parts[2]
		}
		return match[:strings.IndexByte(match, '{')] + "$" + variableName(name)
	})
	separator := "?"
	for _, f := range o.Parameters {
		if f.In == "query" && f.Required {
			address += separator + f.Name + "=" + cmp.Or(f.exampleText(), "$"+variableName(f.Name))
			separator = "&"
		}
	}
	return address
}

func variableName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }

func (o Operation) exampleCredential() []string {
	switch {
	case o.Credential == Key:
		return []string{`-H "Authorization: Bearer $HOPLINE_KEY"`}
	case o.Credential == AdminKey:
		return []string{`-H "Authorization: Bearer $HOPLINE_ADMIN_KEY"`}
	case o.Credential == Session:
		return []string{"-b cookies.txt"}
	case o.Method == http.MethodPost: // all that anyone may post is a way to sign in
		return []string{"-c cookies.txt"}
	}
	return nil
}

func (o Operation) exampleBody() (options []string) {
	if o.BodyType == "" {
		return nil
	}
	if o.BodyType != multipartType {
		body := exampleObject(o.Body)
		if o.BodyType == "application/octet-stream" {
			body = o.example.text()
		} else if o.example.exists() {
			body = exampleJSON(o.example)
		}
		return []string{"-H 'Content-Type: " + o.BodyType + "'", "-d '" + body + "'"}
	}
	for _, f := range o.Body {
		if f.Type == "binary" {
			options = append(options, "-F "+f.Name+"=@sheet.csv")
		} else if f.Required {
			options = append(options, `-F "`+f.Name+"="+cmp.Or(f.exampleText(), "$"+variableName(f.Name))+`"`)
		}
	}
	return options
}

func (o Operation) exampleOutput() []string {
	for _, response := range o.Responses {
		switch has := func(mediaType string) bool { return slices.Contains(response.MediaTypes, mediaType) }; {
		case has("application/json"):
			return nil
		case has("text/event-stream"):
			return []string{"--no-buffer"}
		case has("image/png"):
			return []string{"-o image.png"}
		case has("text/csv"):
			return []string{"--remote-name --remote-header-name"}
		}
	}
	return nil
}

// exampleText is empty for a field whose value the reader has to give.
func (f Field) exampleText() string {
	switch {
	case f.example.exists():
		return f.example.text()
	case len(f.Values) > 0:
		return f.Values[0]
	case strings.HasSuffix(f.Name, "url"):
		return "https://example.com/"
	case f.Name == "name":
		return "Example"
	}
	return ""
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
	case f.example.exists():
		return exampleJSON(f.example)
	case f.Type == "object[]":
		return "[" + exampleObject(f.Fields) + "]"
	case f.Type == "integer":
		return "1"
	case f.exampleText() != "":
		return fmt.Sprintf("%q", f.exampleText())
	}
	return quotedVariable(variableName(f.Name))
}

// quotedVariable is a JSON string that steps out of the shell's single quotes.
func quotedVariable(name string) string { return `"'"$` + name + `"'"` }

func exampleJSON(n node) string {
	var parts []string
	switch {
	case n.at.Kind == yaml.MappingNode:
		for name, value := range n.pairs() {
			parts = append(parts, fmt.Sprintf("%q: %s", name, exampleJSON(value)))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.at.Kind == yaml.SequenceNode:
		for _, item := range n.items() {
			parts = append(parts, exampleJSON(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.at.ShortTag() != "!!str":
		return n.text()
	case placeholder.MatchString(n.text()):
		return quotedVariable(n.text())
	}
	return fmt.Sprintf("%q", n.text())
}
