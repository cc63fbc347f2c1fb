// Package files_test checks spreadsheets going out of and into the built binary.
package files_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

type object = map[string]any

func start(t *testing.T) (*sandbox.Server, harness.Env) {
	t.Helper()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 5, Devices: 300, RateLimit: sandbox.Unlimited})
	return upstream, env.With(harness.Env{"MCP_FILES_DIR": t.TempDir(), "MCP_TIME_ZONE": "America/Los_Angeles", "SCALEPAD_RATE_LIMIT": "100000"})
}

func put(t *testing.T, env harness.Env, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(env["MCP_FILES_DIR"], name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLibreOfficeOpensASavedWorkbook(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "it differs from a small file only in bulk")
	office := harness.Need(t, "soffice")
	_, env := start(t)
	const rows = 50_000
	day := func(row int) string {
		return time.Date(2020, 1, 1+row%3000, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	var list strings.Builder
	list.WriteString("serial,name,price,ends_on,seen_at\n")
	for i := range rows {
		fmt.Fprintf(&list, "%07d,=Zoë+%d,%d.25,%s,2027-03-15T02:30:00Z\n", i, i, i, day(i))
	}
	put(t, env, "list.csv", list.String())
	session := harness.StartStdio(t, env, harness.Client{})
	result := gjson.Parse(session.OK(t, "scalepad_query", `{"sources":[{"name":"list","file":"list.csv"}],"sql":"SELECT * FROM list","save_as":"list.xlsx"}`))
	if result.Get("total_rows").Int() != rows || result.Get("time_zone").Str != "America/Los_Angeles" {
		t.Fatalf("the result is %s", result.Raw)
	}

	// This filter quotes the cells that LibreOffice holds as text, and writes the others as it shows them.
	out := t.TempDir()
	convert := exec.CommandContext(t.Context(), office, "-env:UserInstallation=file://"+t.TempDir(), "--headless",
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true", "--outdir", out, result.Get("path").Str)
	if output, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	converted, _ := os.ReadFile(filepath.Join(out, "list.csv"))
	lines := strings.Split(strings.TrimSpace(string(converted)), "\n")
	if len(lines) != rows+1 {
		t.Fatalf("LibreOffice read %d lines", len(lines))
	}
	for i, line := range lines[1:] {
		if want := fmt.Sprintf(`"%07d","=Zoë+%d",%d.25,%s,2027-03-14 19:30`, i, i, i, day(i)); line != want {
			t.Fatalf("LibreOffice read %s, want %s", line, want)
		}
	}

	archive, err := zip.OpenReader(result.Get("path").Str)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	markup, _ := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	for _, want := range []string{`state="frozen"`, `<autoFilter ref="$A$1:$E$50001"`} {
		if !strings.Contains(string(markup), want) {
			t.Errorf("the sheet lacks %s", want)
		}
	}
}

func TestSaveAsWritesEveryRowAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	upstream, env := start(t)
	session := harness.StartStdio(t, env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"}), harness.Client{})
	for _, want := range []string{"devices.csv", "devices (2).csv"} {
		text := session.OK(t, "scalepad_query", object{"sql": "SELECT client, name, type FROM devices", "save_as": "../devices.csv"})
		if got := gjson.Get(text, "file_name").Str; got != want {
			t.Errorf("the result names %q, and not the file %q", got, want)
		}
		file, err := os.Open(filepath.Join(env["MCP_FILES_DIR"], want))
		if err != nil {
			t.Fatalf("%v after %s", err, text)
		}
		defer file.Close()
		if records, err := csv.NewReader(file).ReadAll(); err != nil || len(records) != len(upstream.Data().Devices)+1 || len(text) > 2000 {
			t.Errorf("%s holds %d lines: %v, after %s", want, len(records), err, text)
		}
	}
	failed := session.Call(t, "scalepad_query", object{"sql": "SELECT json(name) FROM devices", "save_as": "broken.xlsx"})
	empty := session.OK(t, "scalepad_query", object{"sql": "SELECT name FROM devices WHERE 0", "save_as": "none"})
	if entries, _ := os.ReadDir(env["MCP_FILES_DIR"]); failed.Note == fault.OK || len(entries) != 3 || gjson.Get(empty, "file_name").Str != "none.xlsx" {
		t.Errorf("the folder holds %v after %s and %s", entries, failed.Text, empty)
	}
}

func TestNumbersWithAUnitAreNotLeftOutUnseen(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	source := object{"name": "list", "text": "Host,RAM,Seats\nA,8 GB,9\nB,16 GB,call us\nC,4 GB,20", "formats": object{"seats": "text"}}
	for condition, want := range map[string]string{
		"ram < 16": "more than a plain number",
		"CAST(replace(ram, ' GB', '') AS REAL) < 16": `"rows":[["A"],["C"]]`,
		"seats < 10": `"rows":[["A"]]`,
	} {
		got := session.Call(t, "scalepad_query", object{"sources": []object{source}, "sql": "SELECT host FROM list WHERE " + condition + " ORDER BY host"}).Text
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s", condition, got)
		}
	}
}

func TestAListIsReconciledInOneCall(t *testing.T) {
	t.Parallel()
	upstream, env := start(t)
	known := upstream.Data().Devices[0]
	list := "Vendor's asset list\n\nSerial No;Price;Bought\n" + strings.ToLower(known.Serial) + ";1.200,50;01/02/2026\n000777;99,50;03/04/2026\nTotal;1.300,00;\n"
	put(t, env, "vendor.csv", "\uFEFF"+list)
	session := harness.StartStdio(t, env, harness.Client{})
	ask := func(source object, sql string) harness.Result {
		source["name"] = "list"
		return session.Call(t, "scalepad_query", object{"sources": []object{source}, "sql": sql})
	}
	for _, source := range []object{{"file": "vendor.csv"}, {"text": list}} {
		got := ask(source, "SELECT serial_no, price FROM list l WHERE NOT EXISTS (SELECT 1 FROM devices d WHERE d.serial = l.serial_no)").Text
		if gjson.Get(got, "rows").Raw != `[["000777",99.5]]` || !strings.Contains(got, "totals") || gjson.Get(got, "sources.0.rows").Int() != 2 {
			t.Errorf("%v gave %s", source, got)
		}
	}
	for _, test := range []struct {
		source object
		want   string
	}{
		{object{"text": list}, "could be month/day or day/month"},
		{object{"text": list, "formats": object{"Bought": "day_first"}}, `[["2026-04-03"]]`},
		{object{"file": "../vendor.csv"}, "is not a file in the server's files folder"},
		{object{"file": "vendor.csv", "tool": "scalepad_core_clients_list"}, "Give one of tool, file and text."},
	} {
		if got := ask(test.source, "SELECT max(bought) FROM list").Text; !strings.Contains(got, test.want) {
			t.Errorf("%v gave %s, want %s", test.source, got, test.want)
		}
	}
}

func TestFilesOverHTTP(t *testing.T) {
	t.Parallel()
	upstream, env := start(t)
	put(t, env, "secret.csv", "a\n1\n")
	env = env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"})
	session := harness.StartHTTP(t, env).Connect(t, harness.Client{})
	if got := session.Call(t, "scalepad_query", `{"sources":[{"name":"f","file":"secret.csv"}],"sql":"SELECT * FROM f"}`); got.Note != fault.InvalidArguments {
		t.Errorf("a remote caller named a file, and got %s", got.Text)
	}
	result := session.Call(t, "scalepad_query", object{"sql": "SELECT client, name FROM devices", "save_as": "devices.csv"})
	link, isLink := result.Raw.Content[len(result.Raw.Content)-1].(*mcp.ResourceLink)
	if !isLink {
		t.Fatalf("no link beside %s", result.Text)
	}
	otherReplica := harness.StartHTTP(t, env).Connect(t, harness.Client{})
	read, err := otherReplica.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: link.URI})
	if err != nil {
		t.Fatal(err)
	}
	if lines := strings.Count(string(read.Contents[0].Blob)+read.Contents[0].Text, "\n"); lines != len(upstream.Data().Devices)+1 {
		t.Errorf("the linked file has %d lines", lines)
	}
	if entries, _ := os.ReadDir(env["MCP_FILES_DIR"]); len(entries) != 1 {
		t.Errorf("the server saved a remote caller's file: %v", entries)
	}
}

func TestALinkGivesTheFileThatWasDescribedOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	upstream, env := start(t)
	env = env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"})
	replica := func() *harness.Session { return harness.StartHTTP(t, env).Connect(t, harness.Client{}) }
	content := replica().Call(t, "scalepad_query", object{"sql": "SELECT client, name, purchased_on FROM devices", "save_as": "devices.xlsx"}).Raw.Content
	link := &mcp.ReadResourceParams{URI: content[len(content)-1].(*mcp.ResourceLink).URI}
	described, err := replica().ReadResource(t.Context(), link)
	if err != nil {
		t.Fatalf("with the same data: %v", err)
	}

	upstream.Edit(func(data *msp.MSP) { data.Devices[0].Name = "Renamed" })
	later := replica()
	_, err = later.ReadResource(t.Context(), link)
	refusal, isRefusal := errors.AsType[*jsonrpc.Error](err)
	if !isRefusal || !strings.Contains(refusal.Message, "The data has changed since") || gjson.GetBytes(refusal.Data, "details.file_name").Str != "devices (newer data).xlsx" {
		t.Fatalf("with other data: %v", err)
	}
	newer, err := later.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: gjson.GetBytes(refusal.Data, "details.uri").Str})
	if err != nil || bytes.Equal(newer.Contents[0].Blob, described.Contents[0].Blob) {
		t.Errorf("the link to the newer file: %v", err)
	}
}

func TestAFileIsQueriedWithoutALookAtItFirst(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	put(t, env, "Vendor list 2027.csv", "Serial No,Unit Price ($)\nA1,12.50\nB2,3\n")
	session := harness.StartStdio(t, env, harness.Client{})
	file := func() object { return object{"file": "Vendor list 2027.csv"} }
	for _, test := range []struct {
		source    object
		sql, want string
	}{
		{file(), `SELECT serial_number, l.UnitPrice FROM list l WHERE "Unit Price ($)" > 5`, `[["A1",12.5]]`},
		{file(), "SELECT count(*) FROM list l WHERE NOT EXISTS (SELECT 1 FROM devices d WHERE serial = l.serial)", `[[2]]`},
		{file(), "SELECT count(*) FROM devices d WHERE EXISTS (SELECT 1 FROM list WHERE serial = d.serial)", "compares the outer row's serial with itself"},
		{file(), "SELECT count(*) FROM devices d WHERE EXISTS (SELECT 1 FROM list WHERE d.name LIKE '%' || name)", "compares the outer row's name with itself"},
		{object{"text": "Client No,Company\n1042,Acme"}, "SELECT client FROM list", "There is no such column: client."},
		{file(), "SELECT cost FROM list", `list has 2 rows, and the first is: serial_no = \"A1\", unit_price = 12.5.`},
		{object{"file": "vendor.xlsx"}, "SELECT * FROM list", `The nearest names there are [\"Vendor list 2027.csv\"]`},
		{object{"text": "Acme\nZed"}, "SELECT count(*) FROM list", "could be the header or the first record"},
		{object{"text": "Acme\nZed"}, "SELECT name FROM list", "could be the header or the first record"},
		{object{"text": "Acme\nZed", "header": false}, "SELECT column_1 FROM list", `[["Acme"],["Zed"]]`},
		{object{"text": "Kunde\nZed", "header": true}, "SELECT * FROM list", `[["Zed"]]`},
		{object{"text": "Kunde\nZed"}, "SELECT l.kunde FROM list l", `[["Zed"]]`},
	} {
		test.source["name"] = "list"
		if got := session.Call(t, "scalepad_query", object{"sources": []object{test.source}, "sql": test.sql}).Text; !strings.Contains(got, test.want) {
			t.Errorf("%s over %v gave %s, want %s", test.sql, test.source, got, test.want)
		}
	}
}
