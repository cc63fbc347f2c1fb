package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// defaultUploadMB is the largest that the contract states anywhere.
const defaultUploadMB = 25

// inlineUploadMB fits in a line on stdio as base64, with room for line breaks.
const inlineUploadMB = 10

// describeRequest combines the path, query and body fields into the operation's Input.
func (r route) describeRequest(op *catalog.Operation, effect catalog.Effect, types converter) error {
	op.Input = &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{}}
	for _, parameter := range r.Parameters {
		if err := r.addParameter(op, parameter.Value, types); err != nil {
			return err
		}
	}
	if r.RequestBody != nil {
		if err := r.addBody(op, r.RequestBody.Value, types); err != nil {
			return err
		}
	}
	if len(op.Filters) > 0 {
		op.Input.Properties[catalog.FilterArg] = &schema.Schema{Type: schema.Object} // its fields are checked as Filters
	}
	if size := op.Input.Properties[catalog.PageSizeArg]; size != nil && size.Maximum != nil && op.FileTypes == nil {
		op.MaxPageSize = int(*size.Maximum)
	}
	if effect == catalog.Read && op.FileTypes == nil {
		// Any answer may be too large for one result, so each takes these two.
		op.Input.Properties[catalog.SelectArg] = &schema.Schema{Type: schema.Array, Items: &schema.Schema{Type: schema.String}}
		op.Input.Properties[catalog.CursorArg] = &schema.Schema{Type: schema.String}
	}
	return nil
}

func (r route) addParameter(op *catalog.Operation, parameter *openapi3.Parameter, types converter) error {
	if parameter.In == openapi3.ParameterInHeader {
		return nil // only credentials travel in headers
	}
	if field, isFilter := strings.CutPrefix(parameter.Name, "filter["); isFilter {
		filter, err := queryFilter(strings.TrimSuffix(field, "]"), parameter, types)
		if err == nil && filter.Value.Enum == nil {
			filter.Value.Synonyms = spellings(filter, op.Fields)
		}
		op.Filters = append(op.Filters, filter)
		return err
	}
	param := catalog.Param{Name: strings.ReplaceAll(parameter.Name, "-", "_"), Wire: parameter.Name}
	value := types.convert(param.Name, parameter.Schema)
	if parameter.In == openapi3.ParameterInPath {
		param.Path, param.Reserved = true, r.reserved(parameter.Name)
	}
	if value.Description == "ignored" {
		return nil // such as page_size on an export; taking it would promise what ScalePad does not do
	}
	if size := parameter.Schema.Value.Default; size != nil {
		value.Description = fmt.Sprint("default ", size)
	}
	if value.Format == schema.DateTime && (param.Name == "to" || param.Name == "end") {
		value.Format = schema.Until
	}
	if param.Name == catalog.SortArg {
		op.Sort = extensionList(parameter, "x-fields")
	}
	op.Params = append(op.Params, param)
	return addArgument(op.Input, param.Name, value, parameter.Required)
}

func addArgument(input *schema.Schema, name string, value *schema.Schema, required bool) error {
	if input.Properties[name] != nil {
		return fmt.Errorf("two arguments would be called %s", name)
	}
	input.Properties[name] = value
	if required {
		input.Required = append(input.Required, name)
	}
	return nil
}

// reserved returns the fixed words that other routes have where this one has the parameter.
func (r route) reserved(parameter string) []string {
	own := strings.Split(r.path, "/")
	at := slices.Index(own, "{"+parameter+"}")
	var words []string
	for _, sibling := range r.siblings {
		other := strings.Split(sibling, "/")
		overlaps := slices.EqualFunc(own, other, func(a, b string) bool { return a == b || isParameter(a) || isParameter(b) })
		if overlaps && !isParameter(other[at]) && !slices.Contains(words, other[at]) {
			words = append(words, other[at])
		}
	}
	return words
}

func queryFilter(field string, parameter *openapi3.Parameter, types converter) (catalog.Filter, error) {
	value := openapi3.NewStringSchema()
	if stated, ok := parameter.Extensions["x-value"]; ok {
		if err := json.Unmarshal(jsonvalue.Encode(stated), value); err != nil {
			return catalog.Filter{}, fmt.Errorf("x-value of %s: %w", parameter.Name, err)
		}
	}
	return catalog.Filter{
		Field:     field,
		Operators: extensionList(parameter, "x-operators"),
		Value:     types.convert(field, value.NewRef()),
		Required:  parameter.Required,
		Repeats:   parameter.Schema.Value.Type.Is(schema.Array),
		Ignored:   strings.Contains(value.Description, "has no effect"),
	}, nil
}

// spellings returns the values known for a filter that has no enum: its remark's examples, and those of the
// field that it tests. Others may be valid too, but for these a wrong letter case is corrected.
func spellings(filter catalog.Filter, fields []catalog.Field) map[string]string {
	var values []string
	if examples := regexp.MustCompile(`such as (\w+((, | or )([A-Z]\w*|\w+_\w+))*)`).FindStringSubmatch(filter.Value.Description); examples != nil {
		values = regexp.MustCompile(`, | or `).Split(examples[1], -1)
	}
	for _, field := range fields {
		if field.Path == filter.Field || field.Path == filter.Field+"_status" {
			values = append(values, field.Enum...)
		}
	}
	known := map[string]string{}
	for _, value := range values {
		known[spelling.Fold(value)] = value
	}
	return known
}

func extensionList(parameter *openapi3.Parameter, key string) []string {
	items, _ := parameter.Extensions[key].([]any)
	var list []string
	for _, item := range items {
		list = append(list, fmt.Sprint(item))
	}
	return list
}

func (r route) addBody(op *catalog.Operation, body *openapi3.RequestBody, types converter) error {
	if form := body.Content.Get("multipart/form-data"); form != nil {
		return addUpload(op, types.convert("", form.Schema))
	}
	value := types.convert("", body.Content.Get("application/json").Schema)
	switch {
	case value.Type == schema.Array:
		op.Body, value.MinItems = catalog.ArrayBody, max(value.MinItems, 1)
		return addArgument(op.Input, catalog.ItemsArg, value, true)
	case body.Required:
		op.Body = catalog.ObjectBody
	default:
		op.Body = catalog.OptionalObjectBody
	}
	if filter := value.Properties[catalog.FilterArg]; filter != nil && len(op.Filters) > 0 {
		op.Filters = append(op.Filters, bodyFilters(filter)...)
		delete(value.Properties, catalog.FilterArg)
	} else if filter != nil {
		op.OpenFilter = filter.Properties == nil && filter.Values == nil
	}
	if len(value.AnyOf) == 0 {
		return addFields(op.Input, value)
	}
	// Each form of a union takes the URL's arguments too.
	for _, form := range value.AnyOf {
		if err := addFields(form, op.Input); err != nil {
			return err
		}
	}
	op.Input = value
	return nil
}

func addFields(input, from *schema.Schema) error {
	for _, name := range slices.Sorted(maps.Keys(from.Properties)) {
		if err := addArgument(input, name, from.Properties[name], slices.Contains(from.Required, name)); err != nil {
			return err
		}
	}
	return nil
}

// bodyFilters reads Core's personal filters, whose operators stand in their remarks.
func bodyFilters(filter *schema.Schema) []catalog.Filter {
	operator := regexp.MustCompile(`\b(eq|in|cont)\b`)
	var filters []catalog.Filter
	for _, field := range slices.Sorted(maps.Keys(filter.Properties)) {
		filters = append(filters, catalog.Filter{
			Field:     field,
			Operators: operator.FindAllString(filter.Properties[field].Description, -1),
			Value:     &schema.Schema{Type: schema.String},
			InBody:    true,
		})
	}
	return filters
}

// addUpload offers the form's file as base64 with a name, or as a path. Its other parts stay as they are.
func addUpload(op *catalog.Operation, form *schema.Schema) error {
	file := form.Properties[catalog.FileArg]
	if file == nil {
		return fmt.Errorf("a form must have a part named %s", catalog.FileArg)
	}
	megabytes := defaultUploadMB
	if stated := regexp.MustCompile(`(\d+) MB`).FindStringSubmatch(file.Description); stated != nil {
		megabytes, _ = strconv.Atoi(stated[1])
	}
	op.Body, op.MaxUploadBytes = catalog.UploadBody, megabytes<<20
	limits := cmp.Or(file.Description, fmt.Sprintf("%d MB at most", megabytes))
	if megabytes > inlineUploadMB {
		limits += fmt.Sprintf(". Over %d MB, use file_path", inlineUploadMB)
	}
	form.MakeOptional(catalog.FileArg)
	form.Properties[catalog.FileArg] = &schema.Schema{Type: schema.String, Description: "Required unless file_path is given: the content in base64. " + limits}
	form.Properties[catalog.FileNameArg] = &schema.Schema{Type: schema.String, Description: "Required with file; include the extension"}
	form.Properties[catalog.FilePathArg] = &schema.Schema{Type: schema.String, Description: "In place of file: a file in the server's files folder"}
	return addFields(op.Input, form)
}
