package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
)

type snapshotCommand struct{}

func (snapshotCommand) Help() string {
	return `It reads the tables, and records in MCP_STATE_DIR how they differ from the last snapshot. The table "changes" then shows that. Run it each day, or set MCP_SNAPSHOT_EVERY=24h on a server.

A table, or a client's part of one, that cannot be read stays as it was, and the exit code is 1. A snapshot that is cut short changes nothing.`
}

func (snapshotCommand) Run(ctx context.Context) error {
	return withLocalProcess(ctx, func(p *process) error {
		summary, err := p.tools.History().Snapshot(ctx, access.Local(p.cfg), nil)
		if err != nil {
			failure := fault.From(err)
			return exit{exitFailed, strings.TrimSpace("nothing was recorded. " + failure.Message + " " + failure.Next)}
		}
		if _, err := fmt.Printf("%s\n", jsonvalue.Encode(summary)); err != nil || len(summary.Failed)+len(summary.Partial) == 0 {
			return err
		}
		return exit{code: exitFailed}
	})
}

// keepHistory takes the snapshots that MCP_SNAPSHOT_EVERY asks for, until the process closes.
func (p *process) keepHistory(ctx context.Context) {
	if p.cfg.SnapshotEvery == 0 {
		return
	}
	caller := access.Local(p.cfg)
	if p.cfg.Transport == config.TransportHTTP { // so that a snapshot's dates use the same time zone as HTTP callers
		caller = access.Remote(access.Operator(p.cfg), p.cfg.Domains, access.ScopeRead)
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { p.tools.History().Keep(ctx, caller, p.cfg.SnapshotEvery, p.tel.Logger()) })
	p.onClose(func() {
		stop()
		running.Wait()
	})
}
