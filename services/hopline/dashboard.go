package main

import (
	"context"

	"github.com/spf13/pflag"
)

type dashboardSettings struct{ demo bool }

func (*dashboardSettings) bind(*pflag.FlagSet) {}

func (*process) prepareDemo(context.Context) error { return nil }

func (*process) wireDashboard(context.Context) error { return nil }
