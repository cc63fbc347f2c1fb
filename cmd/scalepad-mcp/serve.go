package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/sethvargo/go-envconfig"
	"golang.org/x/term"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/serve/httpserver"
	"scalepad-mcp/internal/serve/mcpserver"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context) error {
	signal.Ignore(syscall.SIGPIPE) // Go would otherwise end the process when the log's reader closes stderr
	return withProcess(ctx, envconfig.OsLookuper(), func(p *process) error {
		p.keepHistory(ctx)
		if p.cfg.Transport == config.TransportStdio {
			return p.serveStdio(ctx)
		}
		listeners, err := p.listen(listenTCP)
		if err != nil {
			return err
		}
		return httpserver.New(p.cfg, p.tel, p.memory, p.mcpServer()).Serve(ctx, listeners.mcp)
	})
}

func (p *process) serveStdio(ctx context.Context) error {
	if _, err := p.listen(listenTCP); err != nil {
		return err
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		p.tel.Logger().Warn("waiting for an MCP client on stdin; to look around, press Ctrl-C and run `scalepad-mcp demo` or `scalepad-mcp --help`")
	}
	enlargeStdout()
	stdin, restore := polledStdin()
	defer restore()
	// Local trust: whoever holds this process's stdin started it with their own key, and may write.
	return p.mcpServer().ServeStdio(ctx, access.Local(p.cfg), stdin, os.Stdout)
}

func (p *process) mcpServer() *mcpserver.Server {
	return mcpserver.New(p.cfg, p.tools, p.tel, buildVersion())
}

// listeners are those that the settings ask for. Either may be nil.
type listeners struct{ mcp, metrics net.Listener }

// listen opens the listeners, starts serving metrics, and logs where.
func (p *process) listen(open func(address string) (net.Listener, error)) (opened listeners, err error) {
	log := p.tel.Logger().With("version", buildVersion(), "transport", p.cfg.Transport)
	if p.cfg.Transport == config.TransportHTTP {
		if opened.mcp, err = open(p.cfg.HTTP.Addr); err != nil {
			return opened, fmt.Errorf("MCP_HTTP_HOST and MCP_HTTP_PORT: %w", err)
		}
		log = log.With("address", opened.mcp.Addr().String(), "auth_mode", p.cfg.HTTP.AuthMode)
	}
	if p.cfg.MetricsAddr != "" {
		if opened.metrics, err = open(p.cfg.MetricsAddr); err != nil {
			return opened, fmt.Errorf("MCP_METRICS_ADDR (an address, or off): %w", err)
		}
		p.onClose(httpserver.ServeMetrics(p.cfg, p.tel, opened.metrics))
		log = log.With("metrics", opened.metrics.Addr().String())
	}
	log.Info("listening")
	return opened, nil
}

func listenTCP(address string) (net.Listener, error) { return net.Listen("tcp", address) }
