package contract_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/test/harness"
)

var loadCatalog = sync.OnceValue(catalog.Load)

func writeOf(tool *tool) *catalog.Write {
	found, _ := loadCatalog().Lookup(tool.Name)
	return cmp.Or(found.Operation().Write, &catalog.Write{})
}

// heldID is every id in a full answer, and every text that has no other form.
const heldID = "7"

// fullAnswer has a value in every field that the contract knows.
func fullAnswer(name string, schema *openapi3.Schema, depth int) any {
	switch parts := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf); {
	case depth > 8:
		return nil
	case len(parts) > 0:
		return fullAnswer(name, parts[0].Value, depth+1)
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("array"):
		return []any{fullAnswer(name, schema.Items.Value, depth+1)}
	case schema.Type.Is("object"):
		object := map[string]any{}
		for name, property := range schema.Properties {
			if name != "next_cursor" {
				object[name] = fullAnswer(name, property.Value, depth+1)
			}
		}
		return object
	case schema.Type.Is("boolean"):
		return true
	case name == "billing_number_of_seats", name == "quantity" && schema.Type.Is("number"):
		return 2 // a total that is not price times quantity may be kept
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 1
	case schema.Format == "date-time" && isEnd(name):
		return "2027-05-15T10:00:00Z"
	case schema.Format == "date-time":
		return "2027-02-15T10:00:00Z"
	default:
		return heldID
	}
}

// storedFields returns the body's fields by path, opening an object that only wraps them.
func storedFields(body *openapi3.Schema, write *catalog.Write) map[string]*openapi3.Schema {
	fields := map[string]*openapi3.Schema{}
	if forms := slices.Concat(body.AnyOf, body.OneOf); len(forms) > 0 { // a full answer has the first form
		return storedFields(forms[0].Value, write)
	}
	for name, property := range body.Properties {
		if !slices.ContainsFunc(write.Fields, func(field catalog.WriteField) bool { return strings.HasPrefix(field.Path, name+".") }) {
			fields[name] = property.Value
			continue
		}
		payload := property.Value
		if len(payload.AllOf) > 0 {
			payload = payload.AllOf[0].Value
		}
		for inner, property := range payload.Properties {
			fields[name+"."+inner] = property.Value
		}
	}
	return fields
}

// leftOutSafely are the fields of a PUT that hold no value of the record, or that say the same as another field.
const leftOutSafely = ` update_scope defer_outlook_sync outlook_linking_disabled outlook_agenda_sync_enabled outlook_teams_meeting_enabled recurrence
	scope expected_permission_keys expected_direct_permission_keys expected_effective_permission_keys comment_json comment_plain_text
	fiscal_quarter target_start_date target_end_date target_precision initiative_status_id `

// Each PUT is given one field. Any other must be sent as the record has it, be kept by ScalePad, or be named in a refusal.
func TestNoReplacingUpdateLosesAFieldThatItWasNotGiven(t *testing.T) {
	t.Parallel()
	recorder, checked := &upstream{router: theAPI(t).router}, 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		route, _, _ := recorder.router.FindRoute(request)
		if route == nil || route.Operation.Extensions["x-effect"] != "read" {
			recorder.ServeHTTP(w, request)
			return
		}
		_, mediaType, schema := success(route.Operation)
		w.Header().Set("Content-Type", mediaType)
		_ = json.NewEncoder(w).Encode(fullAnswer("", schema, 0))
	}))
	t.Cleanup(server.Close)
	session := harness.StartStdio(t, harness.Env{"SCALEPAD_BASE_URL": server.URL, "SCALEPAD_API_KEY": "k", "SCALEPAD_RATE_LIMIT": "100000", "MCP_CONFIRM": "none"}, harness.Client{})
	for _, tool := range sortedTools(t) {
		write, operation := writeOf(tool), theAPI(t).operations[tool.route()]
		if !strings.HasPrefix(tool.route(), "PUT ") || write.Action != catalog.Updates || len(write.Fields) < 2 {
			continue
		}
		fields := storedFields(operation.RequestBody.Value.Content.Get("application/json").Schema.Value, write)
		for _, given := range write.Fields {
			arguments, all := (&sampler{tool: tool}).arguments(), required(tool)
			text, _ := json.Marshal(all)
			if arguments[given.Name()] = gjson.GetBytes(text, given.Path).Value(); given.Path == write.Client || len(fields) == 0 {
				continue
			}
			if payload, _, nested := strings.Cut(given.Path, "."); nested && arguments[payload] != nil {
				arguments[payload].(map[string]any)[given.Name()] = arguments[given.Name()]
				delete(arguments, given.Name())
			}
			for _, parameter := range operation.Parameters {
				if name := strings.ReplaceAll(parameter.Value.Name, "-", "_"); parameter.Value.In == "path" && strings.HasSuffix(name, "id") {
					arguments[name] = heldID
				}
			}
			result, sent := session.Call(t, tool.Name, arguments), recorder.take()
			for _, path := range slices.Sorted(maps.Keys(fields)) {
				name := path[strings.LastIndexByte(path, '.')+1:]
				switch {
				case result.Note != fault.OK:
					if len(sent) > 0 || !strings.Contains(result.Text, "would erase") {
						t.Errorf("%s with %s: %s", tool.Name, given.Path, result.Text)
					}
				case gjson.GetBytes(sent[0].body, path).Exists() && gjson.GetBytes(sent[0].body, path).Type != gjson.Null:
					checked++
				case strings.Contains(fields[path].Description, "omitted keeps"), slices.Contains(strings.Fields(leftOutSafely), name), write.Forms != nil && name == "status":
				default:
					t.Errorf("%s with %s leaves out %s: %v", tool.Name, given.Path, path, sent[0])
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d fields were seen to be kept", checked)
	}
}
