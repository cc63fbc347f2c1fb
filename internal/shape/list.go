// Package shape fits a JSON answer into one tool result: it keeps the chosen
// fields, and cuts between records with a cursor that resumes exactly. It moves
// text and decodes nothing, so numbers keep their digits.
package shape

import (
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/catalog"
)

const (
	dataKey   = "data"
	cursorKey = "next_cursor"
	totalKey  = "total_count"
)

// List is the records of an answer, and the envelope round them.
type List struct {
	Records []string // raw JSON
	Next    string   // ScalePad's cursor; empty on the last page
	HasNext bool     // whether the envelope has a next_cursor at all, null or not
	Total   int      // -1 where ScalePad does not say

	envelope gjson.Result
	holder   string // the member of the envelope that holds the page; empty for the envelope itself
	key      string // the member of the holder that holds the records
}

// Find looks for the list where the contract says, as in catalog.Operation.Records. Real answers
// differ from the contract, so failing that it tries a page at the top and one level down.
func Find(body, where string) (*List, bool) {
	root := gjson.Parse(body)
	if root.IsArray() {
		return listIn(gjson.Parse(`{"data":`+unwrapPages(root)+`}`), "", dataKey)
	}
	if where == "" {
		return nil, false
	}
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
	return onlyList(root)
}

// onlyList takes the one member that is a page, or else the one that is an array. Of several it guesses none.
func onlyList(root gjson.Result) (*List, bool) {
	var pages, arrays []string
	for key, member := range root.ForEach {
		if member.IsObject() && member.Get(dataKey).IsArray() {
			pages = append(pages, key.Str)
		} else if member.IsArray() {
			arrays = append(arrays, key.Str)
		}
	}
	switch {
	case len(pages) == 1:
		return listIn(root, pages[0], dataKey)
	case len(pages) == 0 && len(arrays) == 1:
		return listIn(root, "", arrays[0])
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

func listIn(envelope gjson.Result, holder, key string) (*List, bool) {
	list, page := &List{Total: -1, envelope: envelope, holder: holder, key: key}, envelope
	if holder != "" {
		page = envelope.Get(gjson.Escape(holder))
		list.readPaging(cursorKey, envelope.Get(cursorKey))
	}
	found := false
	for name, member := range page.ForEach {
		if name.Str == key && (member.IsArray() || member.Type == gjson.Null) {
			list.Records, found = items(member), true
		} else {
			list.readPaging(name.Str, member)
		}
	}
	return list, found
}

func (l *List) readPaging(name string, value gjson.Result) {
	switch {
	case name == cursorKey && value.Exists():
		l.Next, l.HasNext = value.String(), true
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
	page := func(out []byte, object gjson.Result) []byte {
		out = append(out, '{')
		for name, member := range object.ForEach {
			switch {
			case name.Str == l.key:
				out = append(appendKey(out, name.Raw), '[')
				for _, record := range records {
					out = append(separate(out), record...)
				}
				out = append(out, ']')
			case name.Str != cursorKey || cursor == nil:
				out = append(appendKey(out, name.Raw), member.Raw...)
			}
		}
		if cursor != nil {
			out = append(appendKey(out, `"`+cursorKey+`"`), cursor...)
		}
		return append(out, '}')
	}
	out := make([]byte, 0, joinedSize(records)+len(cursor)+256)
	if l.holder == "" {
		return page(out, l.envelope)
	}
	out = append(out, '{')
	for name, member := range l.envelope.ForEach {
		if name.Str == l.holder {
			out = page(appendKey(out, name.Raw), member)
		} else if name.Str != cursorKey || cursor == nil {
			out = append(appendKey(out, name.Raw), member.Raw...)
		}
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
