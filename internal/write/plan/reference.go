package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
	"scalepad-mcp/internal/write/journal"
)

const referenceForms = "Write {{step1.id}} for a field of an earlier step's result, and {{row.column}} for a column of for_each."

// references matches our references, and misspellings of them, which must not be sent as text. Other braces are
// left alone, as ScalePad's email templates have variables of their own.
var references = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\{\{\s*(?:row|step(\d+))\.([^{}]+?)\s*\}\}|\{\{\s*(?:steps?|rows?|\d)[\d\s._\[][^{}]*\}\}|^\$\{?(?:steps?|row)[\d.\[].*|^\$\d+\.[a-z_]+$`)
})

// scope is what one step's references can see. The result of a step that is not done yet is deferred.
type scope struct {
	row     map[string]any
	steps   []*journal.Step // the earlier ones
	tool    func(name string) (*catalog.Tool, error)
	deletes bool // whether this step deletes
}

func (s scope) fillObject(object map[string]any) (filled map[string]any, err error) {
	filled = make(map[string]any, len(object))
	for name, value := range object {
		if filled[name], err = s.fill(value); err != nil {
			return nil, err
		}
	}
	return filled, nil
}

// fill replaces the references in a value, once: what they bring in is never read for more.
func (s scope) fill(value any) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		return s.fillObject(value)
	case []any:
		filled := make([]any, 0, len(value))
		for _, item := range value {
			next, err := s.fill(item)
			if err != nil {
				return nil, err
			}
			// A key whose only member is a blank cell, such as {"email": null}, names nobody.
			if key, _ := item.(map[string]any); len(key) != 1 || call.IsBlank(item) || !call.IsBlank(next) {
				filled = append(filled, next)
			}
		}
		return filled, nil
	case string:
		return s.fillText(value)
	default:
		return value, nil
	}
}

// fillText gives a reference that stands alone its value's own type, and writes one inside a text as text.
func (s scope) fillText(text string) (any, error) {
	if !strings.Contains(text, "{{") && !strings.HasPrefix(text, "$") {
		return text, nil
	}
	matches := references().FindAllStringIndex(text, -1)
	if matches == nil {
		return text, nil
	}
	insideJSON := gjson.Valid(text) && gjson.Parse(text).Type == gjson.JSON
	var out strings.Builder
	end, deferred := 0, false
	for _, match := range matches {
		reference := text[match[0]:match[1]]
		value, err := s.resolve(reference)
		piece, isText := schema.Text(value)
		switch alone := reference == text; {
		case err != nil:
			return nil, err
		case alone && s.deletes && (value == nil || isText && strings.TrimSpace(piece) == ""):
			return nil, fault.Invalid("%s is empty, and a delete that leaves an argument out could reach more than was meant.", reference).
				Then("Leave such rows out with WHERE.")
		case alone:
			return value, nil
		case !isText:
			return nil, fault.Invalid("%s is %s, which cannot stand inside a text.", reference, jsonvalue.Quote(value)).Then("In SQL, COALESCE gives a null a value.")
		}
		if quoted := jsonvalue.Encode(piece); insideJSON {
			piece = string(quoted[1 : len(quoted)-1])
		}
		_, isDeferred := value.(schema.Deferred)
		out.WriteString(text[end:match[0]] + piece)
		end, deferred = match[1], deferred || isDeferred
	}
	if out.WriteString(text[end:]); deferred {
		return schema.Deferred(out.String()), nil
	}
	return out.String(), nil
}

func (s scope) resolve(reference string) (any, error) {
	parts := references().FindStringSubmatch(reference)
	number, path := parts[1], parts[2]
	if path == "" {
		return nil, fault.Invalid("%s is not a reference.", jsonvalue.Quote(reference)).Then(referenceForms)
	}
	if number == "" {
		return s.column(reference, path)
	}
	n, _ := strconv.Atoi(number)
	if n < 1 || n > len(s.steps) {
		return nil, fault.Invalid("%s does not name an earlier step; they count from 1.", jsonvalue.Quote(reference))
	}
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	earlier := s.steps[n-1]
	if earlier.Status == journal.Skipped {
		return nil, fault.Invalid("%s names a step that this row skips.", jsonvalue.Quote(reference)).Then("Give both steps the same when.")
	}
	if earlier.Status != journal.Done {
		tool, err := s.tool(earlier.Tool)
		if err != nil {
			return nil, err
		}
		return schema.Deferred(fmt.Sprintf("{{step%d.%s}}", n, path)), checkField(tool, reference, names)
	}
	value := gjson.Parse(earlier.Answer)
	for _, name := range names {
		if fromEnd, _ := strconv.Atoi(name); fromEnd < 0 && value.IsArray() {
			name = strconv.Itoa(len(value.Array()) + fromEnd)
		}
		value = value.Get(gjson.Escape(name))
	}
	if value.Type == gjson.Null {
		return nil, fault.Invalid("Step %d's result has no value at %s.", n, jsonvalue.Quote(path))
	}
	return jsonvalue.Decode([]byte(value.Raw))
}

// holds reports whether a step with this condition runs. An expression is refused, as its text would count as true.
func (s scope) holds(when string) (bool, error) {
	if when == "" {
		return true, nil
	}
	parts := references().FindStringSubmatch(when)
	if parts == nil || parts[0] != when || parts[1] != "" || parts[2] == "" {
		return false, fault.Invalid("when must be one {{row.column}}, and %s is not.", jsonvalue.Quote(when)).Then("Work the condition out in SQL, as in: id IS NULL AS is_new.")
	}
	value, err := s.column(when, parts[2])
	text, _ := schema.Text(value)
	return !call.IsBlank(value) && !slices.Contains([]string{"0", "0.0", "false", "no", "n", "off"}, strings.ToLower(strings.TrimSpace(text))), err
}

func (s scope) column(reference, name string) (any, error) {
	if s.row == nil {
		return nil, fault.Invalid("%s needs for_each.", jsonvalue.Quote(reference))
	}
	if value, known := s.row[name]; known {
		return value, nil
	}
	columns := slices.Sorted(maps.Keys(s.row))
	if match, known := spelling.Match(name, columns); known {
		return s.row[match], nil
	}
	// The query may keep a guessed column's table in its name, as in list.cost.
	if qualified := slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		table, own, _ := strings.Cut(column, ".")
		return own != name || strings.ContainsAny(table, " (+-*/|")
	}); len(qualified) == 1 {
		return s.row[qualified[0]], nil
	}
	return nil, fault.Invalid("%s names no column of for_each; %s", jsonvalue.Quote(reference), spelling.Suggest(name, columns))
}

// checkField refuses, before anything is sent, a field that the contract says a step will not return.
func checkField(tool *catalog.Tool, reference string, names []string) error {
	op := tool.Operation()
	if op.Empty {
		return fault.Invalid("%s cannot be had: %s returns nothing.", jsonvalue.Quote(reference), tool.Name)
	}
	if len(op.Fields) == 0 || op.Records != "" || tool.Domain == catalog.ControlMap { // the contract knows these answers only in part
		return nil
	}
	path := strings.Join(slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "-0123456789") == "" }), ".")
	if known := op.Paths(); !slices.Contains(known, path) {
		return fault.Invalid("%s is not a field that %s returns; %s", jsonvalue.Quote(reference), tool.Name, spelling.Suggest(path, known))
	}
	return nil
}
