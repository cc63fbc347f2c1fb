package mcpserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool"
)

// plainSDK serves the same tools and result with the SDK alone, as the reference for spliced answers.
func plainSDK(t *testing.T, definitions []string, result tool.Result) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "scalepad-mcp", Version: "1.2.3"}, &mcp.ServerOptions{
		SetCacheable: func(_ context.Context, _ mcp.Request, hints *mcp.Cacheable) {
			*hints = mcp.Cacheable{TTLMs: 300_000, CacheScope: "private"}
		},
	})
	content := []mcp.Content{&mcp.TextContent{Text: string(result.Text)}}
	for _, file := range result.Files {
		content = append(content, &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{
			URI: "scalepad://files/" + url.PathEscape(file.Name), MIMEType: file.MediaType, Blob: file.Data,
		}})
	}
	for _, definition := range definitions {
		var tool mcp.Tool
		if err := json.Unmarshal([]byte(definition), &tool); err != nil {
			t.Fatal(err)
		}
		server.AddTool(&tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: content, IsError: result.Err != nil}, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

func expectSameJSON(t *testing.T, got, want string) {
	t.Helper()
	var ours, theirs any
	if err := json.Unmarshal([]byte(got), &ours); err != nil {
		t.Fatalf("%v in %q", err, got)
	}
	if err := json.Unmarshal([]byte(want), &theirs); err != nil {
		t.Fatalf("%v in the SDK's %q", err, want)
	}
	if !reflect.DeepEqual(ours, theirs) {
		t.Errorf("we answer\n%.2000s\nand the SDK answers\n%.2000s", got, want)
	}
}

func TestToolListEqualsTheSDKsOwn(t *testing.T) {
	bothEras(t, func(t *testing.T, e era) {
		tools := &fakeTools{}
		reference := plainSDK(t, tools.List(catalog.Compact, catalog.Domains(catalog.Core|catalog.Quoter)), tool.Result{})
		request := e.request(`"tools":[]`, "tools/list", nil)
		response := e.post(t, tools.server(telemetry.Discard()), "surface=compact", request)
		expectSameJSON(t, response.Body.String(), messages(e.post(t, reference, "", request))[0])
		if got, want := response.Header().Get("Content-Length"), strconv.Itoa(response.Body.Len()); got != want {
			t.Errorf("Content-Length is %q, want %s", got, want)
		}
	})
}

// FuzzSplice checks that a result equals the SDK's own answer, whether it is written as plain JSON, as a stream or on stdio.
func FuzzSplice(f *testing.F) {
	var everyByte []byte
	for c := range 256 {
		everyByte = append(everyByte, byte(c))
	}
	f.Add("1", []byte(`{"data":[{"name":"Hale, Ng & Co <\"ü\"> \\ 日本"}]}`), "", false)
	f.Add(`"content":[]`, []byte(`"content":[]`), `"content":[]`, true)
	f.Add(`\"content":[],"tools":[]\`, []byte("line\nbreak\r\n\ndata: x\u2028"), "../report 1.pdf", false)
	f.Add("", []byte{}, "empty", false)
	f.Add("bytes", everyByte, "all", true)
	f.Add("long", bytes.Repeat([]byte("\x01\"é"), 3000), "", false)
	f.Add("controls", bytes.Repeat([]byte{0}, 2000), "", false)
	f.Fuzz(func(t *testing.T, id string, body []byte, fileName string, failed bool) {
		tools := &fakeTools{fixed: success(string(body))}
		if failed {
			tools.fixed.Err = fault.New(fault.Upstream, "failed")
		}
		if fileName != "" {
			tools.fixed.Files = []tool.File{{Name: fileName, MediaType: "application/" + fileName, Data: append([]byte{}, body...)}}
		}
		server := tools.server(telemetry.Discard())
		reference := plainSDK(t, []string{`{"name":"fixed","inputSchema":{"type":"object"}}`}, tools.fixed)

		for _, e := range []era{legacy, modern} {
			want := messages(e.post(t, reference, "", e.call(id, "fixed")))[0]
			expectSameJSON(t, e.post(t, server, "", e.call(id, "fixed")).Body.String(), want)
			streamed := e.request(id, "tools/call", object{"name": "fixed", "_meta": object{"progressToken": id}})
			expectSameJSON(t, messages(e.post(t, server, "", streamed))[0], want)
		}
		var stdout strings.Builder
		if err := server.ServeStdio(t.Context(), operator(), strings.NewReader(modern.call(id, "fixed")), &stdout); err != nil {
			t.Fatal(err)
		}
		expectSameJSON(t, stdout.String(), messages(modern.post(t, reference, "", modern.call(id, "fixed")))[0])
		if lines := strings.Count(stdout.String(), "\n"); lines != 1 {
			t.Errorf("the answer takes %d lines on stdio", lines)
		}
	})
}
