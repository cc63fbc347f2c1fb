package calls_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

func TestDownloadsStayInTheirFolderAndOverwriteNothing(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for _, test := range []struct{ suggested, want string }{
		{"../../plan.pdf", "plan.pdf"},
		{`C:\\Windows\\plan.pdf`, "plan (2).pdf"},
		{"..", "initiatives_pdf_get.pdf"},
		{".profile", "profile"},
	} {
		content := "%PDF\x00\xff\r\n" + test.suggested
		scalepad.does(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/pdf")
			w.Header().Set("Content-Disposition", `attachment; filename="`+test.suggested+`"`)
			_, _ = w.Write([]byte(content))
		})
		path := gjson.Get(session.OK(t, "scalepad_lm_initiatives_pdf_get", `{"initiative_id":"i"}`), "path").Str
		if saved, err := os.ReadFile(path); path != filepath.Join(scalepad.env["MCP_FILES_DIR"], test.want) || string(saved) != content {
			t.Errorf("%s: saved %q at %s (%v)", test.suggested, saved, path, err)
		}
	}
}

func TestUploadsComeOnlyFromTheirFolder(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	folder, secret := scalepad.env["MCP_FILES_DIR"], filepath.Join(t.TempDir(), "secret.txt")
	if err := errors.Join(
		os.WriteFile(secret, []byte("secret"), 0o600),
		os.Symlink(secret, filepath.Join(folder, "link.txt")),
		os.WriteFile(filepath.Join(folder, "scan.pdf"), []byte("hello?>"), 0o600),
		os.WriteFile(filepath.Join(folder, "huge.pdf"), make([]byte, 10<<20+1), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	escape, _ := filepath.Rel(folder, secret)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for _, test := range []struct {
		arguments map[string]any
		want      fault.Kind
	}{
		{map[string]any{"file_path": "scan.pdf"}, fault.OK},
		{map[string]any{"file_path": filepath.Join(folder, "scan.pdf")}, fault.OK},
		{map[string]any{"file": "aGVsbG8/\r\nPg==", "file_name": "scan.pdf"}, fault.OK},
		{map[string]any{"file": "data:application/pdf;base64,aGVsbG8_Pg", "file_name": "dir/scan.pdf"}, fault.OK},
		{map[string]any{"file": "hello there", "file_name": "scan.pdf"}, fault.InvalidArguments},
		{map[string]any{"file": "aGVsbG8="}, fault.InvalidArguments},
		{map[string]any{"file_path": secret}, fault.InvalidArguments},
		{map[string]any{"file_path": escape}, fault.InvalidArguments},
		{map[string]any{"file_path": "link.txt"}, fault.InvalidArguments},
		{map[string]any{"file_path": "huge.pdf"}, fault.LimitExceeded},
	} {
		test.arguments["client_id"], test.arguments["action_item_id"] = "c", 1
		result, sent := session.Call(t, "scalepad_cm_action_items_upload_document", test.arguments), scalepad.sent()
		uploaded := strings.Contains(sent, "filename=\"scan.pdf\"\r\nContent-Type: application/pdf\r\n\r\nhello?>\r\n")
		if result.Note != test.want || uploaded != (test.want == fault.OK) || !uploaded && sent != "" {
			t.Errorf("%v: sent %q, got %s", test.arguments, sent, result.Text)
		}
	}
}
