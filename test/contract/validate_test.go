package contract_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
)

// validate runs kin-openapi's validator, then the checks that it lacks.
func (r *received) validate() error {
	if r.route == nil {
		return errors.New("the contract has no such route")
	}
	request := r.Clone(context.Background())
	request.Body = io.NopCloser(bytes.NewReader(r.body))
	faults := []error{openapi3filter.ValidateRequest(request.Context(), &openapi3filter.RequestValidationInput{
		Request: request, PathParams: r.pathValues, Route: r.route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	})}
	for name, values := range r.URL.Query() {
		faults = append(faults, checkQuery(r.route.Operation, name, values))
	}
	if len(r.body) > 0 && r.route.Operation.RequestBody == nil {
		faults = append(faults, errors.New("the operation takes no body"))
	}
	return errors.Join(faults...)
}

func checkQuery(operation *openapi3.Operation, name string, values []string) error {
	parameter := operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name)
	if parameter == nil {
		mapName, _, _ := strings.Cut(name, "[")
		if outer := operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, mapName); outer != nil && outer.Style == "deepObject" {
			return nil
		}
		return fmt.Errorf("unknown query parameter %s", name)
	}
	if len(values) > 1 && !parameter.Schema.Value.Type.Is("array") {
		return fmt.Errorf("%s may not repeat", name)
	}
	for _, choice := range choicesUsed(name, values) {
		if offered := choicesOffered(parameter); offered != nil && !slices.Contains(offered, choice) {
			return fmt.Errorf("%s takes %q, not %q", name, offered, choice)
		}
	}
	return nil
}

// choicesOffered returns a filter's operators or a sort's fields, where the contract has them.
func choicesOffered(parameter *openapi3.Parameter) []string {
	var offered []string
	for _, extension := range []string{"x-operators", "x-fields"} {
		listed, _ := parameter.Extensions[extension].([]any)
		for _, choice := range listed {
			offered = append(offered, fmt.Sprint(choice))
		}
	}
	return offered
}

func choicesUsed(name string, values []string) []string {
	var used []string
	for _, value := range values {
		if name != "sort" {
			operator, _, _ := strings.Cut(value, ":")
			used = append(used, operator)
			continue
		}
		for key := range strings.SplitSeq(value, ",") {
			used = append(used, strings.TrimLeft(key, "+-"))
		}
	}
	return used
}

// The other tests would pass whatever was sent, if the validator refused nothing.
func TestTheValidatorRefusesBadRequests(t *testing.T) {
	t.Parallel()
	const pin = "PUT /app/v1/tasks/7/pin"
	for _, test := range []struct{ request, body, says string }{
		{"GET /core/v1/nothing", "", "no such route"},
		{"GET /core/v1/clients?limit=5", "", "unknown query parameter limit"},
		{"GET /core/v1/clients?page_size=201", "", "at most 200"},
		{"GET /core/v1/clients?filter[id]=gt:5", "", `not "gt"`},
		{"GET /core/v1/clients?filter[id]=eq:5&filter[id]=eq:6", "", "may not repeat"},
		{"GET /core/v1/clients?sort=name,-height", "", `not "height"`},
		{"GET /core/v1/clients", "{}", "takes no body"},
		{"GET /controlmap/v1/clients/c7/risks/seven", "", "risk_id"},
		{pin, "{}", "is_pinned"},
		{pin, `{"is_pinned":"true"}`, "boolean"},
	} {
		method, target, _ := strings.Cut(test.request, " ")
		request := httptest.NewRequest(method, target, strings.NewReader(test.body))
		request.Header = http.Header{"Content-Type": {"application/json"}}
		recorder := &upstream{router: theAPI(t).router}
		recorder.ServeHTTP(httptest.NewRecorder(), request)
		if err := recorder.take()[0].validate(); err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s %s: got %v, want %q", test.request, test.body, err, test.says)
		}
	}
}
