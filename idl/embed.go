// Package idl holds Hopline's contracts.
package idl

import _ "embed" // for go:embed

// OpenAPI is the description of the REST API, in YAML.
//
//go:embed openapi.yaml
var OpenAPI string
