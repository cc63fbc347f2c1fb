package scalepad

import (
	"encoding/json"
	"fmt"
	"strings"

	"scalepad-mcp/internal/access"
)

// Preview is a request as it would be sent, with its credential hidden.
type Preview struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    any               `json:"body,omitempty"` // JSON as it is; anything else by its size
}

// Preview returns what Do would send. It sends nothing, and needs no key.
func (c *Client) Preview(creds access.Credentials, req *Request) (Preview, error) {
	out := &outbound{Request: req, base: c.hosts.hosted(req.Domain, creds.Region), auth: header{keyHeader, redacted}}
	if isStandalone(creds, req) {
		translation, err := translate(req)
		if err != nil {
			return Preview{}, err
		}
		if translation.Contact != nil {
			translation.SetContact("[the id of the contact " + translation.Contact.Email + "]")
		}
		out = c.toStandalone(creds, translated(req, translation), redacted)
	}

	preview := Preview{Method: out.Method, URL: out.url(), Headers: map[string]string{}}
	for name, values := range out.headers() {
		preview.Headers[strings.ToLower(name)] = values[0]
	}
	switch {
	case len(out.Body) == 0:
	case isJSON(out.ContentType):
		preview.Body = json.RawMessage(out.Body)
	default:
		preview.Body = fmt.Sprintf("[%d bytes]", len(out.Body))
	}
	return preview, nil
}
