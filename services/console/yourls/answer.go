package yourls

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/problem"
)

// object keeps its members in order, since that is what ranks link_1 to link_N.
type object []member

// member has a string, a number or an object as its value.
type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = strconv.Quote(m.name) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (o object) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	if err := e.EncodeToken(start); err != nil {
		return err
	}
	for _, m := range o {
		if err := e.EncodeElement(m.value, element(m.name)); err != nil {
			return err
		}
	}
	return e.EncodeToken(start.End())
}

func element(name string) xml.StartElement { return xml.StartElement{Name: xml.Name{Local: name}} }

var (
	formats = []string{"xml", "json", "jsonp", "simple"}
	// callbackName keeps a caller from making the answer a script of their own.
	callbackName = regexp.MustCompile(`^[A-Za-z_$][\w$.]{0,127}$`)
)

// format returns the one that was asked for or, with an error, one in which to say so.
func (r *request) format() (string, error) {
	format := cmp.Or(r.values["format"], formats[0])
	switch {
	case !slices.Contains(formats, format):
		return formats[0], problem.Field("format", "invalid_option:one_of", "must be one of {choices}", strings.Join(formats, ", "))
	case format == "jsonp" && !callbackName.MatchString(r.values["callback"]):
		return "json", problem.Field("callback", "invalid_option:callback", "must be the name of a function, in at most 128 letters, digits, _, $ and dots")
	}
	return format, nil
}

// write answers in the request's format. Strings and numbers always encode.
func write(c *app.RequestContext, status int, simple string, answer object) {
	r := requestOf(c)
	switch format, _ := r.format(); format {
	case "simple":
		c.Data(status, "text/plain; charset=utf-8", []byte(simple))
	case "json":
		data, _ := json.Marshal(answer)
		c.Data(status, "application/json; charset=utf-8", data)
	case "jsonp":
		data, _ := json.Marshal(answer)
		c.Data(status, "application/javascript; charset=utf-8", fmt.Appendf(nil, "%s(%s)", r.values["callback"], data))
	default:
		c.Data(status, "application/xml; charset=utf-8", []byte(xml.Header))
		_ = xml.NewEncoder(c.Response.BodyWriter()).EncodeElement(answer, element("root"))
	}
}

// writeProblem gives every error a code and a message that starts with "Error: ", which clients rely on.
func writeProblem(c *app.RequestContext, p *problem.Error) {
	status, code, message := p.Kind.Status(), "error:"+p.Code, "Error: "+p.Detail
	switch {
	case p.Kind == problem.Unauthenticated:
		status = http.StatusForbidden
		c.Response.Header.Del("WWW-Authenticate")
	case p.Code == "link_not_found":
		message = "Error: short URL not found"
	case p.Code == "own_domain":
		status, code = http.StatusBadRequest, "error:noloop"
	case p.Field == "url":
		status, code = http.StatusBadRequest, "error:nourl"
	case p.Field == "code", p.Code == "code_taken":
		status, code = http.StatusBadRequest, "error:keyword"
	case p.Kind == problem.Invalid:
		status = http.StatusBadRequest
	}
	number := strconv.Itoa(status)
	write(c, status, message, object{{"status", "fail"}, {"code", code}, {"message", message}, {"errorCode", number}, {"statusCode", number}})
}
