package contract_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// jsonSchema is a listed input schema.
type jsonSchema struct {
	Type, Format, Description string
	Enum, Required            []string
	Minimum, Maximum          *float64
	MinLength, MaxLength      int
	MinItems                  int
	Items                     *jsonSchema
	Properties                map[string]*jsonSchema
	AnyOf                     []*jsonSchema
	AdditionalProperties      json.RawMessage // true, or a schema
}

// values returns the schema of a free-form object's values.
func (j *jsonSchema) values() *jsonSchema {
	var values *jsonSchema
	if json.Unmarshal(j.AdditionalProperties, &values) != nil {
		return &jsonSchema{Type: "string"}
	}
	return values
}

// byClientID returns a tool's arguments without client, and with the id that it stands for required.
func (t *tool) byClientID() *jsonSchema {
	if client := t.InputSchema.Properties["client"]; client == nil || client.Type != "string" {
		return t.InputSchema
	}
	input := *t.InputSchema
	input.Properties = maps.Clone(input.Properties)
	delete(input.Properties, "client")
	input.Required = slices.Concat(input.Required, []string{"client_id", "client_ids", "client_key", "client_keys"})
	if slices.ContainsFunc(t.Filters, func(f filter) bool { return f.Field == "client.id" }) {
		input.Required = append(input.Required, "filter")
	}
	if strings.Contains(t.Path, "/clients/{id}") {
		input.Required = append(input.Required, "id")
	}
	return &input
}

// sampler makes up a tool's arguments. Values differ from each other, so that one sent in another's place shows.
type sampler struct {
	tool   *tool
	all    bool // the optional arguments too
	round  int  // picks among enum values, operators and sort fields
	serial int
	rounds int // how many rounds it takes to use every operator and sort field
}

// required gives an update all its fields: one with none is refused, and the upstream has no record to fill them in from.
func required(tool *tool) map[string]any {
	return (&sampler{tool: tool, all: writeOf(tool).Edits()}).arguments()
}

// everything returns calls with all arguments, which between them use every operator and sort field.
func everything(tool *tool) []map[string]any {
	var calls []map[string]any
	for s := (&sampler{tool: tool, all: true, rounds: 1}); s.round < s.rounds; s.round++ {
		calls = append(calls, s.arguments())
	}
	return calls
}

func (s *sampler) arguments() map[string]any {
	input := s.tool.byClientID()
	arguments := s.object(input)
	delete(arguments, catalog.ClearArg)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if value := s.shared(name); value != nil {
			arguments[name] = value
		}
	}
	// Where ScalePad does not page, only a cut answer gives out a cursor. Product Cloud's search pages with no size.
	if input.Properties["page_size"] == nil && (input.Properties["data"] == nil || input.Properties["data"].Items != nil) {
		delete(arguments, "cursor")
	}
	if input.Properties["file_path"] != nil { // it takes either that, or these two
		delete(arguments, "file_path")
		arguments["file"], arguments["file_name"] = base64.StdEncoding.EncodeToString(fileContent()), "Q1 évidence.png"
	}
	return arguments
}

// shared returns a value for an argument that many tools share and whose type does not say all, or else nil.
func (s *sampler) shared(name string) any {
	schema := s.tool.InputSchema.Properties[name]
	_, fields, listsFields := strings.Cut(schema.Description, "comma-separated, of: ")
	switch {
	case name == "filter" && s.tool.Filters != nil:
		return s.filters(schema)
	case name == "sort" && s.tool.Sort != nil:
		return []string{"-", "", "+"}[s.round%3] + s.each(s.tool.Sort)
	case name == "sort" && schema.Type == "string" && schema.Enum == nil:
		return "-name"
	case name == "select":
		return []any{s.tool.shortestField()}
	case listsFields:
		return strings.Join(strings.Split(fields, ", ")[:2], ",")
	default:
		return nil
	}
}

func (t *tool) shortestField() string {
	if len(t.Columns) == 0 {
		return "id"
	}
	return slices.MinFunc(t.Columns, func(a, b struct{ Name string }) int { return len(a.Name) - len(b.Name) }).Name
}

// each picks this round's choice, and asks for enough rounds to get through them all.
func (s *sampler) each(choices []string) string {
	s.rounds = max(s.rounds, len(choices))
	return choices[s.round%len(choices)]
}

func (s *sampler) filters(listed *jsonSchema) map[string]any {
	filters := map[string]any{}
	for _, filter := range s.tool.Filters {
		if schema := listed.Properties[filter.Field]; schema != nil && (s.all || slices.Contains(listed.Required, filter.Field) || filter.Field == "client.id") {
			filters[filter.Field] = s.condition(filter, schema)
		}
	}
	return filters
}

func (s *sampler) condition(filter filter, listed *jsonSchema) any {
	if listed.Type == "boolean" {
		return s.value(filter.Field, listed)
	}
	operator := "eq"
	if filter.Operators != nil {
		operator = s.each(filter.Operators)
	}
	text := s.operand(filter)
	switch operator {
	case "eq": // what a plain value means
	case "null":
		text = "null:true"
	case "in":
		text = "in:" + quoted(text) + "," + quoted(s.operand(filter))
	default:
		text = operator + ":" + quoted(text)
	}
	if listed.AnyOf != nil && s.round%2 == 0 {
		return []any{text}
	}
	return text
}

func (s *sampler) operand(filter filter) string {
	schema := &jsonSchema{Type: filter.Type, Format: filter.Type, Enum: filter.Values}
	return fmt.Sprint(s.value(filter.Field, schema))
}

func (s *sampler) value(name string, schema *jsonSchema) any {
	s.serial++
	switch {
	case schema.Enum != nil:
		return schema.Enum[(s.round+s.serial)%len(schema.Enum)]
	case schema.Type == "object":
		return s.object(schema)
	case schema.Type == "array":
		items := make([]any, max(schema.MinItems, 1))
		for i := range items {
			items[i] = s.value(name, schema.Items)
		}
		return items
	case schema.Type == "boolean":
		return (s.round+s.serial)%2 == 0
	case schema.Type == "integer":
		return schema.clamp(s.serial)
	case schema.Type == "number":
		return float64(schema.clamp(s.serial)) + schema.fraction()
	default:
		return s.text(name, schema)
	}
}

func (j *jsonSchema) clamp(number int) int {
	if j.Minimum != nil {
		number = max(number, int(*j.Minimum))
	}
	if j.Maximum != nil {
		number = min(number, int(*j.Maximum))
	}
	return number
}

func (j *jsonSchema) fraction() float64 {
	if j.Maximum != nil {
		return 0
	}
	return 0.5
}

// isEnd reports whether a field closes a span of time, which the server refuses to end before it starts.
func isEnd(name string) bool {
	return strings.Contains(name, "end_") || strings.Contains(name, "ends_")
}

func (s *sampler) text(name string, schema *jsonSchema) string {
	month := "2027-03"
	if isEnd(name) {
		month = "2027-04"
	}
	switch {
	case schema.Format == "date":
		return fmt.Sprintf("%s-%02d", month, 1+s.serial%28)
	case schema.Format == "date-time":
		return fmt.Sprintf("%s-%02dT10:30:00Z", month, 1+s.serial%28)
	case strings.HasSuffix(name, "_decimal"):
		return fmt.Sprintf("%d.5", s.serial)
	case schema.Format == "uuid":
		return fmt.Sprintf("7b0c5d1e-2f34-4a56-8b78-%012d", s.serial)
	case strings.Contains(schema.Description, "ProseMirror") || strings.HasSuffix(name, "_json"):
		return fmt.Sprintf(`{"type":"doc","content":[{"type":"paragraph","content":[{"type":"text","text":"v%d"}]}]}`, s.serial)
	}
	// These characters change a URL's meaning unless they are escaped.
	text := []rune(fmt.Sprintf("v%d é&=?#%%+", s.serial))
	text = append(text, []rune(strings.Repeat("x", max(schema.MinLength-len(text), 0)))...)
	if schema.MaxLength > 0 {
		text = text[:min(len(text), schema.MaxLength)]
	}
	return string(text)
}

func (s *sampler) object(schema *jsonSchema) map[string]any {
	object := map[string]any{}
	if schema.Properties == nil && schema != s.tool.InputSchema {
		object["key"] = s.value("key", schema.values())
	}
	form := s.formOf(schema)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		needed := slices.Contains(schema.Required, name) || slices.Contains(form.needs, name)
		if needed || s.all && !slices.Contains(form.lacks, name) {
			object[name] = s.value(name, schema.Properties[name])
		}
	}
	if form.tag != "" {
		object["type"] = form.tag
	}
	// A recursive type is listed once. Give it one child, which has none.
	if children := schema.Properties["children"]; children != nil && strings.Contains(children.Items.Description, "same shape as") {
		child := maps.Clone(object)
		child["children"] = []any{}
		object["children"] = []any{child}
	}
	return object
}

// form is one alternative of a union, which the tool list merges with the others and names in the description.
type form struct {
	tag          string
	needs, lacks []string
}

var formWording = regexp.MustCompile(`(?:^|; )type (\w+)(?: or \w+)*(?: needs (\w+(?:, \w+)*))?(?:,? may have (\w+(?:, \w+)*))?`)

func (s *sampler) formOf(schema *jsonSchema) form {
	forms := formWording.FindAllStringSubmatch(schema.Description, -1)
	if forms == nil {
		return form{}
	}
	s.rounds = max(s.rounds, len(forms))
	fieldsOf := func(wording []string) []string { return strings.Split(wording[2]+", "+wording[3], ", ") }
	chosen := forms[s.round%len(forms)]
	var named []string
	for _, wording := range forms {
		named = append(named, fieldsOf(wording)...)
	}
	lacks := slices.DeleteFunc(named, func(name string) bool { return slices.Contains(fieldsOf(chosen), name) })
	return form{chosen[1], strings.Split(chosen[2], ", "), lacks}
}
