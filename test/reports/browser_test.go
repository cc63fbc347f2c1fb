package reports_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/test/harness"
)

type object = map[string]any

func TestChromiumShowsTheFileAndTheView(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "it tests a page, not the server's goroutines")
	chromium := harness.Need(t, "chromium")
	const markup = `<img src=x onerror=alert(1)></style><script>alert(2)</script>`
	long := strings.Repeat("Unbreakable", 12)

	box, env := start(t, sandbox.Options{Clients: 4, Devices: 200, Tickets: 600})
	client := box.Data().Clients[0]
	box.Edit(func(data *msp.MSP) {
		client.Name, data.Account.Name = "Client "+markup+long, "MSP "+markup
		for _, device := range client.Devices {
			device.Name = "Device " + markup
		}
		for _, initiative := range data.Initiatives {
			initiative.Name, initiative.Status, initiative.Internal = "Project "+markup+long, "Proposed", false
		}
	})
	arguments := object{"client": client.ID, "title": "Title " + markup, "blocks": []object{
		{"heading": "Heading " + markup, "text": "Text " + markup + " [link](https://example.invalid) ![picture](x.png)"},
		{"heading": "Table", "sql": `SELECT name AS "Column <a href=x>", serial, os, age_years FROM devices LIMIT 2`},
		{"heading": "Bars", "sql": "SELECT name, count(*) AS n FROM devices GROUP BY name", "show": "bar"},
		{"heading": "Line", "sql": "SELECT name, ram_gb FROM devices", "show": "line"},
	}}
	saved, _ := report(t, harness.StartStdio(t, env, harness.Client{}), arguments)

	local := map[string]string{}
	for _, setting := range env.Environ(t) {
		name, value, _ := strings.Cut(setting, "=")
		local[name] = value
	}
	endpoint := harness.StartHTTP(t, env).Endpoint
	signed := object{"X-Gateway-S2S": harness.Signature()}
	script := harness.Node(t, "report.ts", string(jsonvalue.Encode(object{"chromium": chromium, "file": saved.Get("path").Str, "views": []object{
		{"command": harness.Binary(t), "env": local, "arguments": arguments},
		{"url": endpoint, "headers": signed, "arguments": arguments, "canDownload": true},
		{"url": endpoint, "headers": signed, "arguments": object{"client": "Nobody At All"}, "canDownload": true},
		{"url": endpoint, "headers": signed, "arguments": object{"client": client.ID, "blocks": []object{{"heading": "Never the same", "sql": "SELECT random() AS n"}}}, "canDownload": true},
	}})))
	var stderr strings.Builder
	script.Stderr = &stderr
	output, err := script.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	file, views := gjson.GetBytes(output, "file"), gjson.GetBytes(output, "views").Array()
	onStdio, overHTTP, refused, changed := views[0], views[1], views[2], views[3]

	for _, place := range []string{"Client", "MSP", "Device", "Project", "Title", "Heading", "Text"} {
		wantAll(t, file.Get("text").Str, place+" "+markup)
	}
	if clipped := file.Get("clipped").Raw; clipped != "[]" || !file.Get("printsLight").Bool() {
		t.Errorf("the file prints in light colours: %s; clipped: %s", file.Get("printsLight"), clipped)
	}
	for name, seen := range map[string]gjson.Result{"the file": file, "the view on stdio": onStdio, "the view over HTTP": overHTTP} {
		const want = `[[],[],0,96,"rgb(255, 255, 255)","rgb(23, 27, 33)"]`
		if got := seen.Get("[errors,requests,injected,logoWidth,light,dark]").Raw; got != want {
			t.Errorf("%s: errors, requests, injected elements, logo, light and dark are %s; status %s", name, got, seen.Get("status"))
		}
		if seen.Get("text").Str != file.Get("text").Str {
			t.Errorf("%s has other words than the file", name)
		}
	}

	page, _ := os.ReadFile(saved.Get("path").Str)
	if overHTTP.Get("download.resource.text").Str != string(page) || onStdio.Get("download").Exists() {
		t.Error("the button must download the very file, and show only where the host can download")
	}
	if files, _ := os.ReadDir(env["MCP_FILES_DIR"]); len(files) != 2 {
		t.Errorf("two local calls, one of them with a view, saved %v", files)
	}
	wantAll(t, onStdio.Get("status").Str+onStdio.Get("mediaType").Str, "Saved as ", "text/html;profile=mcp-app")
	wantAll(t, changed.Get("[status,text,download.resource.uri]").Raw, "The data has changed", "Never the same", "(newer%20data).html")
	wantAll(t, refused.Get("status").Str, "Nobody At All")
}
