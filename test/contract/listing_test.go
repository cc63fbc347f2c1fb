package contract_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"scalepad-mcp/test/harness"
)

var update = flag.Bool("update", false, "rewrite the snapshot of the flat list")

// list is the answer to tools/list, as the bytes that the server wrote.
type list struct {
	Tools []json.RawMessage
	size  int // of the whole message
}

func listed(t *testing.T, surface string) list {
	t.Helper()
	server := harness.Command(t, harness.Env{"MCP_SURFACE": surface})
	stdin, stdout := harness.StartPiped(t, server)
	fmt.Fprintln(stdin, `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{`+
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`)
	line, _ := bufio.NewReader(stdout).ReadBytes('\n')
	stdin.Close()
	if err := server.Wait(); err != nil {
		t.Fatal(err)
	}
	answer := decode[struct{ Result list }](t, line).Result
	if len(answer.Tools) == 0 {
		t.Fatalf("no tools in %s", line)
	}
	answer.size = len(line)
	return answer
}

func (l list) names(t *testing.T) []string {
	t.Helper()
	var names []string
	for _, listing := range l.Tools {
		names = append(names, decode[struct{ Name string }](t, listing).Name)
	}
	slices.Sort(names)
	return names
}

func ownTools() []string {
	return []string{
		"scalepad_client_brief", "scalepad_describe", "scalepad_navigate", "scalepad_query",
		"scalepad_read", "scalepad_report", "scalepad_search", "scalepad_status", "scalepad_write",
	}
}

func isOwn(name string) bool { return slices.Contains(ownTools(), name) }

func TestEachSurfaceListsItsToolsWithinItsBudget(t *testing.T) {
	t.Parallel()
	compact, flat, full := listed(t, "compact"), listed(t, "flat"), listed(t, "full")
	for name, list := range map[string]list{"compact": compact, "flat": flat, "full": full} {
		t.Logf("%s: %d tools in %d bytes", name, len(list.Tools), list.size)
	}
	if len(compact.Tools) > 12 || compact.size > 14_000 || flat.size > 275_000 {
		t.Error("compact may have 12 tools in 14,000 bytes, and flat 275,000 bytes")
	}
	if names := compact.names(t); !slices.Equal(names, ownTools()) {
		t.Errorf("compact lists %q", names)
	}
	want := ownTools()
	for _, old := range typeScriptTools(t) {
		want = append(want, old.name)
	}
	if slices.Sort(want); !slices.Equal(flat.names(t), want) {
		t.Error("flat must list the TypeScript server's tools and the server's own, once each")
	}
	if names := full.names(t); len(slices.Compact(names)) != len(full.Tools) {
		t.Error("full lists a name twice")
	}

	// With this, what holds for each tool of full holds on every surface.
	inFull := map[string]bool{}
	for _, listing := range full.Tools {
		inFull[string(listing)] = true
	}
	for _, listing := range slices.Concat(compact.Tools, flat.Tools) {
		if !inFull[string(listing)] {
			t.Errorf("full does not list %s", listing)
		}
	}
}

func TestTheFlatListEqualsItsSnapshot(t *testing.T) {
	t.Parallel()
	const path = "testdata/flat-tools.jsonl"
	var got bytes.Buffer
	for _, listing := range listed(t, "flat").Tools {
		fmt.Fprintf(&got, "%s\n", listing)
	}
	if *update {
		if err := os.WriteFile(path, got.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	snapshot, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != strings.ReplaceAll(string(snapshot), "\r\n", "\n") {
		t.Errorf("the flat list changed: run go test ./test/contract -update, and review the difference in %s", path)
	}
}

func TestNewToolsAreNamedOnThePattern(t *testing.T) {
	t.Parallel()
	pattern, flat := regexp.MustCompile(`^scalepad_(core|lm|cm|br|quoter)(_[a-z0-9]+)+$`), listed(t, "flat").names(t)
	for name, tool := range apiTools(t) {
		isNew := !slices.Contains(flat, name)
		if !pattern.MatchString(name) || len(name) > 64 || isNew && len(name) > 50 {
			t.Errorf("%s is off the pattern, or too long", name)
		}
		if isNew && theAPI(t).operations[tool.route()].Deprecated {
			t.Errorf("%s is a new name for a deprecated operation", name)
		}
	}
}

func TestAnnotationsFollowTheEffect(t *testing.T) {
	t.Parallel()
	for _, listing := range listed(t, "full").Tools {
		entry := decode[struct {
			Name        string
			Annotations struct{ ReadOnlyHint, DestructiveHint *bool }
		}](t, listing)
		var effect any = "read"
		if tool := apiTools(t)[entry.Name]; tool != nil {
			effect = theAPI(t).operations[tool.route()].Extensions["x-effect"]
		} else if entry.Name == "scalepad_write" {
			effect = "delete" // the worst that it can do
		}
		// Where a hint is absent, MCP takes a tool to write, and to destroy.
		hints := entry.Annotations
		readOnly := hints.ReadOnlyHint != nil && *hints.ReadOnlyHint
		destructive := hints.DestructiveHint == nil || *hints.DestructiveHint
		if readOnly != (effect == "read") || effect == "create" && destructive || effect == "delete" && !destructive {
			t.Errorf("%s has the effect %s, but read-only is %t and destructive %t", entry.Name, effect, readOnly, destructive)
		}
	}
}

func TestEveryClientCanAcceptEverySchema(t *testing.T) {
	t.Parallel()
	for _, listing := range listed(t, "full").Tools {
		entry := decode[struct {
			Name, Description string
			InputSchema       map[string]any
		}](t, listing)
		faults := schemaFaults("inputSchema", entry.InputSchema)
		if entry.InputSchema["type"] != "object" {
			faults = append(faults, "the root is not an object")
		}
		if entry.Description == "" || len(entry.Description) > maxDescription {
			faults = append(faults, "the description is empty or too long")
		}
		if err := compileAndTry(entry.InputSchema, apiTools(t)[entry.Name]); err != nil {
			faults = append(faults, err.Error())
		}
		if faults != nil {
			t.Errorf("%s: %q", entry.Name, faults)
		}
	}
}

const maxDescription = 1024

// schemaFaults names what some client is known to reject.
func schemaFaults(at string, schema map[string]any) []string {
	var faults []string
	check := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, at+" "+fault)
		}
	}
	for _, keyword := range []string{"$ref", "$defs", "$anchor", "oneOf", "allOf", "not", "nullable"} {
		check(schema[keyword] == nil, "has "+keyword)
	}
	if forms, isUnion := schema["anyOf"].([]any); isUnion {
		check(strings.HasPrefix(at, "inputSchema.filter.") && schema["type"] == nil, "has anyOf outside a filter, or beside a type")
		for _, form := range forms {
			faults = append(faults, schemaFaults(at, form.(map[string]any))...)
		}
		return faults
	}
	kind, _ := schema["type"].(string)
	description, _ := schema["description"].(string)
	properties, _ := schema["properties"].(map[string]any)
	requiredNames, _ := schema["required"].([]any)
	check(kind != "", "does not have one type")
	check(kind != "array" || schema["items"] != nil, "has no items")
	check(kind != "object" || properties != nil || schema["additionalProperties"] != nil, "is free-form, and not marked open")
	check(len(description) <= maxDescription || at == "inputSchema.sql" || at == "inputSchema.steps", "has too long a description") // these two list the tables and the everyday writes
	for _, name := range requiredNames {
		check(properties[fmt.Sprint(name)] != nil, fmt.Sprint("requires the unlisted ", name))
	}
	for name, property := range properties {
		inner, _ := property.(map[string]any)
		faults = append(faults, schemaFaults(at+"."+name, inner)...)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[keyword].(map[string]any); ok {
			faults = append(faults, schemaFaults(at+"."+keyword, inner)...)
		}
	}
	return faults
}

// compileAndTry has an independent library compile the schema, and confirm that the arguments of these tests obey it.
func compileAndTry(schema map[string]any, tool *tool) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:input", schema); err != nil {
		return err
	}
	compiled, err := compiler.Compile("urn:input")
	if err != nil || tool == nil {
		return err
	}
	for _, arguments := range append(everything(tool), required(tool)) {
		if err := compiled.Validate(arguments); err != nil {
			return err
		}
	}
	return nil
}
