package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/write/approve"
)

// questions sends confirmations to one stdio client.
type questions struct {
	input context.Context // done when no answer can arrive any more
}

// await sends a form to a 2025-era client, and waits for the answer until the plan expires or the input ends.
func (q *questions) await(ctx context.Context, session *mcp.ServerSession, form *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	ctx, cancel := context.WithTimeout(ctx, approve.Lifetime)
	defer cancel()
	defer context.AfterFunc(q.input, cancel)()
	return session.Elicit(ctx, form)
}
