package schema

import (
	"maps"
	"slices"
	"strings"
)

// Plain returns the nearest schema that every MCP client accepts: one type
// each, and no union, reference or null. Arguments are still checked against s.
func (s *Schema) Plain() *Schema {
	if len(s.AnyOf) > 0 {
		return s.Merged().Plain()
	}
	plain := *s
	plain.Nullable, plain.Synonyms, plain.Anchor, plain.Ref, plain.Due = false, nil, "", "", false
	switch {
	case s.Ref != "":
		plain.Type, plain.Description = Object, sentences(s.Description, "same shape as the enclosing node")
	case s.Type == "":
		plain.Type, plain.Description = String, sentences(s.Description, "any JSON value")
	case s.IsTimestamp():
		plain.Format = DateTime
	case s.Format == RichText, s.Format == List, s.Format == ID, s.Format == Moment:
		plain.Format = ""
	}
	if s.Items != nil {
		plain.Items = s.Items.Plain()
	}
	if s.Values != nil {
		plain.Values = s.Values.Plain()
	}
	plain.Properties = maps.Clone(s.Properties)
	for name, field := range s.Properties {
		plain.Properties[name] = field.Plain()
	}
	return &plain
}

// Merged combines a union's forms into one object: any form's fields are allowed, and those that all need are required.
func (s *Schema) Merged() *Schema {
	merged := &Schema{
		Type:        Object,
		Description: sentences(s.Description, s.Forms()),
		Properties:  map[string]*Schema{},
		Required:    slices.Clone(s.AnyOf[0].Required),
	}
	for _, form := range s.AnyOf {
		merged.Required = slices.DeleteFunc(merged.Required, func(name string) bool { return !slices.Contains(form.Required, name) })
		for name, field := range form.Properties {
			widened := *field
			if earlier := merged.Properties[name]; earlier != nil {
				widened.Enum = slices.Compact(slices.Concat(earlier.Enum, field.Enum))
			}
			merged.Properties[name] = &widened
		}
	}
	return merged
}

// Forms describes a union's forms for a message, each by its "type", the other fields that it needs, and those that not all forms have.
func (s *Schema) Forms() string {
	forms := make([]string, len(s.AnyOf))
	for i, form := range s.AnyOf {
		if tag := form.Properties["type"]; tag != nil {
			forms[i] = "type " + strings.Join(tag.Enum, " or ")
		}
		if needs := slices.DeleteFunc(slices.Clone(form.Required), func(name string) bool { return name == "type" }); len(needs) > 0 {
			forms[i] += " needs " + strings.Join(needs, ", ")
		}
		if own := slices.DeleteFunc(form.names(), func(name string) bool { return slices.Contains(form.Required, name) || s.allFormsHave(name) }); len(own) > 0 {
			forms[i] += " may have " + strings.Join(own, ", ")
		}
	}
	return strings.Join(forms, "; ")
}

func (s *Schema) allFormsHave(name string) bool {
	return !slices.ContainsFunc(s.AnyOf, func(form *Schema) bool { return form.Properties[name] == nil })
}

func sentences(first, second string) string {
	if first == "" {
		return second
	}
	return first + "; " + second
}
