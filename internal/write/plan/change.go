package plan

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/richtext"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// change is one field of one record.
type change struct {
	field, before, after string
	removes              string // what a list or an object loses
	ties                 string // the values that give it its meaning, and stay
	erases               bool
	isNone               bool // the record has this value already
}

func (c change) String() string {
	text := c.field + ": " + c.after
	if strings.HasPrefix(c.before, itemLine) {
		text = c.field + ": " + c.before + "\n  → " + c.after
	} else if c.before != "" {
		text = c.field + ": " + c.before + " → " + c.after
	}
	text = strings.ReplaceAll(text, " "+itemLine, itemLine)
	if c.ties != "" {
		text += " (" + c.ties + ")"
	}
	if c.removes != "" {
		text += "\n    removes " + c.removes
	}
	return text
}

// changes returns an update's fields with their old values, and then every other argument that the title does not show.
func (p *Plan) changes(step Step, target *journal.Target, whole bool) (changes []change) {
	others := maps.Clone(step.Arguments)
	delete(others, step.Write.Target)
	if id, _ := record.Client(step.Write, step.Arguments); id != "" && id == target.ClientID || id == "" && target.ClientID+target.Client != "" {
		delete(others, step.Write.Client)
	}
	if delete(others, step.Write.Credentials); step.HasCredentials {
		changes = append(changes, change{field: step.Write.Credentials, after: hidden})
	}
	for _, field := range step.Given() {
		top, _, _ := strings.Cut(field.Path, ".")
		if delete(others, top); top == step.Write.Credentials {
			continue
		}
		style := style{currency: target.Currency, zone: p.zone, labels: p.labels, whole: whole, field: step.Op.Argument(field.Path)}
		if step.overwrites() && !target.New {
			changes = append(changes, step.change(field, target, style))
		} else if after := step.After(field); !record.IsBlank(after) && (after != any(target.Name) || whole) {
			changes = append(changes, change{field: label(field.Name()), after: style.value(field.Name(), after)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		style := style{currency: target.Currency, zone: p.zone, labels: p.labels, whole: whole}
		if argument := step.Op.Argument(name); argument.Due {
			style.field = argument
		}
		changes = append(changes, change{field: label(name), after: style.value(name, others[name])})
	}
	if step.File != "" {
		changes = append(changes, change{field: "file", after: style{whole: whole}.value("", step.File)})
	}
	return changes
}

func (s Step) change(field catalog.WriteField, target *journal.Target, style style) change {
	after, _ := s.merged(field, target)
	before, known := target.Before[field.Path]
	c := change{field: label(field.Name()), erases: s.erases(field, target), ties: s.describeTies(field, target, style)}
	if c.before, c.after = style.contrast(field.Name(), before, after, s.Create().Currency()); !known {
		c.before = "(not known)"
	}
	if s.IfDifferent { // the step before it drops the override
		c.before = "(the synced value)"
	} else if known && record.IsBlank(before) {
		c.before = "(empty)"
	}
	if !record.IsBlank(after) {
		lost := append(s.loses(field, target), s.displaces(field, target)...)
		if c.removes = style.items(lost); len(lost) > 1 && style.needsLines(lost) {
			c.removes = strings.Join(style.each(lost), ",\n      ")
		}
	}
	switch {
	case !record.IsBlank(after):
	case s.Write.Overrides:
		c.after = "(the synced value)"
	case c.erases:
		c.after = "(erased)"
	default:
		c.after = "(empty)"
	}
	// An override with the synced value still pins it, and the rest of a series may have other values.
	c.isNone = known && c.before == c.after && c.removes == "" && record.Same(before, after) && !field.Adds && !s.Write.Overrides && !s.reachesSeries()
	return c
}

// displaces returns the old values of a field's other forms, if they say more than its own: exact dates within a quarter, or a custom status.
func (s Step) displaces(field catalog.WriteField, target *journal.Target) []any {
	others, saysMore := map[string]any{}, false
	for _, other := range s.Replaced() {
		old := target.Before[other.Path]
		if _, given := s.Arguments[other.Path]; given || s.Write.Forms == nil || record.IsBlank(old) {
			continue
		}
		implied, isImplied := s.Write.Implies[field.Path][other.Path]
		if _, isText := old.(string); isText && s.Write.Implies == nil && record.Same(target.Before[field.Path], s.After(field)) {
			implied, isImplied = s.After(field), true
		}
		others[other.Name()], saysMore = old, saysMore || isImplied && !record.Same(old, implied)
	}
	if !saysMore {
		return nil
	}
	return []any{others}
}

// loses returns the items of an old list that the new one lacks, the members that an object loses, or what rich text had beside its words.
func (s Step) loses(field catalog.WriteField, target *journal.Target) (lost []any) {
	before := target.Before[field.Path]
	switch after := s.After(field).(type) {
	case string:
		old, _ := before.(string)
		for _, part := range richtext.Lost(old, after) {
			lost = append(lost, part)
		}
	case []any:
		if byID, isResolved := target.After[field.Path].([]any); isResolved {
			after = byID
		}
		return append(record.Without(record.Items(before), after), s.losesWithin(field, before)...)
	case map[string]any:
		old, _ := before.(map[string]any)
		shape := s.Op.Argument(field.Path)
		if shape.IsKey() || shape.AnyOf != nil {
			return nil
		}
		for _, name := range slices.Sorted(maps.Keys(old)) {
			value, given := after[name]
			isErased := given && value == nil || shape.Properties == nil && record.IsBlank(value)
			if isErased && !record.IsBlank(old[name]) {
				lost = append(lost, map[string]any{name: old[name]})
			}
		}
	}
	return lost
}

// losesWithin returns the members that items of an old list have, and the items that replace them leave out, each with its item's name.
func (s Step) losesWithin(field catalog.WriteField, before any) (lost []any) {
	replacements := map[string][]any{}
	for _, item := range record.Items(s.After(field)) {
		replacements[record.Identity(item)] = append(replacements[record.Identity(item)], item)
	}
	for _, item := range record.Items(s.withoutAssigned(before)) {
		name := record.Identity(item)
		if len(replacements[name]) == 0 || field.Adds {
			continue
		}
		old, _ := item.(map[string]any)
		at := max(0, slices.IndexFunc(replacements[name], func(other any) bool { return record.Equal(other, item) })) // lines may share a label
		next, _ := replacements[name][at].(map[string]any)
		replacements[name] = slices.Delete(replacements[name], at, at+1)
		dropped := maps.Clone(old)
		maps.DeleteFunc(dropped, func(member string, value any) bool { return record.IsBlank(value) || !record.IsBlank(next[member]) })
		if len(dropped) > 0 {
			lost = append(lost, map[string]any{name: dropped})
		}
	}
	return lost
}

// erases reports whether a value, or a part of one, is lost or may be.
func (s Step) erases(field catalog.WriteField, target *journal.Target) bool {
	after := s.After(field)
	before, known := target.Before[field.Path]
	_, isList := after.([]any)
	switch {
	case target.New, field.Adds:
		return false
	case s.erasesWhole(field):
		return !known || !record.IsBlank(before)
	default:
		return (isList || record.IsBlank(after)) && !known || s.loses(field, target) != nil
	}
}
