package call

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// purpose returns what kind of write an operation is. It also looks at the method, as an edit that sends email is classed by that effect.
func purpose(tool *catalog.Tool) schema.Purpose {
	switch {
	case tool.Effect == catalog.Read:
		return schema.Reading
	case tool.Effect == catalog.Update, tool.Method == http.MethodPatch, tool.Method == http.MethodPut:
		return schema.Editing
	default:
		return schema.Creating
	}
}

// edit records which of an update's blank fields are erased, and which are ignored.
type edit struct {
	cleared []catalog.WriteField
	ignored []string
}

// Ignored names the fields that were given as blanks beside a real change, and so are left as they are.
func (c *Call) Ignored() []string { return c.edit.ignored }

// With returns a copy of the call that also sends these values, by field path. They come from ScalePad, so they are not checked.
func (c *Call) With(values map[string]any) (_ *Call, err error) {
	with := *c
	with.arguments = maps.Clone(c.arguments)
	for path, value := range values {
		SetValue(with.arguments, path, value)
	}
	with.request, err = with.build(with.view.From)
	return &with, err
}

// Value returns the argument at a field's path.
func Value(arguments map[string]any, path string) (any, bool) {
	if payload, name, nested := strings.Cut(path, "."); nested {
		arguments, _ = arguments[payload].(map[string]any)
		path = name
	}
	value, given := arguments[path]
	return value, given
}

// SetValue sets the argument at a field's path. It copies a payload object rather than change it.
func SetValue(arguments map[string]any, path string, value any) {
	if payload, name, nested := strings.Cut(path, "."); nested {
		inner, _ := arguments[payload].(map[string]any)
		path, value = payload, with(maps.Clone(inner), name, value)
	}
	arguments[path] = value
}

// IsBlank reports whether a value is null, empty, or an object of such values.
func IsBlank(value any) bool {
	object, isObject := value.(map[string]any)
	for _, inner := range object {
		if !IsBlank(inner) {
			return false
		}
	}
	return isObject || blank(value)
}

// takeBlanks decides, before an update's arguments are checked, which fields it erases. Some clients fill
// unused fields with blanks, so a blank beside a real change is ignored. Blanks alone, and clear, erase.
func (c *Call) takeBlanks(given map[string]any) (map[string]any, error) {
	op := c.tool.Operation()
	if op.Write == nil || !op.Write.Edits() {
		return given, nil
	}
	given = intoPayload(op, given)
	if err := c.takeClear(given); err != nil {
		return nil, err
	}
	var blanks []catalog.WriteField
	erasedMembers := map[string]any{} // by field path
	changes := len(c.edit.cleared) > 0
	for _, field := range op.Write.Fields {
		parent, holder := op.Input.Flat(), given
		if payload, _, nested := strings.Cut(field.Path, "."); nested {
			parent = parent.Properties[payload]
			holder, _ = given[payload].(map[string]any)
		}
		name, present := spelling.Match(field.Name(), sortedKeys(holder))
		value := holder[name]
		if parent.Properties[field.Name()].Type != schema.String {
			value = jsonvalue.Embedded(value)
		}
		isCleared := slices.ContainsFunc(c.edit.cleared, func(cleared catalog.WriteField) bool { return cleared.Path == field.Path })
		isRequired := slices.Contains(parent.Required, field.Name())
		switch {
		case isCleared && present && !IsBlank(value):
			return nil, fault.Invalid("%s is given a value, and is in clear too.", field.Name())
		case isCleared && isRequired:
			delete(holder, name)
			SetValue(given, field.Path, BlankOf(field))
		case isCleared:
			delete(holder, name)
		case !present:
		case !IsBlank(value):
			changes = changes || field.Path != op.Write.Client
		case !isRequired:
			// Some updates read null as "leave it", so an empty text stays one.
			if shape := parent.Properties[field.Name()]; value == "" && field.Blank != nil && shape.Type == schema.String && shape.Enum == nil && shape.Format == "" && shape.MinLength == 0 {
				field.Blank = []byte(`""`)
			}
			if members := nullMembers(field, parent.Properties[field.Name()], value); len(members) > 0 {
				erasedMembers[field.Path] = members
			}
			delete(holder, name)
			blanks = append(blanks, field)
		}
	}
	for _, field := range blanks {
		switch {
		case changes || field.Path == op.Write.Client:
			c.edit.ignored = append(c.edit.ignored, field.Name())
		case erasedMembers[field.Path] != nil:
			SetValue(given, field.Path, erasedMembers[field.Path])
		case field.Blank == nil:
			return nil, errCannotClear(field.Name(), op.Write)
		default:
			c.edit.cleared = append(c.edit.cleared, field)
		}
	}
	return given, nil
}

// nullMembers returns the members of an object that are given as null, and may be. It returns none where they stand for the whole field.
func nullMembers(field catalog.WriteField, shape *schema.Schema, value any) map[string]any {
	object, _ := value.(map[string]any)
	members := maps.Clone(object)
	maps.DeleteFunc(members, func(name string, member any) bool {
		return member != nil || shape.Properties[name] == nil || !shape.Properties[name].Nullable
	})
	if field.Blank != nil && (shape.IsKey() || len(object) == len(shape.Properties)) {
		return nil
	}
	return members
}

// intoPayload returns a copy of the arguments in which the payload is an object of its own, and holds any of its fields that stood beside it.
func intoPayload(op *catalog.Operation, given map[string]any) map[string]any {
	given = maps.Collect(maps.All(given))
	for _, field := range op.Write.Fields {
		payload, name, nested := strings.Cut(field.Path, ".")
		if !nested {
			continue
		}
		if spelled, present := spelling.Match(payload, sortedKeys(given)); present {
			if object, isObject := jsonvalue.Embedded(given[spelled]).(map[string]any); isObject {
				delete(given, spelled)
				given[payload] = maps.Clone(object)
			}
		}
		_, inside := Value(given, field.Path)
		if spelled, beside := spelling.Match(name, sortedKeys(given)); beside && !inside && !op.Input.Has(name) {
			SetValue(given, field.Path, given[spelled])
			delete(given, spelled)
		}
	}
	return given
}

func (c *Call) takeClear(given map[string]any) error {
	write, names := c.tool.Operation().Write, given[catalog.ClearArg]
	if delete(given, catalog.ClearArg); blank(names) {
		return nil
	}
	list := schema.Schema{Type: schema.Array, Items: &schema.Schema{Type: schema.String}}
	names, err := list.Conform(catalog.ClearArg, names, schema.Reading)
	if err != nil {
		return err
	}
	for _, name := range schema.Texts(names) {
		if blank(name) {
			continue
		}
		match, known := spelling.Match(name[strings.LastIndexByte(name, '.')+1:], clearable(write))
		if !known {
			return errCannotClear(jsonvalue.Quote(name), write)
		}
		field, _ := write.Field(match)
		c.edit.cleared = append(c.edit.cleared, field)
	}
	return nil
}

func clearable(write *catalog.Write) (names []string) {
	for _, field := range write.Fields {
		if field.Blank != nil {
			names = append(names, field.Name())
		}
	}
	return names
}

func errCannotClear(name string, write *catalog.Write) error {
	refusal := fault.Invalid("%s cannot be cleared, so it would stay as it is.", name)
	if names := clearable(write); names != nil {
		return refusal.Then("Give it a value, or leave it out. These can be cleared: %s.", strings.Join(names, ", "))
	}
	return refusal.Then("Give it a value, or leave it out.")
}

// BlankOf returns the value that erases a field.
func BlankOf(field catalog.WriteField) any {
	value, _ := jsonvalue.Decode(field.Blank) // the catalogue's own JSON
	return value
}

// putBlanks adds the erasures to an update's checked arguments, and refuses an update that changes nothing.
func (c *Call) putBlanks() error {
	write := c.tool.Operation().Write
	if write == nil || !write.Edits() || len(write.Fields) == 0 {
		return nil
	}
	for _, field := range c.edit.cleared {
		SetValue(c.arguments, field.Path, BlankOf(field))
	}
	var names []string
	for _, field := range write.Fields {
		if field.Path == write.Client {
			continue
		}
		if _, given := Value(c.arguments, field.Path); given {
			return nil
		}
		names = append(names, field.Name())
	}
	return fault.Invalid("The update is given nothing to change.").Then(`Give one of %s. To erase a field, name it in "clear".`, strings.Join(names, ", "))
}
