package campaigns

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/conversion"
)

func TestAConversionOfTheOptOutLinkDoesNotDateASale(t *testing.T) {
	f := onSQLite(t)
	job := f.threeLinks("name\nAnn\nBob\n", url.Values{"variants": {`[{"url":"a.com/a"},{"url":"a.com/b"}]`}})
	fix := f.finish(f.ChooseWinner(f.ctx, f.actor, job.ID, "B"))
	convert := func(row Row, link int, order string, at int64) {
		c := conversion.Conversion{Source: conversion.Source{GroupID: job.GroupID, LinkID: row.Links[link].ID}, ExternalID: order, At: at}
		if err := c.Clean(max(at, time.Now().UnixMilli())); err != nil {
			t.Fatal(err)
		}
		must(f.cfg.Ledger.RecordAll(f.ctx, f.actor, []conversion.Conversion{c}))
	}
	// Ann buys after the winner is chosen, and Bob before.
	rows := f.allRows(job)
	for i := range 50 { // a row's conversions are read in no set order
		convert(rows[0], stopLink, fmt.Sprint("stop ", i), job.CreatedAt)
	}
	convert(rows[0], offerLink, "2", fix.CreatedAt+1)
	convert(rows[1], offerLink, "3", job.CreatedAt)
	if v := must(f.ABTest(f.ctx, f.actor, job.ID, abtest.Converted)).Variants; v[0].Successes+v[1].Successes != 1 {
		t.Errorf("the variants are %+v, want one buyer", v)
	}
}
