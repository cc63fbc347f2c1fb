package call

import (
	"mime"
	"net/http"
	"path/filepath"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/value/jsonvalue"
)

// File is a download, byte for byte.
type File struct {
	Name      string `json:"file_name"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"-"`
}

func (e *Executor) resultOf(call *Call, response *scalepad.Response) (Result, error) {
	switch {
	case response.IsFile:
		return e.download(call, response)
	case call.tool.Operation().MaxPageSize > 0 && response.Status == http.StatusOK && len(response.Body) == 0:
		return Result{}, fault.New(fault.Upstream, "ScalePad's answer was empty, which does not mean that the list is.").Then("Call again.")
	case !call.repeatable() || len(response.Body) == 0:
		return Result{Text: call.Notes().AddTo(Receipt(response.Body, call.view.Limit))}, nil
	default:
		text, err := call.view.Fit(response.Body)
		if err != nil {
			return Result{}, err
		}
		return Result{Text: call.Notes().AddTo(text)}, nil
	}
}

// MinReceipt is the least room in which an answer can be shortened.
const MinReceipt = 600

// Receipt is a write's answer within limit. It offers no cursor, since following one would write again.
func Receipt(body []byte, limit int) []byte {
	if len(body) == 0 {
		return []byte(`{"ok":true}`)
	}
	return []byte(page.Shrink(string(body), limit, "The change was made; do not repeat it. Read the record to see the rest."))
}

func (e *Executor) download(call *Call, response *scalepad.Response) (Result, error) {
	fallback := strings.TrimPrefix(call.tool.Name, call.tool.Domain.Prefix())
	if extensions, _ := mime.ExtensionsByType(response.MediaType); len(extensions) > 0 {
		fallback += extensions[len(extensions)-1]
	}
	file := File{Name: files.SafeName(response.FileName, fallback), MediaType: response.MediaType, Data: response.Body}
	delivery, attached, err := e.Deliver(call.caller, file)
	return Result{Text: call.Notes().AddTo(jsonvalue.Encode(delivery)), Files: attached}, err
}

// Delivery tells the caller of a file, and where it was saved.
type Delivery struct {
	OK bool `json:"ok"`
	File
	Bytes int    `json:"bytes"`
	Path  string `json:"path,omitempty"`
}

// Deliver saves a file for a local caller. For a remote one it returns the file, to go beside the result's text.
func (e *Executor) Deliver(caller access.Caller, file File) (delivery Delivery, attached []File, err error) {
	delivery = Delivery{OK: true, File: file, Bytes: len(file.Data)}
	if !caller.IsLocal() {
		return delivery, []File{file}, nil
	}
	if delivery.Path, err = files.Save(e.cfg.FilesDir, file.Name, file.Data); err != nil {
		return Delivery{}, nil, err
	}
	delivery.Name = filepath.Base(delivery.Path) // it has a number if the name was taken
	return delivery, nil, nil
}
