package scalepad

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"

	"scalepad-mcp/internal/fault"
)

// The limits apply after decompression.
const (
	MaxJSONBytes  = 16 << 20
	MaxFileBytes  = 25 << 20
	maxErrorBytes = 256 << 10
)

const (
	jsonMediaType   = "application/json"
	binaryMediaType = "application/octet-stream"
	// maxScratchBytes keeps one huge answer from being held on to.
	maxScratchBytes = 2 << 20
)

// decode reads a successful answer. Its error is a *fault.Error, unless the connection failed.
func (c *Client) decode(out *outbound, answer *http.Response) (*Response, error) {
	mediaType, _, _ := strings.Cut(answer.Header.Get("Content-Type"), ";")
	response := &Response{Status: answer.StatusCode, MediaType: strings.ToLower(strings.TrimSpace(mediaType))}
	response.IsFile = isFile(response.MediaType, out.FileTypes)

	limit := MaxJSONBytes
	if response.IsFile {
		limit = MaxFileBytes
	}
	body, err := c.bodies.read(answer, limit)
	if err != nil {
		return nil, err
	}
	if !out.grantsToken {
		body = out.secrets.redact(body)
	}

	switch {
	case response.IsFile:
		_, disposition, _ := mime.ParseMediaType(answer.Header.Get("Content-Disposition"))
		response.FileName, response.Body = out.secrets.redactString(disposition["filename"]), body
	case len(bytes.TrimSpace(body)) == 0:
	case len(out.FileTypes) > 0 || !isJSON(response.MediaType):
		return nil, wrongMediaType(out, mediaType)
	default:
		if response.Body, err = compactJSON(body); err != nil {
			return nil, fault.New(fault.Upstream, "%s's answer is not valid JSON.", out.service()).Then("Try again in a minute.")
		}
	}
	return response, nil
}

func isJSON(mediaType string) bool {
	return mediaType == jsonMediaType || strings.HasSuffix(mediaType, "+json")
}

func isFile(mediaType string, fileTypes []string) bool {
	return slices.Contains(fileTypes, mediaType) || (len(fileTypes) > 0 && mediaType == binaryMediaType)
}

func wrongMediaType(out *outbound, got string) error {
	wanted := "JSON"
	if len(out.FileTypes) > 0 {
		wanted = strings.Join(out.FileTypes, " or ")
	}
	return fault.New(fault.Upstream, "%s answered with the media type %q instead of %s.",
		out.service(), fault.Clip(out.secrets.redactString(got), 100), wanted,
	).Then("A proxy or a sign-in page may be in the way. Check the base URL if one is set, then try again.")
}

// bodyReader reads each body into one allocation of its own size.
type bodyReader struct {
	scratch sync.Pool // of *bytes.Buffer, for bodies of unknown length
}

func (r *bodyReader) read(answer *http.Response, limit int) ([]byte, error) {
	if answer.ContentLength > int64(limit) {
		return nil, tooLarge(limit)
	}
	if answer.ContentLength >= 0 {
		body := make([]byte, answer.ContentLength)
		_, err := io.ReadFull(answer.Body, body)
		return body, err
	}

	buffer, reused := r.scratch.Get().(*bytes.Buffer)
	if !reused {
		buffer = new(bytes.Buffer)
	}
	defer r.release(buffer)
	if _, err := buffer.ReadFrom(io.LimitReader(answer.Body, int64(limit)+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > limit {
		return nil, tooLarge(limit)
	}
	return bytes.Clone(buffer.Bytes()), nil
}

func (r *bodyReader) release(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxScratchBytes {
		buffer.Reset()
		r.scratch.Put(buffer)
	}
}

func tooLarge(limit int) error {
	return fault.New(fault.LimitExceeded, "The answer is larger than the limit of %d MiB.", limit>>20).
		Then("Ask for a smaller page or a narrower filter. Download a file of this size in ScalePad's web app.")
}
