package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/refusal"
)

// JSON and Multipart are the media types of request bodies.
const (
	JSON      = "application/json"
	Multipart = "multipart/form-data"
)

// Request is a request that keeps to the contract.
type Request struct {
	Match
	Values url.Values    // the query
	Body   gjson.Result  // a JSON body
	List   listing.Query // the filters, sort and paging of both query and body

	Caller     string // the API key, or standalone Quoter's client id
	Standalone bool   // it was translated from standalone Quoter's dialect
}

// BodyHas reports whether the contract gives the body a field of that name.
func (r *Request) BodyHas(name string) bool { return r.bodyField(name) != nil }

// Check refuses a request that breaks the contract, and reads one that does not.
func (m Match) Check(rawQuery string, header http.Header, body []byte) (*Request, error) {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, refusal.BadRequest("The query is not well formed: %v.", err)
	}
	if err := m.checkNames(values); err != nil {
		return nil, err
	}
	input := &openapi3filter.RequestValidationInput{
		Request:     &http.Request{Method: m.Method, URL: &url.URL{RawQuery: rawQuery}, Header: header},
		PathParams:  m.IDs,
		QueryParams: values,
		Route:       m.route,
		Options:     &openapi3filter.Options{SkipSettingDefaults: true},
	}
	for _, parameter := range m.Parameters {
		if err := openapi3filter.ValidateParameter(input.Request.Context(), input, parameter.Value); err != nil {
			return nil, refusal.BadRequest("%s: %s.", parameter.Value.Name, reason(err))
		}
	}
	request := &Request{Match: m, Values: values}
	if request.Body, err = m.checkBody(input, body); err != nil {
		return nil, m.badBody(err)
	}
	if request.List, err = request.readList(); err != nil {
		return nil, err
	}
	return request, nil
}

// checkNames refuses what kin-openapi lets pass: a parameter that the
// operation lacks, and a second value for one that takes a single value.
func (m Match) checkNames(values url.Values) error {
	for name, given := range values {
		parameter := m.Query(name)
		if parameter == nil {
			base, _, _ := strings.Cut(name, "[")
			if outer := m.Query(base); outer == nil || outer.Style != openapi3.SerializationDeepObject {
				return refusal.BadRequest("The query parameter %s is unknown.", name)
			}
		} else if len(given) > 1 && parameter.Schema.Value.Items == nil {
			return refusal.BadRequest("The query parameter %s may be given only once.", name)
		}
	}
	return nil
}

func (m Match) checkBody(input *openapi3filter.RequestValidationInput, body []byte) (gjson.Result, error) {
	if m.RequestBody == nil {
		if len(body) > 0 {
			return gjson.Result{}, errors.New("this operation takes none")
		}
		return gjson.Result{}, nil
	}
	if form := m.RequestBody.Value.Content.Get(Multipart); form != nil {
		return gjson.Result{}, checkForm(form.Schema.Value, input.Request.Header.Get("Content-Type"), body)
	}
	if len(body) == 0 && !m.RequestBody.Value.Required {
		return gjson.Result{}, nil
	}
	if !json.Valid(body) {
		return gjson.Result{}, errors.New("it is missing, or not JSON")
	}
	input.Request.Body = io.NopCloser(bytes.NewReader(body))
	err := openapi3filter.ValidateRequestBody(input.Request.Context(), input, m.RequestBody.Value)
	return gjson.ParseBytes(body), err
}

// checkForm reads the parts itself, because kin-openapi refuses a file whose
// media type has not been registered with it for the whole process.
func checkForm(schema *openapi3.Schema, contentType string, body []byte) error {
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || mediaType != Multipart {
		return errors.New("it must be " + Multipart)
	}
	form, err := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]).ReadForm(int64(len(body)))
	if err != nil {
		return err
	}
	fields := map[string]any{}
	for name, values := range form.Value {
		if field := schema.Properties[name]; field != nil && field.Value.Format == "binary" {
			return fmt.Errorf("the part %s has no file name", name)
		}
		fields[name] = values[0]
	}
	for name, files := range form.File {
		fields[name] = files[0].Filename
	}
	return schema.VisitJSON(fields)
}

func (m Match) badBody(err error) error {
	refused := refusal.BadRequest("The body is not valid: %s.", reason(err))
	if m.Product == Quoter {
		return refused.WithCode("ERR_REQUEST_FORMAT_INVALID")
	}
	return refused
}

// reason leaves out the dump of the schema that kin-openapi adds to its errors.
func reason(err error) string {
	broken, isSchemaError := errors.AsType[*openapi3.SchemaError](err)
	if !isSchemaError {
		return err.Error()
	}
	if place := broken.JSONPointer(); len(place) > 0 {
		return strings.Join(place, ".") + ": " + broken.Reason
	}
	return broken.Reason
}
