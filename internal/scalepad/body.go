package scalepad

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
)

// The limits apply after decompression.
const (
	MaxJSONBytes  = 16 << 20
	MaxFileBytes  = 25 << 20
	maxErrorBytes = 256 << 10
)

// jsonCopies is how many times a JSON answer's size is charged to the memory budget: as read, as compacted, and as split into records.
const jsonCopies = 3

const (
	jsonMediaType   = "application/json"
	binaryMediaType = "application/octet-stream"
	// maxScratchBytes is the largest buffer that is pooled, so that one huge answer does not stay in memory.
	maxScratchBytes = 2 << 20
)

// decode reads a successful answer. Its error is a *fault.Error, unless the connection failed.
func (c *Client) decode(ctx context.Context, out *outbound, answer *http.Response) (*Response, error) {
	mediaType, _, _ := strings.Cut(answer.Header.Get("Content-Type"), ";")
	response := &Response{Status: answer.StatusCode, MediaType: strings.ToLower(strings.TrimSpace(mediaType))}
	response.IsFile = isFile(response.MediaType, out.FileTypes)

	limit, copies := MaxJSONBytes, jsonCopies
	if response.IsFile {
		limit, copies = MaxFileBytes, 1
	}
	body, err := c.bodies.read(answer, limit, func(bytes int) error { return memory.Charge(ctx, copies*bytes) })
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

// read returns the body. It calls charge for the bytes that it reads, and gives up if that fails.
func (r *bodyReader) read(answer *http.Response, limit int, charge func(bytes int) error) ([]byte, error) {
	if answer.ContentLength > int64(limit) {
		return nil, tooLarge(limit)
	}
	if answer.ContentLength >= 0 {
		if err := charge(int(answer.ContentLength)); err != nil {
			return nil, err
		}
		body := make([]byte, answer.ContentLength)
		_, err := io.ReadFull(answer.Body, body)
		return body, err
	}

	buffer, reused := r.scratch.Get().(*bytes.Buffer)
	if !reused {
		buffer = new(bytes.Buffer)
	}
	defer r.release(buffer)
	if _, err := buffer.ReadFrom(chargedReader{io.LimitReader(answer.Body, int64(limit)+1), charge}); err != nil {
		return nil, err
	}
	if buffer.Len() > limit {
		return nil, tooLarge(limit)
	}
	return bytes.Clone(buffer.Bytes()), nil
}

type chargedReader struct {
	io.Reader
	charge func(bytes int) error
}

func (r chargedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if refused := r.charge(n); refused != nil {
		return n, refused
	}
	return n, err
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
