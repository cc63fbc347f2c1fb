package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// Purpose decides what an empty optional value means.
type Purpose uint8

// An edit must be able to clear a field; elsewhere an empty value is one that a model filled in for no reason.
const (
	Reading Purpose = iota
	Creating
	Editing
)

// maxProblems bounds both the message and the work spent on input that is wrong throughout.
const maxProblems = 6

// Conform returns a copy of value that is coerced to fit s, or an InvalidArguments
// error that lists what does not fit. name is what messages call the value.
func (s *Schema) Conform(name string, value any, purpose Purpose) (any, error) {
	return (&checker{purpose: purpose, zone: UTC}).run(s, name, value)
}

// ConformObject is Conform for an object whose fields are arguments.
func (s *Schema) ConformObject(arguments map[string]any, purpose Purpose) (map[string]any, error) {
	return s.ConformArguments(arguments, purpose, UTC)
}

// ConformArguments is ConformObject for a caller in a time zone. A date for a timestamp, and a time without a zone, are read in it.
func (s *Schema) ConformArguments(arguments map[string]any, purpose Purpose, zone Zone) (map[string]any, error) {
	value, err := (&checker{purpose: purpose, zone: zone}).run(s, "", arguments)
	object, _ := value.(map[string]any)
	return object, err
}

type checker struct {
	purpose  Purpose
	zone     Zone
	anchors  map[string]*Schema
	problems []string
}

func (c *checker) run(s *Schema, name string, value any) (any, error) {
	value = c.value(s, name, value)
	if len(c.problems) > 0 {
		return nil, fault.Invalid("%s", strings.Join(c.problems, " "))
	}
	return value, nil
}

func (c *checker) fail(format string, args ...any) {
	if c.gaveUp() {
		return
	}
	problem := fmt.Sprintf(format, args...)
	if !strings.HasSuffix(problem, "?") {
		problem += "."
	}
	c.problems = append(c.problems, problem)
}

func (c *checker) gaveUp() bool { return len(c.problems) >= maxProblems }

func (c *checker) value(s *Schema, at string, value any) any {
	if _, deferred := value.(Deferred); deferred || value == nil && s.Nullable || c.gaveUp() {
		return value
	}
	if s.Ref != "" {
		s = c.anchors[s.Ref]
	} else if s.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[string]*Schema{}
		}
		c.anchors["#"+s.Anchor] = s
	}
	var coerced any
	var err error
	switch {
	case len(s.AnyOf) > 0:
		return c.union(s, at, value)
	case s.Type == "":
		return jsonvalue.Embedded(value)
	case value == nil:
		c.fail("%s may not be null", at)
	case s.Type == Object:
		return c.object(s, at, value)
	case s.Type == Array:
		return c.array(s, at, value)
	case s.Type == String:
		coerced, err = s.text(value, c.zone)
	case s.Type == Boolean:
		coerced, err = boolean(value)
	default:
		coerced, err = s.number(value)
	}
	if err != nil {
		c.fail("%s: %s %v", at, jsonvalue.Quote(value), err)
	}
	return coerced
}

// union takes the first form that fits. If none does, it reports the problems of the form that value's "type" picks.
func (c *checker) union(s *Schema, at string, value any) any {
	var problems []string
	for _, form := range s.AnyOf {
		trial := checker{purpose: c.purpose, zone: c.zone, anchors: c.anchors}
		coerced := trial.value(form, at, value)
		if len(trial.problems) == 0 {
			return coerced
		}
		if form.isNamedBy(value) {
			problems = trial.problems
			break
		}
	}
	if problems == nil {
		c.fail("%s fits none of its forms: %s", cmp.Or(at, "The call"), s.Forms())
	}
	c.problems = append(c.problems, problems...)
	return nil
}

// FormOf returns the form of a union that value's "type" picks, or nil.
func (s *Schema) FormOf(value any) *Schema {
	if at := slices.IndexFunc(s.AnyOf, func(form *Schema) bool { return form.isNamedBy(value) }); at >= 0 {
		return s.AnyOf[at]
	}
	return nil
}

// isNamedBy reports whether value's "type" picks this form of a union.
func (s *Schema) isNamedBy(value any) bool {
	object, _ := jsonvalue.Embedded(value).(map[string]any)
	kind, _ := object["type"].(string)
	if tag := s.Properties["type"]; tag != nil {
		_, named := spelling.Match(kind, tag.Enum)
		return named
	}
	return false
}

func (c *checker) array(s *Schema, at string, value any) any {
	value = jsonvalue.Embedded(value)
	items, ok := value.([]any)
	if text, isText := value.(string); isText && jsonvalue.LooksLikeContainer(text) {
		c.fail("%s: %s is broken JSON; send an array", at, jsonvalue.Quote(text))
		return nil
	} else if !ok {
		items = []any{value}
	}
	switch {
	case len(items) < s.MinItems:
		c.fail("%s needs at least %d items", at, s.MinItems)
	case s.MaxItems > 0 && len(items) > s.MaxItems:
		c.fail("%s has %d items; the limit is %d", at, len(items), s.MaxItems)
		return nil
	}
	coerced := make([]any, len(items))
	for i, item := range items {
		coerced[i] = c.value(s.Items, at+"["+strconv.Itoa(i)+"]", item)
	}
	return coerced
}

func (c *checker) object(s *Schema, at string, value any) any {
	given, ok := jsonvalue.Embedded(value).(map[string]any)
	if !ok {
		if given, ok = s.reference(value); !ok {
			c.fail("%s: %s is not an object%s", at, jsonvalue.Quote(value), s.fieldHint())
			return nil
		}
	}
	if s.Properties == nil && s.Values == nil {
		return given
	}
	coerced := make(map[string]any, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, field := s.field(key)
		_, twice := coerced[name]
		switch value := given[key]; {
		case c.gaveUp():
			return nil
		case field == nil && at == "" && IsBookkeeping(key, given):
		case field == nil:
			c.fail("Unknown %s; %s", unknownName(at, key), spelling.Suggest(key, s.names()))
		case !slices.Contains(s.Required, name) && field.unused(value, c.purpose):
		case twice:
			c.fail("%s is given twice, in two spellings", join(at, name))
		default:
			coerced[name] = c.value(field, join(at, name), value)
		}
	}
	if c.purpose != Reading {
		c.decimals(at, coerced, s.names())
	}
	for _, name := range s.Required {
		if _, present := coerced[name]; !present {
			c.fail("%s is required%s", join(at, name), s.Properties[name].fieldHint())
		}
	}
	return coerced
}

// IsBookkeeping reports whether an unknown argument is one that an MCP client adds to every call for its own use.
func IsBookkeeping(name string, arguments map[string]any) bool {
	switch name {
	case "toolCallId", "sessionId", "chatInput", // n8n
		"random_string",     // Cursor
		"task_progress",     // Cline
		"wait_for_previous": // Gemini CLI
		return true
	case "action": // n8n sends it with chatInput; without that, a model may have meant it
		return arguments["chatInput"] != nil
	default:
		return false
	}
}

func (s *Schema) field(key string) (string, *Schema) {
	if field := s.Properties[key]; field != nil {
		return key, field
	}
	if name, ok := spelling.Match(key, s.names()); ok {
		return name, s.Properties[name]
	}
	return key, s.Values
}

func (s *Schema) names() []string { return slices.Sorted(maps.Keys(s.Properties)) }

// reference reads a bare id, email or name where the contract wants an object that holds only that.
// A wrong guess is safe: a name that is sent as an id finds nothing, never another record.
func (s *Schema) reference(value any) (map[string]any, bool) {
	text, ok := Text(value)
	if !ok || jsonvalue.LooksLikeContainer(text) || s.Properties["id"] == nil ||
		slices.ContainsFunc(s.Required, func(name string) bool { return name != "id" }) || len(s.Properties) > 2 {
		return nil, false
	}
	switch looksLikeID := strings.ContainsAny(text, "0123456789") && len(strings.Fields(text)) == 1; {
	case s.Properties["email"] != nil && strings.Contains(text, "@"):
		return map[string]any{"email": text}, true
	case s.Properties["name"] != nil && !looksLikeID:
		return map[string]any{"name": text}, true
	default:
		return map[string]any{"id": value}, true
	}
}

func (s *Schema) fieldHint() string {
	if s == nil || len(s.Properties) == 0 {
		return ""
	}
	names := s.names()
	return "; its fields are " + strings.Join(names[:min(len(names), spelling.MaxChoices)], ", ")
}

// unused reports whether an optional field's value is a blank that the client filled in, and so counts as not given.
func (s *Schema) unused(value any, purpose Purpose) bool {
	switch value := value.(type) {
	case nil:
		return purpose == Reading || !s.Nullable
	case string:
		return strings.TrimSpace(value) == "" && (purpose != Editing || !s.TakesEmptyText()) || value == "0" && s.excludesZero(purpose)
	case json.Number:
		return value == "0" && s.excludesZero(purpose)
	case []any:
		if purpose == Reading && s.Items != nil {
			return !slices.ContainsFunc(value, func(item any) bool { return !s.Items.unused(item, purpose) })
		}
		return len(value) == 0 && (purpose == Reading || s.Type != Array || s.MinItems > 0)
	case map[string]any:
		return s.allUnused(value, purpose) && (purpose != Editing || s.Type != Object || len(s.Required) > 0)
	default:
		return false
	}
}

// allUnused reports whether an object holds nothing but blanks, as some clients send for one that they do not use.
// A free-form object is taken as it is, since only its reader knows what a blank in it means.
func (s *Schema) allUnused(object map[string]any, purpose Purpose) bool {
	blanks := 0
	for key, value := range object {
		switch _, field := s.field(key); {
		case field == nil:
			return false
		case field.unused(value, purpose):
			blanks++
		case value != false || purpose != Reading || slices.Contains(s.Required, key):
			return false
		}
	}
	// Those clients also fill in false for an optional flag, so it is a blank too where the required fields are.
	return blanks == len(object) || blanks > 0 && len(s.Required) > 0
}

func (s *Schema) excludesZero(purpose Purpose) bool {
	return purpose == Reading && s.Minimum != nil && *s.Minimum > 0
}

func join(at, name string) string {
	if at == "" {
		return name
	}
	return at + "." + name
}

func unknownName(at, name string) string {
	if at == "" {
		return "argument " + jsonvalue.Quote(name)
	}
	return "field " + jsonvalue.Quote(name) + " in " + at
}
