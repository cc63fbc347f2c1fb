package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

// newEndpoint returns the SDK's stateless handler, which serves both eras.
func newEndpoint(server *mcp.Server, plainJSON bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: plainJSON,
		// The gate checks Host where it matters. The SDK's check would refuse a gateway on the same machine.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1, // the gate has its own
	})
}

// ServeHTTP answers one MCP message for the caller that the request's context carries.
// It checks no Origin, Host, signature or size: the gate must stand in front of it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := &httpAnswer{ResponseWriter: w, buffers: &s.buffers}
	client := &link{open: r.Context(), caller: access.FromContext(r.Context()), surface: s.surface, answers: answer}
	if err := client.applyQuery(r.URL.RawQuery); err != nil {
		s.tel.Refused(r, telemetry.BadRequest)
		answer.refuse(http.StatusBadRequest, refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "The server's URL is wrong: %v.", err))
		return
	}
	if !s.admit(answer, r) {
		return
	}
	s.pass(answer, r.WithContext(client.attach(r.Context())))
	if answer.handled.Load() {
		return
	}
	message, _ := jsonrpc.DecodeMessage(answer.request)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.reportUnhandled(r.Context(), client, request, fault.InvalidArguments, answer.errorCode.Load())
	}
}

// pass hands the request to the SDK.
func (s *Server) pass(answer *httpAnswer, r *http.Request) {
	if unknown := unknownLegacyMethod(r, answer.request); unknown != nil {
		answer.refuse(http.StatusOK, unknown)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(answer.request))
	// The SDK insists that a client accept both kinds of answer. One that accepts either is served in that kind.
	takesJSON, takesStream := accepts(r.Header, "application/json"), accepts(r.Header, "text/event-stream")
	if takesJSON != takesStream || r.Header.Get("Accept") == "" {
		r.Header = r.Header.Clone()
		r.Header.Set("Accept", "*/*")
	}
	// Only a stream can carry progress, and only a call with a token gets any.
	if takesStream && (!takesJSON || gjson.GetBytes(answer.request, "params._meta.progressToken").Exists()) {
		s.streamEndpoint.ServeHTTP(answer, r)
	} else {
		s.jsonEndpoint.ServeHTTP(answer, r)
	}
}

func accepts(header http.Header, mediaType string) bool {
	return slices.ContainsFunc(header.Values("Accept"), func(list string) bool {
		return strings.Contains(strings.ToLower(list), mediaType) || strings.Contains(list, "*/*")
	})
}

// applyQuery applies the URL's surface and domains. Other parameters may belong to a gateway, and are ignored.
func (l *link) applyQuery(rawQuery string) error {
	if rawQuery == "" {
		return nil
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return err
	}
	for name, values := range query {
		list := strings.Join(values, ",")
		switch strings.ToLower(name) {
		case "surface":
			l.surface, err = catalog.ParseSurface(list)
		case "domains":
			err = l.narrow(list)
		case "domain", "surfaces":
			// Ignoring a misspelt parameter would expose more tools than the user meant to.
			err = fmt.Errorf("unknown parameter %q: use surface or domains", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *link) narrow(list string) error {
	wanted, err := catalog.ParseDomains(list)
	if err != nil {
		return err
	}
	l.caller = l.caller.Narrow(wanted)
	return nil
}

// admit reads and checks the body. If the request must not reach the SDK, it sends the error and returns false.
func (s *Server) admit(answer *httpAnswer, r *http.Request) bool {
	if r.Method != http.MethodPost {
		return true // the SDK answers 405
	}
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		answer.refuse(http.StatusRequestEntityTooLarge, refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, overLimit, tooLarge.Limit))
		return false
	} else if err != nil {
		answer.refuse(http.StatusBadRequest, refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "The message did not arrive whole."))
		return false
	}
	if refused := precheck(body); refused != nil {
		s.tel.Refused(r, telemetry.BadRequest)
		answer.refuse(http.StatusBadRequest, refused)
		return false
	}
	answer.request = body
	return true
}

// unknownLegacyMethod answers a 2025-era request for a method that is not served.
// The SDK would answer 400, which such a client takes for a broken connection.
func unknownLegacyMethod(r *http.Request, body []byte) *jsonrpc.Response {
	version := r.Header.Get("Mcp-Protocol-Version")
	if version >= firstStatelessVersion {
		return nil
	}
	method := gjson.GetBytes(body, "method")
	if method.Type != gjson.String || isServed(method.Str) {
		return nil
	}
	if version != "" && !slices.Contains(mcp.SupportedProtocolVersions(), version) {
		return nil // this must be a 400, whatever the method
	}
	id := readID(gjson.GetBytes(body, "id"))
	if !id.IsValid() {
		return nil
	}
	return &jsonrpc.Response{ID: id, Error: methodNotFound(method.Str)}
}
