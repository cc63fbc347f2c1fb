package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"scalepad-mcp/internal/access"
)

type doctorCommand struct {
	Time time.Duration `default:"2m" help:"Stop after this long, and report what was checked."`
}

func (doctorCommand) Help() string {
	return `It only reads: one page of most routes, and every table for a few clients. That takes about a minute, and uses the key's whole rate limit meanwhile.

The report holds no name, id or free text, so it can go into a public bug report. The exit code is 1 if something does not work, or the time ran out.`
}

func (c doctorCommand) Run(ctx context.Context) error {
	if c.Time <= 0 {
		return exit{exitUsage, "--time must be longer than zero"}
	}
	return withLocalProcess(ctx, func(p *process) error {
		if !p.cfg.APIKey.IsSet() {
			return exit{exitUsage, "SCALEPAD_API_KEY is not set. To see a report on the fictional MSP, set SCALEPAD_SANDBOX=1"}
		}
		fmt.Fprintln(os.Stderr, "Reading from ScalePad for about a minute. Nothing is changed.")
		ctx, cancel := context.WithTimeout(ctx, c.Time)
		defer cancel()
		report := p.tools.Doctor(access.Local(p.cfg)).Examine(ctx)
		account := "region " + string(p.cfg.Region)
		if p.cfg.Sandbox {
			account = "the sandbox"
		}
		if _, err := fmt.Printf("scalepad-mcp %s, on %s.\n%s", buildVersion(), account, report); err != nil || report.IsHealthy() {
			return err
		}
		return exit{code: exitFailed}
	})
}
