package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/sethvargo/go-envconfig"
	"golang.org/x/term"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/serve/cli"
	"scalepad-mcp/internal/tool"
)

type callCommand struct {
	Tool      string `arg:"" help:"The tool's name, as \"scalepad-mcp tools\" lists it."`
	Arguments string `arg:"" optional:"" name:"json" help:"Its arguments as a JSON object, or - to read them from stdin."`
	DryRun    bool   `short:"n" help:"Print the request that would be sent, with the key hidden, and a write's plan. Change nothing."`
	Yes       bool   `short:"y" help:"Make a write without asking."`
}

func (callCommand) Help() string {
	return `The result goes to stdout, as JSON. A write needs --yes, or a yes at the terminal. A long query or write carries on until it is done.

Exit codes: 0 done, 1 the tool failed, 2 wrong usage or settings, 3 a write was not confirmed.

Examples:

  scalepad-mcp call scalepad_core_clients_list '{"page_size": 3}'
  scalepad-mcp call scalepad_describe '{"tool": "scalepad_core_clients_list"}'
  scalepad-mcp call scalepad_query - < question.json`
}

func (c callCommand) Run(ctx context.Context) error {
	terminal := cli.New(os.Stdin, os.Stdout, os.Stderr)
	terminal.IsInteractive = term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	terminal.ShowsProgress = term.IsTerminal(int(os.Stderr.Fd()))
	terminal.Approves = c.Yes
	arguments, err := terminal.Arguments(ctx, c.Arguments)
	if err != nil {
		return exit{exitUsage, err.Error()}
	}
	return withLocalProcess(ctx, func(p *process) error {
		// Local trust, as on stdio.
		request := tool.Request{Caller: access.Local(p.cfg), Tool: c.Tool, Arguments: arguments, DryRun: c.DryRun}
		switch outcome, err := terminal.Call(ctx, p.tools, p.tel, request); {
		case err != nil || outcome == fault.OK:
			return err
		case outcome == fault.NotConfirmed:
			return exit{code: exitNotConfirmed}
		default:
			return exit{code: exitFailed}
		}
	})
}

// withLocalProcess runs the work of a single command on the user's account.
func withLocalProcess(ctx context.Context, work func(*process) error) error {
	return withProcess(ctx, localSettings(), func(p *process) error {
		// The log is quiet here, so a sandbox that was left on would pass for the account whose key is set.
		if p.cfg.Sandbox {
			for _, warning := range p.cfg.Warnings {
				fmt.Fprintln(os.Stderr, "scalepad-mcp:", warning)
			}
		}
		return work(p)
	})
}

// localSettings overrides a server's settings for a single command: HTTP is off, every write asks, and the log is quiet unless LOG_LEVEL is set.
func localSettings() envconfig.Lookuper {
	fixed := settings{"MCP_TRANSPORT": "stdio", "MCP_CONFIRM": "all"}
	if os.Getenv("LOG_LEVEL") == "" {
		fixed["LOG_LEVEL"], fixed["MCP_AUDIT_LOG"] = "error", cmp.Or(os.Getenv("MCP_AUDIT_LOG"), "0")
	}
	if os.Getenv("MCP_MAX_RESULT_BYTES") == "" { // the default limit protects a model's context, which a shell does not need
		fixed["MCP_MAX_RESULT_BYTES"] = strconv.Itoa(math.MaxInt32)
	}
	return fixed.over(envconfig.OsLookuper())
}

type toolsCommand struct {
	Words []string `arg:"" optional:"" help:"What you want to do, in your own words. Without them, all that MCP_SURFACE and MCP_DOMAINS list."`
	Limit int      `default:"10" help:"The most tools to show."`
}

func (c toolsCommand) Run(ctx context.Context) error {
	if c.Limit < 1 {
		return exit{exitUsage, "--limit must be at least 1"}
	}
	listing := settings{"LOG_LEVEL": "error"}.over(config.Pick(envconfig.OsLookuper(), "MCP_SURFACE", "MCP_DOMAINS"))
	return withProcess(ctx, listing, func(p *process) error {
		if len(c.Words) == 0 {
			return cli.ListTools(os.Stdout, p.tools.List(p.cfg.Surface, p.cfg.Domains))
		}
		words := strings.Join(c.Words, " ")
		answers := p.tools.Answers(words, p.cfg.Domains)
		var listings []string
		for _, tool := range p.tools.Search(words, p.cfg.Domains, c.Limit) {
			listings = append(listings, tool.Listing)
		}
		if len(listings)+len(answers.Tables) == 0 {
			return exit{exitFailed, "no tool matches those words"}
		}
		if err := cli.ListAnswers(os.Stdout, answers); err != nil {
			return err
		}
		return cli.ListTools(os.Stdout, listings)
	})
}
