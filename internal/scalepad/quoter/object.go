package quoter

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// object is a JSON object whose members keep their order, and whose values keep their exact text.
type object []member

type member struct{ name, raw string }

// members is empty for anything but an object.
func members(value gjson.Result) (fields object) {
	if !value.IsObject() {
		return nil
	}
	value.ForEach(func(name, field gjson.Result) bool {
		fields.add(name.Str, field.Raw)
		return true
	})
	return fields
}

func (o *object) add(name, raw string) { *o = append(*o, member{name, raw}) }

func (o *object) remove(name string) gjson.Result {
	i := slices.IndexFunc(*o, func(field member) bool { return field.name == name })
	if i < 0 {
		return gjson.Result{}
	}
	value := gjson.Parse((*o)[i].raw)
	*o = slices.Delete(*o, i, i+1)
	return value
}

func (o *object) String() string {
	texts := make([]string, len(*o))
	for i, field := range *o {
		texts[i] = quote(field.name) + ":" + field.raw
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // it replaces invalid UTF-8, which is its only error
	return string(quoted)
}
