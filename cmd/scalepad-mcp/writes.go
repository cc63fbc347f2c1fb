package main

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/serve/cli"
)

type writesCommand struct {
	ID string `arg:"" optional:"" name:"write-id" help:"A write whose steps to list."`
}

func (writesCommand) Help() string {
	return `It lists the writes made with the credentials in the environment, the latest first. To take one back or to finish it:

  scalepad-mcp call write '{"undo": "WRITE_ID"}'
  scalepad-mcp call write '{"resume": "WRITE_ID"}'`
}

func (c writesCommand) Run(ctx context.Context) error {
	return withLocalProcess(ctx, func(p *process) error {
		caller := access.Local(p.cfg)
		if c.ID != "" {
			write, err := p.tools.Writes().Load(caller, strings.ToLower(c.ID))
			if err != nil {
				return err
			}
			return cli.ListSteps(os.Stdout, write)
		}
		writes, err := p.tools.Writes().List(caller)
		if err != nil {
			return err
		}
		return cli.ListWrites(os.Stdout, writes, cmp.Or(p.cfg.TimeZone, time.Local))
	})
}
