package rig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

const specFile = "idl/openapi.yaml"

var specRouter = sync.OnceValues(func() (routers.Router, error) {
	spec, err := openapi3.NewLoader().LoadFromFile(Path(specFile))
	if err != nil {
		return nil, err
	}
	if err := spec.Validate(context.Background()); err != nil {
		return nil, err
	}
	spec.Servers = nil // They would restrict the routes to the example hosts.
	return gorillamux.NewRouter(spec)
})

// conform returns an error unless the OpenAPI description allows the answer.
func conform(r *Response) error {
	router, err := specRouter()
	if err != nil {
		return fmt.Errorf("%s: %w", specFile, err)
	}
	route, params, err := router.FindRoute(r.request)
	if err != nil && (r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed) {
		return nil
	}
	if err == nil {
		err = openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r.request, PathParams: params, Route: route},
			Status:                 r.Status,
			Header:                 r.Header,
			Body:                   io.NopCloser(bytes.NewReader(r.Body)),
			Options: &openapi3filter.Options{
				IncludeResponseStatus: true,
				ExcludeResponseBody:   len(r.Body) > 0 && !isJSON(r) && describesType(route, r),
			},
		})
	}
	if err != nil {
		return fmt.Errorf("%v, which %s does not allow: %w", r, specFile, err)
	}
	return nil
}

func isJSON(r *Response) bool {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

// describesType is all that can be checked of an image or a sheet.
func describesType(route *routers.Route, r *Response) bool {
	described := route.Operation.Responses.Status(r.Status)
	return described != nil && described.Value.Content.Get(r.Header.Get("Content-Type")) != nil
}
