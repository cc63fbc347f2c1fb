// Package page fits a JSON answer into one tool result: it keeps the chosen
// fields, and cuts between records with a cursor that resumes exactly. It moves
// text and decodes nothing, so numbers keep their digits.
package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	dataKey   = "data"
	cursorKey = "next_cursor"
	totalKey  = "total_count"
	errorsKey = "errors"
)

// List is the records of an answer, and the envelope round them.
type List struct {
	Records []string // raw JSON
	Next    string   // ScalePad's cursor; empty on the last page
	HasNext bool     // whether the envelope has a next_cursor at all, null or not
	Total   int      // -1 where ScalePad does not say

	envelope []member
	holder   string   // the member of the envelope that holds the page; empty for the envelope itself
	page     []member // the holder's
	key      string   // the member of the page that holds the records
}

// member is one name and value of an object. Finding where a value ends takes a pass over it, so that is done once.
type member struct{ name, value gjson.Result }

func membersOf(object gjson.Result) []member {
	var members []member
	if object.IsObject() {
		for name, value := range object.ForEach {
			members = append(members, member{name, value})
		}
	}
	return members
}

// Find looks for the list where the contract says, as in catalog.Operation.Records. Real answers
// differ from the contract, so failing that it tries a page at the top and one level down.
func Find(body, where string) (*List, bool) {
	answer := gjson.Parse(body)
	if answer.IsArray() {
		return listIn(membersOf(gjson.Parse(`{"data":`+unwrapPages(answer)+`}`)), "", dataKey)
	}
	if where == "" {
		return nil, false
	}
	root := membersOf(answer)
	list, isList := findIn(root, where)
	return list, isList && (len(list.Records) > 0 || !reportsFailure(root))
}

// reportsFailure finds the errors that an answer can have with status 200. What it then lacks must not pass for nothing.
func reportsFailure(root []member) bool {
	return slices.ContainsFunc(root, func(m member) bool { return m.name.Str == errorsKey && len(items(m.value)) > 0 })
}

// LacksRecord reports whether an answer that should be one record, with these fields in the contract, is a failure instead.
// Real answers differ from the contract, so one known field, or any inner object, is enough for a record.
func LacksRecord(body string, fields []string) bool {
	answer := gjson.Parse(body)
	if answer.Type == gjson.Null {
		return len(fields) > 0
	}
	root := membersOf(answer)
	hasContent := slices.ContainsFunc(root, func(m member) bool {
		return m.name.Str != errorsKey && (m.value.IsObject() || len(items(m.value)) > 0 || slices.Contains(fields, m.name.Str))
	})
	return !hasContent && (reportsFailure(root) || slices.Contains(fields, "id"))
}

func findIn(root []member, where string) (*List, bool) {
	if holder, key, nested := strings.Cut(where, "."); nested {
		if list, ok := listIn(root, holder, key); ok {
			return list, true
		}
	} else if where != catalog.AnyList && where != dataKey {
		if list, ok := listIn(root, "", where); ok {
			return list, true
		}
	}
	if list, ok := listIn(root, "", dataKey); ok {
		return list, true
	}
	return onlyList(root, where)
}

// onlyList takes the only member that is a page, or else the only one that is an array. If the contract expects the
// list elsewhere, the array must have the expected name, or a cursor or total beside it. Otherwise an empty
// "warnings" array would read as "no records".
func onlyList(root []member, where string) (*List, bool) {
	var pages, arrays []string
	for _, m := range root {
		if m.value.IsObject() && m.value.Get(dataKey).IsArray() {
			pages = append(pages, m.name.Str)
		} else if m.value.IsArray() && m.name.Str != errorsKey {
			arrays = append(arrays, m.name.Str)
		}
	}
	switch {
	case len(pages) == 1:
		return listIn(root, pages[0], dataKey)
	case len(pages) == 0 && len(arrays) == 1:
		list, _ := listIn(root, "", arrays[0])
		return list, where == catalog.AnyList || where == arrays[0]+"."+dataKey || list.HasNext || list.Total >= 0
	default:
		return nil, false
	}
}

// unwrapPages joins an array of {"data":[…]}, as Core documents its vendors, and leaves any other array alone.
func unwrapPages(array gjson.Result) string {
	var records []string
	for _, item := range array.ForEach {
		data := item.Get(dataKey)
		if !data.IsArray() || item.Get("id").Exists() {
			return array.Raw
		}
		records = append(records, items(data)...)
	}
	return "[" + strings.Join(records, ",") + "]"
}

func listIn(envelope []member, holder, key string) (*List, bool) {
	list := &List{Total: -1, envelope: envelope, holder: holder, page: envelope, key: key}
	if holder != "" {
		list.page = nil
		for _, m := range envelope {
			switch m.name.Str {
			case holder:
				list.page = membersOf(m.value)
			case cursorKey:
				list.readPaging(cursorKey, m.value)
			}
		}
	}
	found := false
	for _, m := range list.page {
		if m.name.Str == key && (m.value.IsArray() || m.value.Type == gjson.Null) {
			list.Records, found = items(m.value), true
		} else {
			list.readPaging(m.name.Str, m.value)
		}
	}
	return list, found
}

func (l *List) readPaging(name string, value gjson.Result) {
	switch {
	case name == cursorKey:
		l.Next, l.HasNext = cmp.Or(value.String(), l.Next), true
	case name == totalKey && value.Type == gjson.Number:
		l.Total = int(value.Int())
	}
}

func items(array gjson.Result) []string {
	var raw []string
	if array.IsArray() {
		for _, item := range array.ForEach {
			raw = append(raw, item.Raw)
		}
	}
	return raw
}

// render writes the envelope round these records. A cursor that is not nil takes the place of ScalePad's.
func (l *List) render(records []string, cursor []byte) []byte {
	out := make([]byte, 0, joinedSize(records)+len(cursor)+256)
	if l.holder == "" {
		return l.appendPage(out, records, cursor)
	}
	out = append(out, '{')
	for _, m := range l.envelope {
		if m.name.Str == l.holder {
			out = l.appendPage(appendKey(out, m.name.Raw), records, cursor)
		} else if m.name.Str != cursorKey || cursor == nil {
			out = append(appendKey(out, m.name.Raw), m.value.Raw...)
		}
	}
	return append(out, '}')
}

func (l *List) appendPage(out []byte, records []string, cursor []byte) []byte {
	out = append(out, '{')
	for _, m := range l.page {
		switch {
		case m.name.Str == l.key:
			out = append(appendKey(out, m.name.Raw), '[')
			for _, record := range records {
				out = append(separate(out), record...)
			}
			out = append(out, ']')
		case m.name.Str != cursorKey || cursor == nil:
			out = append(appendKey(out, m.name.Raw), m.value.Raw...)
		}
	}
	if cursor != nil {
		out = append(appendKey(out, `"`+cursorKey+`"`), cursor...)
	}
	return append(out, '}')
}

func joinedSize(records []string) int {
	size := 0
	for _, record := range records {
		size += len(record) + len(",")
	}
	return size
}

// separate adds a comma, unless an object or array has only just been opened.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last != '{' && last != '[' {
		return append(out, ',')
	}
	return out
}

func appendKey(out []byte, quoted string) []byte {
	return append(append(separate(out), quoted...), ':')
}
