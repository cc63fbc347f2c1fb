package main

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/scalepad/schema"
)

// converter turns OpenAPI's schemas into ours, writing references out in place.
type converter struct {
	synonyms  map[string]string
	ranges    map[string][2]float64
	enclosing []enclosing
}

// enclosing is a named type that is being converted, and that a field inside it may refer to again.
type enclosing struct {
	name   string
	schema *schema.Schema
}

// convert converts the schema of the field called name.
func (c converter) convert(name string, ref *openapi3.SchemaRef) *schema.Schema {
	from, to := ref.Value, &schema.Schema{}
	if ref.Ref != "" {
		named := path.Base(ref.Ref)
		if at := slices.IndexFunc(c.enclosing, func(e enclosing) bool { return e.name == named }); at >= 0 {
			c.enclosing[at].schema.Anchor = named
			return &schema.Schema{Ref: "#" + named}
		}
		c.enclosing = append(slices.Clip(c.enclosing), enclosing{named, to})
	}
	if len(from.AllOf) == 1 { // how OpenAPI 3.0 puts a remark or null on a reference
		wrapped := c.convert(name, from.AllOf[0])
		wrapped.Nullable = wrapped.Nullable || from.Nullable
		wrapped.Description = cmp.Or(from.Description, wrapped.Description)
		return wrapped
	}
	to.Description, to.Nullable, to.Required = from.Description, from.Nullable, from.Required
	to.Minimum, to.Maximum = from.Min, from.Max
	to.MinLength, to.MaxLength = int(from.MinLength), bound(from.MaxLength)
	to.MinItems, to.MaxItems = int(from.MinItems), bound(from.MaxItems)
	if types := from.Type.Slice(); len(types) > 0 {
		to.Type = types[0]
	}
	if bounds, known := c.ranges[name]; known && to.Type == schema.Integer {
		to.Minimum, to.Maximum = &bounds[0], &bounds[1]
	}
	c.choices(from, to)
	if to.Type == schema.String && to.Enum == nil {
		to.Format = cmp.Or(from.Format, impliedFormat(name, from.Description))
	}
	if to.Format == schema.DateTime && isCalendarDay(name) {
		to.Format = schema.Day
	}
	to.Due = isDueDate(name) && (to.Format == schema.DateTime || to.Format == schema.Moment)
	c.children(name, from, to)
	return to
}

func (c converter) choices(from *openapi3.Schema, to *schema.Schema) {
	for _, value := range from.Enum {
		if text, ok := value.(string); ok {
			to.Enum = append(to.Enum, text)
		}
	}
	for synonym, value := range c.synonyms {
		if slices.Contains(to.Enum, value) {
			if to.Synonyms == nil {
				to.Synonyms = map[string]string{}
			}
			to.Synonyms[synonym] = value
		}
	}
}

func (c converter) children(name string, from *openapi3.Schema, to *schema.Schema) {
	if from.Items != nil {
		to.Items = c.convert(strings.TrimSuffix(name, "s"), from.Items)
	}
	if values := from.AdditionalProperties.Schema; values != nil {
		to.Values = c.convert("", values)
	}
	if from.Properties != nil {
		to.Properties = map[string]*schema.Schema{}
	}
	for field, property := range from.Properties {
		to.Properties[field] = c.convert(field, property)
	}
	for _, form := range slices.Concat(from.AnyOf, from.OneOf) {
		to.AnyOf = append(to.AnyOf, c.convert(name, form))
	}
}

// impliedFormat recognises the strings whose form the contract gives only by name or in words.
func impliedFormat(name, remark string) string {
	switch {
	case strings.Contains(remark, "ProseMirror"):
		return schema.RichText
	case name == "fields" || name == "sort" || strings.HasPrefix(remark, "comma-separated"):
		return schema.List
	case name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, ".id"):
		return schema.ID
	case strings.HasSuffix(name, "_date") || strings.HasSuffix(name, "_at"):
		return schema.Moment
	default:
		return ""
	}
}

// isDueDate recognises the arguments that may hold a time of day, and that the tables read as a day.
func isDueDate(name string) bool {
	return slices.Contains([]string{"due_at", "evaluate_at", "planned_end_date", "expired_at"}, name)
}

// isCalendarDay recognises the timestamps, in arguments and filters, that stand for a day as midnight UTC.
func isCalendarDay(name string) bool {
	switch strings.TrimPrefix(name, "subscriptions.") {
	case "term.starts_at", "term.ends_at", "hired_at", // Core
		"billing_start_at", "start_at", "end_at", // an agreement's and its items'
		"starting_date", "review_date", "date_value":
		return true
	default:
		return false
	}
}

func bound(limit *uint64) int {
	if limit == nil {
		return 0
	}
	return int(*limit)
}
