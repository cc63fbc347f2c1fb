// Package sample makes up plausible answers from the contract's schemas alone.
package sample

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
)

// Maker makes values. The same Maker always makes the same ones.
type Maker struct {
	Today time.Time
	Index int // varies the values, as from one record of a list to the next
	// Known holds texts to use, by a field's name or by "parent.name".
	Known map[string]string

	inside []*openapi3.Schema
}

// Value returns a value that the schema accepts, as encoding/json would decode it.
func (m Maker) Value(schema *openapi3.Schema) any {
	return m.field(schema, "", "")
}

func (m Maker) field(schema *openapi3.Schema, parent, name string) any {
	switch {
	case len(schema.AllOf) > 0:
		return m.field(schema.AllOf[0].Value, parent, name)
	case len(schema.AnyOf) > 0:
		return m.field(schema.AnyOf[0].Value, parent, name)
	case len(schema.Enum) > 0:
		choices := slices.DeleteFunc(slices.Clone(schema.Enum), func(choice any) bool { return choice == nil })
		return choices[m.Index%len(choices)]
	case schema.Type.Is(openapi3.TypeArray):
		return m.array(schema, parent, name)
	case schema.Type.Is(openapi3.TypeString):
		return withinLength(m.text(schema.Format, parent, name), schema)
	case schema.Type.Is(openapi3.TypeBoolean):
		return m.flag(name)
	case schema.Type.Is(openapi3.TypeInteger), schema.Type.Is(openapi3.TypeNumber):
		return withinBounds(m.number(name), schema)
	}
	return m.object(schema, name)
}

func (m Maker) object(schema *openapi3.Schema, name string) map[string]any {
	m.inside = append(slices.Clip(m.inside), schema)
	object := map[string]any{}
	for field, property := range schema.Properties {
		if slices.Contains(schema.Required, field) || !m.recurs(property.Value) {
			object[field] = m.field(property.Value, name, field)
		}
	}
	if _, isPage := object["next_cursor"]; isPage {
		object["next_cursor"] = nil
	}
	return object
}

func (m Maker) array(schema *openapi3.Schema, parent, name string) []any {
	items := []any{}
	if m.recurs(schema.Items.Value) {
		return items
	}
	for range max(schema.MinItems, 1) {
		items = append(items, m.field(schema.Items.Value, parent, strings.TrimSuffix(name, "s")))
		m.Index++
	}
	return items
}

// recurs reports whether a value of the schema would hold one of the objects now being made.
func (m Maker) recurs(schema *openapi3.Schema) bool {
	if parts := slices.Concat(schema.AllOf, schema.AnyOf); len(parts) > 0 {
		return m.recurs(parts[0].Value)
	}
	return slices.Contains(m.inside, schema)
}

func (m Maker) text(format, parent, name string) string {
	day := m.Today.AddDate(0, 0, -7*(m.Index+1))
	known, isKnown := m.Known[parent+"."+name]
	if !isKnown {
		known, isKnown = m.Known[name]
	}
	switch {
	case format == "date-time", format == "" && strings.HasSuffix(name, "_at"):
		return day.Format(time.RFC3339)
	case format == "date", format == "" && strings.HasSuffix(name, "date"):
		return day.Format(time.DateOnly)
	case isKnown && format == "":
		return known
	case format == "uuid", name == "id", strings.HasSuffix(name, "_id"):
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", parent, name, m.Index))
		return fmt.Sprintf("%x-%x-4%.3s-8%.3s-%x", sum[:4], sum[4:6], fmt.Sprintf("%x", sum[6:8]), fmt.Sprintf("%x", sum[8:10]), sum[10:16])
	case strings.Contains(name, "email"):
		return fmt.Sprintf("person%d@sandbox.example", m.Index+1)
	case strings.Contains(name, "url"), strings.HasSuffix(name, "link"):
		return fmt.Sprintf("https://sandbox.example/%s/%d", name, m.Index+1)
	case strings.Contains(name, "currency"), name == "code_alpha":
		return "USD"
	case strings.HasSuffix(name, "_json"):
		return `{"type":"doc","content":[]}`
	}
	return fmt.Sprintf("Sample %s %d", strings.ReplaceAll(name, "_", " "), m.Index+1)
}

func (m Maker) flag(name string) bool {
	unusual := []string{"deleted", "archived", "hidden", "disabled", "bouncing", "blurred"}
	return !slices.ContainsFunc(unusual, func(word string) bool { return strings.Contains(name, word) })
}

func (m Maker) number(name string) float64 {
	switch {
	case strings.HasSuffix(name, "year"):
		return float64(m.Today.Year())
	case strings.HasSuffix(name, "subunits"):
		return float64(25_000 * (m.Index + 1))
	case name == "subunit_ratio":
		return 100
	}
	return float64(m.Index + 1)
}

func withinBounds(number float64, schema *openapi3.Schema) float64 {
	if schema.Min != nil {
		number = max(number, *schema.Min)
	}
	if schema.Max != nil {
		number = min(number, *schema.Max)
	}
	return number
}

func withinLength(text string, schema *openapi3.Schema) string {
	letters := []rune(text)
	for uint64(len(letters)) < schema.MinLength {
		letters = append(letters, 'x')
	}
	if schema.MaxLength != nil && uint64(len(letters)) > *schema.MaxLength {
		letters = letters[:*schema.MaxLength]
	}
	return string(letters)
}
