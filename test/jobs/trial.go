package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/sandbox"
)

// trial is one try at one job, with a sandbox and a server of its own.
type trial struct {
	job      job
	today    time.Time
	folder   string
	opening  string // all that the model is shown at the start
	upstream *sandbox.Server
	session  *mcp.ClientSession

	mutex  sync.Mutex
	record record
}

func startTrial(ctx context.Context, dir, binary, id string) (*trial, error) {
	t := &trial{today: time.Now().UTC().Truncate(24 * time.Hour), folder: filepath.Join(dir, id)}
	var err error
	if t.job, err = findJob(newWorld(t.today), id); err != nil {
		return nil, err
	}
	if err := os.Mkdir(t.folder, 0o700); err != nil {
		return nil, fmt.Errorf("a job is tried once in each folder: %w", err)
	}
	t.record = record{Words: t.job.words, Verdict: notDone, Why: []string{"never finished"}}
	if err := t.start(ctx, binary); err != nil {
		t.close()
		return nil, errors.Join(err, os.RemoveAll(t.folder))
	}
	return t, t.record.save(t.folder)
}

func (t *trial) filesDir() string { return filepath.Join(t.folder, "files") }

func (t *trial) start(ctx context.Context, binary string) (err error) {
	if err := os.Mkdir(t.filesDir(), 0o700); err != nil {
		return err
	}
	for name, content := range t.job.inputs {
		if err := os.WriteFile(filepath.Join(t.filesDir(), name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	if t.upstream, err = sandbox.Start(sandboxOptions(t.today)); err != nil {
		return err
	}
	command := exec.CommandContext(context.WithoutCancel(ctx), binary)
	command.Stderr = os.Stderr
	command.Env = []string{
		"SCALEPAD_BASE_URL=" + t.upstream.URL, "QUOTER_BASE_URL=" + t.upstream.QuoterURL, "SCALEPAD_API_KEY=" + sandbox.APIKey,
		"SCALEPAD_RATE_LIMIT=10000", "MCP_SURFACE=compact", "MCP_TIME_ZONE=UTC", "LOG_LEVEL=error", "MCP_AUDIT_LOG=0",
		"HOME=" + t.folder, "MCP_FILES_DIR=" + t.filesDir(), "MCP_STATE_DIR=" + filepath.Join(t.folder, "state"),
	}
	wire := &tap{Transport: &mcp.CommandTransport{Command: command}}
	client := mcp.NewClient(&mcp.Implementation{Name: "jobs", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: t.approve})
	if t.session, err = client.Connect(context.WithoutCancel(ctx), wire, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}); err != nil {
		return fmt.Errorf("starting %s: %w", binary, err)
	}
	if _, err := t.session.ListTools(ctx, nil); err != nil {
		return err
	}
	t.opening = fmt.Sprintf("Today is %s (UTC).\n\n# The server's instructions\n%s\n\n# Its tools\n%s\n\n# How to answer\n%s\n\n# The user says\n%s",
		t.today.Format("Monday, January 2, 2006"), t.session.InitializeResult().Instructions, wire.lastResult.Load(), howToAnswer, t.job.words)
	return nil
}

// tap keeps the latest result as the server wrote it, since the SDK reorders a schema's keys.
type tap struct {
	mcp.Transport
	mcp.Connection
	lastResult atomic.Value
}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		t.lastResult.Store(string(response.Result))
	}
	return message, err
}

// approve says yes to a plan. The user sees the plan and the model does not, so its bytes are not counted.
func (t *trial) approve(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, t.note(event{Plan: request.Params.Message})
}

func (t *trial) call(ctx context.Context, tool string, arguments json.RawMessage) (string, error) {
	if !json.Valid(arguments) {
		return "", errors.New("stdin must hold the arguments as JSON; nothing was called")
	}
	made := event{Tool: tool, Arguments: strings.TrimSpace(string(arguments))}
	if result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}); err != nil {
		made.Result, made.IsError = err.Error(), true
	} else {
		made.Result, made.IsError = resultText(result), result.IsError
	}
	return made.shown(), t.note(made)
}

// resultText joins a result's parts. A part that is not text is given as JSON.
func resultText(result *mcp.CallToolResult) string {
	return strings.Join(each(result.Content, func(part mcp.Content) string {
		if text, ok := part.(*mcp.TextContent); ok {
			return text.Text
		}
		encoded, _ := json.Marshal(part) // it has just been decoded from JSON
		return string(encoded)
	}), "\n")
}

func (t *trial) note(happened event) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.record.Events = append(t.record.Events, happened)
	return t.record.save(t.folder)
}

func (t *trial) finish(answer string) error {
	t.close()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	before := stateOf(newWorld(t.today).MSP)
	result := t.job.judge(outcome{today: t.today, answer: answer, before: before, after: stateOf(t.upstream.Data()), filesDir: t.filesDir()})
	t.record.Answer, t.record.Verdict, t.record.Why = strings.TrimSpace(answer), result.verdict, result.why
	return t.record.save(t.folder)
}

func (t *trial) close() {
	if t.session != nil {
		_ = t.session.Close() // how the server exits is no part of the job
	}
	if t.upstream != nil {
		t.upstream.Close()
	}
}
