package contract_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// currentOperations counts those that are not deprecated, without Quoter's two token operations.
const currentOperations = 769

func sortedTools(t *testing.T) []*tool {
	t.Helper()
	return slices.SortedFunc(maps.Values(apiTools(t)), func(a, b *tool) int { return strings.Compare(a.Name, b.Name) })
}

// reached is the routes that received a valid request.
type reached map[string]bool

func (r reached) add(request *received) {
	if request != nil {
		r[request.routeName()] = true
	}
}

func (r reached) requireEveryOperation(t *testing.T) {
	t.Helper()
	count := 0
	for route, operation := range theAPI(t).operations {
		switch {
		case operation.Deprecated, strings.HasPrefix(route, "POST /v1/auth/"):
		case r[route]:
			count++
		default:
			t.Errorf("no valid request reached %s", route)
		}
	}
	if count != currentOperations {
		t.Errorf("%d operations were reached, want %d", count, currentOperations)
	}
}

func TestEveryToolWithItsRequiredArguments(t *testing.T) {
	t.Parallel()
	rig, routes := startRig(t, nil), reached{}
	for _, tool := range sortedTools(t) {
		routes.add(rig.expectAsGiven(t, tool, required(tool)))
	}
	routes.requireEveryOperation(t)
}

func TestEveryToolWithAllItsArguments(t *testing.T) {
	t.Parallel()
	rig, routes := startRig(t, nil), reached{}
	for _, tool := range sortedTools(t) {
		sent, failed := leaves{}, false
		for _, arguments := range everything(tool) {
			request := rig.expectAsGiven(t, tool, arguments)
			if failed = request == nil; failed {
				break
			}
			routes.add(request)
			for name, values := range request.sent {
				sent[name] = append(sent[name], values...)
			}
		}
		if missing := sent.lacking(theAPI(t).operations[tool.route()]); !failed && missing != nil {
			t.Errorf("%s offers no way to send %q", tool.Name, missing)
		}
	}
	routes.requireEveryOperation(t)
}

// lacking returns the parameters, operators, sort fields and body fields of the contract that were never sent.
func (l leaves) lacking(operation *openapi3.Operation) []string {
	var missing []string
	for _, ref := range operation.Parameters {
		parameter := ref.Value
		name := dotted(parameter.Name)
		if parameter.In != openapi3.ParameterInQuery || isIgnoredByScalePad(parameter) {
			continue
		}
		if !l.has(name) {
			missing = append(missing, name)
		}
		for _, choice := range choicesOffered(parameter) {
			if isBoolean(parameter) && choice == "in" { // it is listed as a boolean, and true or false would be every record
				continue
			}
			if !slices.Contains(choicesUsed(name, l[name]), choice) {
				missing = append(missing, name+" "+choice)
			}
		}
	}
	if operation.RequestBody != nil {
		for _, media := range operation.RequestBody.Value.Content {
			root := ""
			if media.Schema.Value.Type.Is("array") {
				root = "items"
			}
			missing = append(missing, slices.DeleteFunc(fieldNames(root, media.Schema, nil), l.has)...)
		}
	}
	return missing
}

func isBoolean(filter *openapi3.Parameter) bool {
	value, _ := filter.Extensions["x-value"].(map[string]any)
	return value["type"] == "boolean"
}

// isIgnoredByScalePad marks the parameters that do nothing, and so need not be offered.
func isIgnoredByScalePad(parameter *openapi3.Parameter) bool {
	return parameter.Schema.Value.Description == "ignored" || strings.Contains(fmt.Sprint(parameter.Extensions["x-value"]), "has no effect")
}

func (l leaves) has(name string) bool {
	for sent := range l {
		if sent == name || strings.HasPrefix(sent, name+".") {
			return true
		}
	}
	return false
}

// fieldNames returns the dotted name of every field of a body, down to where a type recurs.
func fieldNames(name string, ref *openapi3.SchemaRef, enclosing []*openapi3.Schema) []string {
	if ref == nil || slices.Contains(enclosing, ref.Value) {
		return nil
	}
	schema := ref.Value
	enclosing = append(enclosing, schema)
	names := fieldNames(name, schema.Items, enclosing)
	for _, part := range slices.Concat(schema.AllOf, schema.AnyOf) {
		names = append(names, fieldNames(name, part, enclosing)...)
	}
	for key, property := range schema.Properties {
		inner := strings.TrimPrefix(name+"."+key, ".")
		names = append(append(names, inner), fieldNames(inner, property, enclosing)...)
	}
	return names
}

func TestEveryOperationThroughReadOrWrite(t *testing.T) {
	t.Parallel()
	rig, routes := startRig(t, map[string]string{"MCP_SURFACE": "compact"}), reached{}
	for _, tool := range sortedTools(t) {
		arguments := everything(tool)[0]
		name, call := "scalepad_read", map[string]any{"tool": tool.Name, "arguments": arguments}
		if theAPI(t).operations[tool.route()].Extensions["x-effect"] != "read" {
			name, call = "scalepad_write", map[string]any{"steps": []any{call}}
		}
		routes.add(rig.expect(t, tool.route(), name, call, leavesOf(arguments)))
	}
	routes.requireEveryOperation(t)
}
