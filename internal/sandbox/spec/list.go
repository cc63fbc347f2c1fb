package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/refusal"
)

// defaultPageSize applies where the contract names none.
const defaultPageSize = 25

func (r *Request) readList() (listing.Query, error) {
	query := listing.Query{Cursor: r.listOption("cursor"), Size: r.pageSize()}
	if fields := r.listOption("fields"); fields != "" {
		query.Keep = strings.Split(strings.ReplaceAll(fields, " ", ""), ",")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		if field, isFilter := strings.CutPrefix(name, "filter["); isFilter {
			if err := r.addFilter(&query, strings.TrimSuffix(field, "]"), r.Query(name), r.Values[name]); err != nil {
				return query, err
			}
		}
	}
	if err := r.addBodyFilters(&query); err != nil {
		return query, err
	}
	var err error
	query.Sort, err = r.sortKeys()
	return query, err
}

// isSearch reports whether the list is described in the body, as in ControlMap's searches.
func (r *Request) isSearch() bool {
	return r.BodyHas("page_size")
}

func (r *Request) bodyField(name string) *openapi3.SchemaRef {
	if r.RequestBody == nil || r.RequestBody.Value.Content.Get(JSON) == nil {
		return nil
	}
	return r.RequestBody.Value.Content.Get(JSON).Schema.Value.Properties[name]
}

func (r *Request) listOption(name string) string {
	if r.isSearch() {
		return r.Body.Get(name).String()
	}
	return r.Values.Get(name)
}

func (r *Request) pageSize() int {
	if size, err := strconv.Atoi(r.listOption("page_size")); err == nil {
		return size
	}
	if parameter := r.Query("page_size"); parameter != nil {
		stated, _ := parameter.Schema.Value.Default.(float64)
		return cmp.Or(int(stated), defaultPageSize)
	}
	if r.isSearch() {
		return defaultPageSize
	}
	return 0
}

// addFilter adds every value of one filter. A record must meet every bound, and any one of the other conditions.
func (r *Request) addFilter(query *listing.Query, field string, parameter *openapi3.Parameter, texts []string) error {
	var alternatives []listing.Condition
	for _, text := range texts {
		condition, err := r.readCondition(parameter, text)
		if err != nil {
			return refusal.BadRequest("The filter on %s is not valid: %v.", field, err)
		}
		if condition.Operator.Bounds() {
			query.Where(field, condition.Operator, condition.Values...)
		} else {
			alternatives = append(alternatives, condition)
		}
	}
	if len(alternatives) > 0 {
		query.Filters = append(query.Filters, listing.Filter{Field: field, AnyOf: alternatives})
	}
	return nil
}

// readCondition is lenient where the contract does not know the operators, and
// with Quoter, whose rules for quoting nobody has written down.
func (r *Request) readCondition(parameter *openapi3.Parameter, text string) (listing.Condition, error) {
	operators, known := extension(parameter, "x-operators").([]any)
	condition, err := listing.ParseCondition(text, known && r.Product != Quoter)
	if err != nil {
		return condition, err
	}
	if known && !slices.Contains(operators, any(string(condition.Operator))) {
		return condition, fmt.Errorf("its operators are %v, not %s", operators, condition.Operator)
	}
	kind, _ := extension(parameter, "x-value").(map[string]any)
	if condition.Operator == listing.IsNull {
		kind = map[string]any{"type": "boolean"}
	}
	for _, value := range condition.Values {
		if condition.Operator != listing.Contains && !isOfKind(value, kind) {
			return condition, fmt.Errorf("%q is not one of its values (%v)", value, cmp.Or(kind["format"], kind["type"]))
		}
	}
	return condition, nil
}

func extension(parameter *openapi3.Parameter, name string) any {
	if parameter == nil {
		return nil
	}
	return parameter.Extensions[name]
}

func isOfKind(value string, kind map[string]any) bool {
	if allowed, isEnum := kind["enum"].([]any); isEnum {
		return slices.Contains(allowed, any(value))
	}
	var err error
	switch cmp.Or(kind["format"], kind["type"]) {
	case "date-time":
		_, err = time.Parse(time.RFC3339, value)
	case "date":
		_, err = time.Parse(time.DateOnly, value)
	case "integer":
		_, err = strconv.ParseInt(value, 10, 64)
	case "number":
		_, err = strconv.ParseFloat(value, 64)
	case "boolean":
		return value == "true" || value == "false"
	}
	return err == nil
}

func (r *Request) addBodyFilters(query *listing.Query) error {
	if r.Product != Core && !r.isSearch() {
		return nil
	}
	filters := r.Body.Get("filter").Map()
	for _, field := range slices.Sorted(maps.Keys(filters)) {
		parameter, err := r.bodyFilter(field, filters[field])
		if err != nil {
			return refusal.BadRequest("The body's filter on %s is not valid: %v.", field, err)
		}
		var texts []string
		for _, value := range filters[field].Array() {
			texts = append(texts, value.String())
		}
		if err := r.addFilter(query, field, parameter, texts); err != nil {
			return err
		}
	}
	return nil
}

// bodyFilter describes a filter in the body as if it stood in the query. It is
// nil for ControlMap's searches, whose fields and operators are not known.
func (r *Request) bodyFilter(field string, value gjson.Result) (*openapi3.Parameter, error) {
	if len(value.Array()) == 0 || value.IsObject() || r.Product == Core && value.Type != gjson.String {
		return nil, errors.New("it is not a value to compare with")
	}
	if parameter := r.Query("filter[" + field + "]"); parameter != nil || r.isSearch() {
		return parameter, nil
	}
	personal := r.bodyField("filter")
	if personal == nil || personal.Value.Properties[field] == nil {
		return nil, errors.New("there is no such field")
	}
	// The contract names these fields' operators only in prose.
	operators := []any{"eq", "in"}
	if strings.Contains(personal.Value.Properties[field].Value.Description, "cont") {
		operators = append(operators, "cont")
	}
	return &openapi3.Parameter{Extensions: map[string]any{"x-operators": operators}}, nil
}

func (r *Request) sortKeys() ([]listing.SortKey, error) {
	text := r.listOption("sort")
	if text == "" {
		return nil, nil
	}
	allowed, known := extension(r.Query("sort"), "x-fields").([]any)
	var keys []listing.SortKey
	for term := range strings.SplitSeq(text, ",") {
		field, descending := strings.CutPrefix(term, "-")
		if !descending {
			field = strings.TrimPrefix(field, "+")
		}
		if field == "" || strings.Contains(field, " ") || known && !slices.Contains(allowed, any(field)) {
			return nil, refusal.BadRequest("This list cannot be sorted by %q.", term)
		}
		keys = append(keys, listing.SortKey{Field: field, Descending: descending})
	}
	if len(keys) > 1 && strings.Contains(r.Description, "Sorts by one field only") {
		return nil, refusal.BadRequest("This list sorts by one field only.")
	}
	return keys, nil
}
