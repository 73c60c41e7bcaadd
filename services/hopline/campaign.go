package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

type campaignSettings struct{}

func (*campaignSettings) bind(*pflag.FlagSet) {}
func (*campaignSettings) check() error        { return nil }

type campaignParts struct{}

func (*process) wireCampaigns(context.Context) error { return nil }

func campaignCommands() []*cobra.Command { return nil }
