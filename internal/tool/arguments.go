package tool

import (
	"bytes"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
)

func decodeArguments(text []byte) (map[string]any, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	value, err := jsonvalue.Decode(text)
	if err != nil {
		unreadable := fault.Invalid("The arguments cannot be read as JSON: %s.", strings.TrimPrefix(err.Error(), "jsontext: "))
		if !bytes.ContainsRune(text, '"') { // only the command line can send this
			return nil, unreadable.Then("They have no double quotes, which Windows PowerShell removes. Write - in their place, and pipe the JSON to stdin.")
		}
		return nil, unreadable
	}
	arguments, isObject := jsonvalue.Embedded(value).(map[string]any)
	if !isObject && value != nil {
		return nil, fault.Invalid("The arguments must be a JSON object, not %s.", jsonvalue.Quote(value))
	}
	return arguments, nil
}

// arguments have passed their schema, so each is of its stated type or absent.
type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := schema.Text(a[name])
	return text
}

func (a arguments) flag(name string) bool { return a[name] == true }

// choice is nil for a flag that was not given.
func (a arguments) choice(name string) *bool {
	if chosen, isGiven := a[name].(bool); isGiven {
		return &chosen
	}
	return nil
}

func (a arguments) object(name string) arguments {
	object, _ := a[name].(map[string]any)
	return object
}

func (a arguments) objects(name string) []arguments {
	items, _ := a[name].([]any)
	objects := make([]arguments, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}
