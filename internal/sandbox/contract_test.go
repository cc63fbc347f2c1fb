package sandbox_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/sample"
	"scalepad-mcp/internal/sandbox/spec"
)

// hostedOperations leaves out only standalone Quoter's two token routes.
func hostedOperations(t *testing.T) []*spec.Operation {
	var all []*spec.Operation
	for _, product := range []string{spec.Core, spec.LifecycleManager, spec.ControlMap, spec.BackupRadar, spec.Quoter} {
		operations, err := spec.Operations(product)
		if err != nil {
			t.Fatal(err)
		}
		for _, operation := range operations {
			if spec.ProductOf(operation.Route) == product {
				all = append(all, operation)
			}
		}
	}
	if len(all) < 790 {
		t.Fatalf("only %d operations", len(all))
	}
	return all
}

func TestEveryOperationSucceedsAndKeepsToTheContract(t *testing.T) {
	t.Parallel()
	operations := hostedOperations(t)
	for _, schemaOnly := range []bool{false, true} {
		options := sandbox.Options{Clients: 2, Devices: 20, Today: today(), RateLimit: sandbox.Unlimited, SchemaOnly: schemaOnly}
		shared := newClient(t, options)
		for _, operation := range operations {
			t.Run(fmt.Sprint(operation.OperationID, "/schema only ", schemaOnly), func(t *testing.T) {
				c := shared.in(t)
				if !schemaOnly && operation.Extensions["x-effect"] != "read" {
					c = newClient(t, options)
				}
				c.ResetRequests()
				target, body := validRequest(c, operation)
				c.must(operation.Method, target, body)
				if served := c.Requests()[0].Route; served != operation.Route {
					t.Errorf("served by %s", served)
				}
			})
		}
	}
}

func TestNoFilterOrSortIsIgnored(t *testing.T) {
	t.Parallel()
	c, checked := newClient(t, sandbox.Options{Clients: 4, Devices: 24, Today: today(), RateLimit: sandbox.Unlimited}), 0
	for _, operation := range hostedOperations(t) {
		for _, parameter := range operation.Parameters {
			name := parameter.Value.Name
			if name != "sort" && !strings.HasPrefix(name, "filter[") {
				continue
			}
			target, body := validRequest(c, operation)
			fields, _ := parameter.Value.Extensions["x-fields"].([]any)
			for _, field := range fields {
				c.answersOrSaysWhyNot(operation, c.send(operation.Method, target+"&sort=-"+fmt.Sprint(field), body), name)
			}
			if name == "sort" || parameter.Value.Required {
				continue
			}
			condition, matchesNothing := unlikelyCondition(parameter.Value)
			got := c.send(operation.Method, target+"&"+name+"="+condition, body)
			if !c.answersOrSaysWhyNot(operation, got, name) || !matchesNothing {
				continue
			}
			if checked++; got.Get("data.#").Int()+got.Get("0.data.#").Int() > 0 {
				t.Errorf("%s ignores %s=%s", operation.Route, name, condition)
			}
		}
	}
	if checked < 200 {
		t.Errorf("only %d filters were checked", checked)
	}
}

// answersOrSaysWhyNot requires a 200. Only Lifecycle Manager, whose data is partial, may answer NOT_IN_SANDBOX instead.
func (c client) answersOrSaysWhyNot(operation *spec.Operation, got answer, parameter string) bool {
	c.Helper()
	excused := operation.Product == spec.LifecycleManager && got.Get("errors.0.code").Str == "NOT_IN_SANDBOX"
	if got.status != http.StatusOK && !excused {
		c.Errorf("%s with %s: %d %s", operation.Route, parameter, got.status, got.body)
	}
	return got.status == http.StatusOK
}

func unlikelyCondition(filter *openapi3.Parameter) (condition string, matchesNothing bool) {
	kind, _ := filter.Extensions["x-value"].(map[string]any)
	operator := "eq"
	if operators, known := filter.Extensions["x-operators"].([]any); known {
		operator = fmt.Sprint(operators[0])
	}
	if values, isEnum := kind["enum"].([]any); isEnum {
		return operator + ":" + url.QueryEscape(fmt.Sprint(values[0])), false
	}
	switch {
	case kind["type"] == "boolean":
		return operator + ":true", false
	case kind["format"] == "date":
		return operator + ":2999-01-01", true
	case kind["format"] == "date-time":
		return operator + ":2999-01-01T00:00:00Z", true
	}
	return operator + ":987654321987654", true
}

// validRequest names records that exist, and otherwise makes its values from the schemas.
func validRequest(c client, operation *spec.Operation) (target, body string) {
	data := c.Data()
	maker := sample.Maker{Today: today(), Known: knownValues(data)}
	segments := strings.Split(operation.Route, "/")
	values := url.Values{}
	for _, ref := range operation.Parameters {
		parameter := ref.Value
		value := strings.Trim(fmt.Sprint(maker.Value(parameter.Schema.Value)), "[]")
		for i, segment := range segments {
			if segment == "{"+parameter.Name+"}" {
				segments[i] = url.PathEscape(realID(data, operation, segments[i-1], value))
			}
		}
		if parameter.In == openapi3.ParameterInQuery && parameter.Required {
			if parameter.Name == "client_id" || parameter.Name == "filter[client.id]" {
				value = data.Clients[0].ID
			} else if strings.HasPrefix(parameter.Name, "filter[") {
				value, _ = unlikelyCondition(parameter)
			}
			values.Set(parameter.Name, value)
		}
	}
	return strings.Join(segments, "/") + "?" + values.Encode(), validBody(c, operation, maker)
}

func knownValues(data *msp.MSP) map[string]string {
	id := func(list string) string { return fmt.Sprint(data.Quoter[list][0]["id"]) }
	return map[string]string{
		"client_key.id": data.Clients[0].ID, "assigned_user_id.id": data.Members[0].UserID, "assigned_user_key.id": data.Members[0].UserID,
		"contact.email": data.Contacts[0].Email, "quote_id": data.Quotes[0].ID, "template_id": id("quote-templates"),
		"quantity_decimal": "2", "unit_price_decimal": "9.50", "category.id": id("categories"), "category_id": id("categories"),
		"parent_category_id": id("categories"), "manufacturer_id": id("manufacturers"), "supplier_id": id("suppliers"),
		"item_id": id("items"), "item_group_id": id("item-groups"), "item_option_id": id("item-options"), "initiative_status_id": "Approved",
		"initiative_id": data.Initiatives[0].ID, "client_id": data.Clients[0].ID, "agreement_id": data.Agreements[0].ID, "assigned_user_id": data.Members[0].UserID,
		"user_key.id": data.Members[0].UserID, "contact_key.id": data.Contacts[0].ID,
	}
}

func realID(data *msp.MSP, operation *spec.Operation, collection, madeUp string) string {
	client, section := data.Clients[0], data.Quotes[0].Sections[0]
	ids := map[string]map[string]string{
		spec.Core: {
			"clients": client.ID, "hardware": data.Devices[0].ID, "saas": data.Licences[0].ID, "saas-users": data.Seats[0].ID,
			"contacts": data.Contacts[0].ID, "members": data.Members[0].ID, "opportunities": data.Opportunities[0].ID, "sites": data.Sites[0].ID,
			"product-catalog": data.Products[0].ID, "contracts": data.Contracts[0].ID, "tickets": data.Tickets[0].ID,
		},
		spec.LifecycleManager: {
			"hardware": data.Devices[0].ID, "contacts": data.Contacts[0].ID,
			"clients": client.ID, "budget": client.ID, "lifecycle": client.ID, "initiatives": data.Initiatives[0].ID, "goals": data.Goals[0].ID,
			"meetings": data.Meetings[0].ID, "tasks": data.ActionItems[0].ID, "notes": data.Notes[0].ID, "agreements": data.Contracts[0].AgreementID,
		},
		spec.ControlMap: {
			"clients": client.ID, "risks": client.ControlMap.Risks[0].Key(), "action-items": client.ControlMap.Actions[0].Key(),
			"controls": client.ControlMap.Controls[0].Key(), "evidences": client.ControlMap.Evidence[0].Key(), "policies": client.ControlMap.Policies[0].Key(),
		},
		spec.BackupRadar: {"clients": client.ID},
		spec.Quoter:      {"quotes": data.Quotes[0].ID, "sections": section.ID, "line-items": section.Lines[0].ID},
	}
	for list, rows := range data.Quoter {
		ids[spec.Quoter][list] = fmt.Sprint(rows[len(rows)-1]["id"])
	}
	if collection == "quotes" && strings.HasSuffix(operation.Route, "/send") {
		return data.Quotes[1].ID // not a draft
	}
	if collection == "manufacturers" {
		return fmt.Sprint(data.AddRow(collection, "manu", msp.Row{"name": "Not in use, so it can be deleted"}, today())["id"])
	}
	if id, kept := ids[operation.Product][collection]; kept {
		return id
	}
	return madeUp
}

func validBody(c client, operation *spec.Operation, maker sample.Maker) string {
	c.header.Set("Content-Type", spec.JSON)
	if operation.RequestBody == nil {
		return ""
	}
	content := operation.RequestBody.Value.Content.Get(spec.JSON)
	switch {
	case content == nil:
		return upload(c)
	case operation.Product == spec.Core, content.Schema.Value.Properties["page_size"] != nil:
		return "{}"
	}
	value := maker.Value(content.Schema.Value)
	if fields, isObject := value.(map[string]any); isObject {
		mend(fields, operation, c.Data())
	}
	body, err := json.Marshal(value)
	if err != nil {
		c.Fatal(err)
	}
	return string(body)
}

// mend replaces the made-up values that a schema allows but its remarks do not.
func mend(fields map[string]any, operation *spec.Operation, data *msp.MSP) {
	device, user := map[string]any{"id": data.Devices[0].ID}, map[string]any{"email": data.Members[0].Email}
	replacements := map[string]any{"hardware_key": device, "hardware_keys": []any{device}}
	if strings.Contains(operation.Route, "/v2/meetings") {
		replacements = map[string]any{
			"type": "CheckIn", "owned_by": user, "user_attendee_keys": []any{user},
			"contact_attendee_keys": []any{map[string]any{"id": data.Contacts[0].ID}},
		}
	}
	for name, value := range replacements {
		if _, exists := fields[name]; exists {
			fields[name] = value
		}
	}
}

func upload(c client) string {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "evidence.pdf")
	if err != nil {
		c.Fatal(err)
	}
	fmt.Fprint(part, "%PDF-1.4")
	form.Close()
	c.header.Set("Content-Type", form.FormDataContentType())
	return body.String()
}
