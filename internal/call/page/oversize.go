package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/value/jsonvalue"
)

// namesRoom is what the notice may spend on naming fields.
const namesRoom = 260

// omission is the notice in a record that was too large.
type omission struct {
	Bytes  map[string]int `json:"field_bytes,omitempty"`
	Others int            `json:"other_fields,omitempty"` // left out too, with no room to name them
	Of     int            `json:"record_bytes"`
	How    string         `json:"how"`
}

type field struct {
	path string
	size int
}

// Shrink keeps as many of a record's smaller fields as fit in room, and adds
// "_omitted", which names the others and says how to get them. room must be at least len(how) + 400.
func Shrink(record string, room int, how string) string {
	if len(record) <= room {
		return record
	}
	notice := omission{Of: len(record), How: how, Bytes: map[string]int{}}
	room -= len(jsonvalue.Encode(notice)) + namesRoom + len(`,"_omitted":,"field_bytes":{},"other_fields":1000000`)
	out, omitted := []byte("{}"), []field(nil)
	if value := gjson.Parse(record); value.IsObject() {
		out, omitted = keepSmall(nil, value, "", room)
	}
	slices.SortStableFunc(omitted, func(a, b field) int { return b.size - a.size })
	left := namesRoom
	for _, field := range omitted {
		if left -= len(jsonvalue.Encode(field.path)) + len(":100000000,"); left >= 0 {
			notice.Bytes[field.path] = field.size
		} else {
			notice.Others++
		}
	}
	return string(append(append(appendKey(out[:len(out)-1], `"_omitted"`), jsonvalue.Encode(notice)...), '}'))
}

// keepSmall writes the object's id and smallest members, and gives what room is left to one object among the rest.
func keepSmall(out []byte, object gjson.Result, prefix string, room int) ([]byte, []field) {
	type candidate struct {
		member
		size int
		kept bool
	}
	var members []*candidate
	for name, value := range object.ForEach {
		members = append(members, &candidate{member: member{name, value}, size: len(name.Raw) + len(value.Raw) + len(":,")})
	}
	rank := func(m *candidate) int {
		if m.name.Str == "id" {
			return 0
		}
		return m.size
	}
	room -= len("{}")
	for _, m := range slices.SortedStableFunc(slices.Values(members), func(a, b *candidate) int { return cmp.Compare(rank(a), rank(b)) }) {
		if m.kept = m.size <= room; m.kept {
			room -= m.size
		}
	}
	var omitted []field
	out = append(out, '{')
	for _, m := range members {
		switch inner := room - len(m.name.Raw) - len(":,"); {
		case m.kept:
			out = append(appendKey(out, m.name.Raw), m.value.Raw...)
		case m.value.IsObject() && inner > len("{}") && strings.Count(prefix, ".") < 4:
			var below []field
			out, below = keepSmall(appendKey(out, m.name.Raw), m.value, prefix+m.name.Str+".", inner)
			omitted, room = append(omitted, below...), 0
		default:
			omitted = append(omitted, field{prefix + m.name.Str, len(m.value.Raw)})
		}
	}
	return append(out, '}'), omitted
}

// part returns the next stretch of a record's JSON text. The parts, joined, are the record.
func (v View) part(whole summed) ([]byte, error) {
	text, start := whole.text, int(v.From.Offset)
	if v.From.Sum != whole.sum || start >= len(text) || !utf8.RuneStart(text[start]) {
		return nil, v.changed()
	}
	const layout = `{"part":%s,"from_byte":%d,"of_bytes":%d,"next_cursor":%s}`
	next, end := v.From, start
	room := v.Limit - len(fmt.Sprintf(layout, `""`, start, len(text), next.quoted()))
	for ; end < len(text) && room >= len(`\"`); end++ {
		if room--; text[end] == '"' || text[end] == '\\' {
			room--
		}
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	if end == start {
		return nil, errNoRoom()
	}
	cursor := []byte("null")
	if next.Offset = uint32(end); end < len(text) {
		cursor = next.quoted()
	}
	quoted, err := jsontext.AppendQuote(nil, text[start:end])
	return fmt.Appendf(nil, layout, quoted, start, len(text), cursor), err
}
