package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"text/tabwriter"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/httpserver"
)

// stop is one call of the tour.
type stop struct {
	question, tool, arguments string
	expected                  fault.Kind
	render                    func(io.Writer, gjson.Result)
}

func stops() []stop {
	return []stop{
		{
			question: "Who are our first three clients?", expected: fault.OK, render: renderRecords,
			tool: "scalepad_core_clients_list", arguments: `{"page_size": 3, "sort": "name", "select": ["name", "num_hardware_assets"]}`,
		},
		{
			question: "Which clients have the most servers with no backup?", expected: fault.OK, render: renderTable,
			tool: "scalepad_query", arguments: `{
  "sources": [
    {"name": "servers", "tool": "scalepad_core_hardware_assets_list", "arguments": {"filter": {"type": "SERVER"}}},
    {"name": "backups", "tool": "scalepad_br_backups_list_devices"}],
  "sql": "SELECT client_name AS client, count(*) AS servers_without_backup FROM servers s
    WHERE NOT EXISTS (SELECT 1 FROM backups b WHERE b.device_id = s.id)
    GROUP BY client_id ORDER BY 2 DESC, 1 LIMIT 5"}`,
		},
		{
			question: "Can a remote agent delete a note? No: over HTTP the server only reads.", expected: fault.Scope, render: renderRefusal,
			tool: "scalepad_lm_notes_delete", arguments: `{"id": "1"}`,
		},
	}
}

// Show makes a few calls to the running server, prints their answers, and says how to connect. metrics may be nil.
func Show(ctx context.Context, out io.Writer, cfg *config.Config, server, metrics net.Listener) error {
	endpoint := httpserver.LocalURL(server.Addr().String()) + httpserver.Endpoint
	fmt.Fprintf(out, "scalepad-mcp is serving a fictional MSP at %s. Nothing here reaches ScalePad.\n", endpoint)
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	signer := access.Signer{Secret: cfg.HTTP.SigningSecret(), Next: transport}
	if err := tour(ctx, out, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: signer}}); err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil // Ctrl-C is how the demo ends
		}
		return fmt.Errorf("the demo failed: %w", err)
	}
	printConnecting(out, endpoint, signer.Secret.IsSet())
	if metrics != nil {
		fmt.Fprintf(out, "Metrics are at %s/metrics\n", httpserver.LocalURL(metrics.Addr().String()))
	}
	fmt.Fprintln(out, "Serving until you press Ctrl-C.")
	return nil
}

func tour(ctx context.Context, out io.Writer, transport mcp.Transport) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "scalepad-mcp-demo", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "An MCP client connected, and found %d tools.\n", len(listed.Tools))
	for i, next := range stops() {
		fmt.Fprintf(out, "\n%d. %s\n\n   %s %s\n\n", i+1, next.question, next.tool, strings.ReplaceAll(next.arguments, "\n", "\n   "))
		answer, err := next.call(ctx, session)
		if err != nil {
			return fmt.Errorf("%s: %w", next.tool, err)
		}
		table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
		next.render(table, answer)
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (s stop) call(ctx context.Context, session *mcp.ClientSession) (gjson.Result, error) {
	// The line breaks are for the reader: JSON takes none inside a string.
	arguments := gjson.Parse(strings.ReplaceAll(s.arguments, "\n", " ")).Value()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: s.tool, Arguments: arguments})
	if err != nil {
		return gjson.Result{}, err
	}
	var text string
	for _, block := range result.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	outcome := fault.OK
	if result.IsError {
		outcome = fault.Kind(gjson.Get(text, "note").Str)
	}
	if outcome != s.expected {
		return gjson.Result{}, fmt.Errorf("unexpected answer %s", text)
	}
	return gjson.Parse(text), nil
}

func renderRecords(out io.Writer, page gjson.Result) {
	printRow(out, page.Get("data.0.@keys"))
	for _, record := range page.Get("data").Array() {
		printRow(out, record.Get("@values"))
	}
	fmt.Fprintf(out, "   (of %d in all)\n", page.Get("total_count").Int())
}

func renderTable(out io.Writer, answer gjson.Result) {
	printRow(out, answer.Get("columns"))
	for _, row := range answer.Get("rows").Array() {
		printRow(out, row)
	}
}

func renderRefusal(out io.Writer, failure gjson.Result) {
	fmt.Fprintf(out, "   %s: %s\n", failure.Get("note"), failure.Get("message"))
}

func printRow(out io.Writer, row gjson.Result) {
	var cells []string
	for _, cell := range row.Array() {
		cells = append(cells, cell.String())
	}
	fmt.Fprintf(out, "   %s\n", strings.Join(cells, "\t"))
}
