package redirect

import (
	"strings"
	"sync"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/store"
)

type clickIDs struct {
	conversion.ClickIDs
	// buffers holds a *[]byte for building a Location. The cipher is an interface, so
	// one on the stack would escape.
	buffers sync.Pool
}

func newClickIDs(installation store.Installation) *clickIDs {
	return &clickIDs{
		ClickIDs: conversion.NewClickIDs(installation.Key(conversion.KeyPurpose)),
		buffers:  sync.Pool{New: func() any { return new(make([]byte, 0, 1024)) }},
	}
}

// sendWithID is send with the click's id as the last parameter of the destination's
// query, unless param is empty. The click must have its variant. It allocates nothing.
func (v *visit) sendWithID(status int, destination, param string, outcome click.Outcome) {
	if param == "" {
		v.send(status, destination, outcome)
		return
	}
	c := &v.click
	c.Nonce = conversion.NewNonce()
	base, _, _ := strings.Cut(destination, "#")
	buffer := v.clickIDs.buffers.Get().(*[]byte)
	location := append(link.AppendWithQuery((*buffer)[:0], base, []byte(param)), '=')
	location = v.clickIDs.Append(location, conversion.Source{GroupID: c.GroupID, LinkID: c.LinkID, Variant: c.Variant, Nonce: c.Nonce, ClickedAt: c.At})
	*buffer = append(location, destination[len(base):]...)
	v.send(status, httpserver.Borrow(*buffer), outcome)
	v.clickIDs.buffers.Put(buffer)
}
