package contract_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"scalepad-mcp/test/harness"
)

// An upload given in base64 is checked with every other argument, in tools_test.go.
func TestEveryUploadFromTheFilesFolderKeepsItsBytes(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "scan 1.png"), fileContent(), 0o600); err != nil {
		t.Fatal(err)
	}
	rig, count := startRig(t, harness.Env{"MCP_FILES_DIR": folder}), 0
	for _, tool := range sortedTools(t) {
		body := theAPI(t).operations[tool.route()].RequestBody
		if body == nil || body.Value.Content["multipart/form-data"] == nil {
			continue
		}
		arguments := required(tool)
		want := leavesOf(arguments)
		want["file"], want["file_name"] = []string{base64.StdEncoding.EncodeToString(fileContent())}, []string{"scan 1.png"}
		delete(arguments, "file")
		delete(arguments, "file_name")
		arguments["file_path"] = "scan 1.png"
		rig.expect(t, tool.route(), tool.Name, arguments, want)
		count++
	}
	if t.Logf("%d uploads", count); count == 0 {
		t.Error("no tool uploads")
	}
}

func TestEveryDownloadKeepsItsBytes(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	rig, count := startRig(t, harness.Env{"MCP_FILES_DIR": folder}), 0
	for _, tool := range sortedTools(t) {
		_, mediaType, _ := success(theAPI(t).operations[tool.route()])
		if !isFile(mediaType) {
			continue
		}
		request := rig.expectAsGiven(t, tool, required(tool))
		if request == nil {
			continue
		}
		receipt := decode[struct {
			Path      string
			MediaType string `json:"media_type"`
		}](t, []byte(request.result))
		saved, err := os.ReadFile(receipt.Path)
		if !bytes.Equal(saved, fileContent()) || filepath.Dir(receipt.Path) != folder || receipt.MediaType != mediaType {
			t.Errorf("%s: want the same bytes, as %s in %s; got %s (%v)", tool.Name, mediaType, folder, request.result, err)
		}
		count++
	}
	if t.Logf("%d downloads", count); count == 0 {
		t.Error("no tool downloads")
	}
}
