package record

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

const (
	// A whole list of up to this many pages is read even for one create, as ScalePad's filters do not fold names as we do.
	shortListPages = 3
	// maxListPages bounds a list that no filter narrows.
	maxListPages = 25
)

// Create is a record that is about to be made, or may have been.
type Create struct {
	Op        *catalog.Operation
	Arguments map[string]any
}

// Alike holds the records of a create's client or parent that resemble it.
type Alike struct {
	Err      error
	SameName []Record // for a create without a name, those with all its values
	SameCode []Record
}

// Label is the record's id or, if it has none, a hash of its values. Quoter lists the contacts that its API made without an id.
func (r Record) Label() string {
	if id := r.ID().String(); id != "" {
		return id
	}
	return "#" + r.Hash()
}

// IDs returns the labels of all those records, first those of the same name. The result is not nil.
func (a Alike) IDs() []string {
	ids := []string{}
	for _, record := range slices.Concat(a.SameName, a.SameCode) {
		ids = append(ids, record.Label())
	}
	return ids
}

// Client returns the id or the name of the client that a write's arguments name. Given both, ScalePad goes by the id.
func Client(write *catalog.Write, arguments map[string]any) (id, name string) {
	if key, isKey := arguments[write.Client].(map[string]any); isKey {
		if id, _ = schema.Text(key["id"]); id == "" {
			name, _ = schema.Text(key["name"])
		}
		return id, name
	}
	value, _ := call.Value(arguments, write.Client)
	id, _ = schema.Text(value)
	return id, ""
}

// list returns the source that holds the create's kind among others, or nil.
func (c Create) list() *catalog.Source {
	if kind := c.Op.Write.Record; kind != nil && cmp.Or(kind.All, kind.One).Key != "" {
		return cmp.Or(kind.All, kind.One)
	}
	return nil
}

// CanBeFound reports whether ScalePad lists the kind of record that is made.
func (c Create) CanBeFound() bool { return c.list() != nil }

// text returns the argument that a record holds at this path.
func (c Create) text(path string) string {
	for _, field := range c.Op.Write.Fields {
		if value, given := call.Value(c.Arguments, field.Path); given && path != "" && cmp.Or(field.From, field.Listed) == path {
			text, _ := schema.Text(value)
			return text
		}
	}
	return ""
}

// Name returns what the new record is called, if anything.
func (c Create) Name() string {
	if c.Op.Write.Record == nil {
		return ""
	}
	return c.text(c.Op.Write.Record.Name)
}

// Code returns the new record's code, if it has one.
func (c Create) Code() string { return c.text("code") }

// CodeKey is the same for creates that give one code to records of one client or parent. It is empty without a code.
func (c Create) CodeKey() string {
	code := foldCode(c.Code())
	if code == "" {
		return ""
	}
	id, name := Client(c.Op.Write, c.Arguments)
	return string(jsonvalue.Encode([]any{c.Op.ID, id, name, c.parents(), code}))
}

func foldCode(code string) string { return strings.ToLower(strings.TrimSpace(code)) }

// Currency returns the currency of the new record's amounts, if it is given.
func (c Create) Currency() string {
	if c.Op.Write.Record == nil {
		return ""
	}
	return c.text(c.Op.Write.Record.Currency)
}

// Fits reports whether the record holds every value of the create, as far as that can be read.
func (c Create) Fits(record Record) bool {
	for _, field := range c.Op.Write.Fields {
		sent, given := call.Value(c.Arguments, field.Path)
		if held, known := record.Value(c.Op, field); given && known && Differs(held, sent) {
			return false
		}
	}
	return true
}

// parents returns the ids of the records under which the new one's name must be unique, such as an option's item.
func (c Create) parents() map[string]any {
	parents := map[string]any{}
	for _, field := range c.Op.Write.Fields {
		if name := field.Name(); name == "item_id" || name == "item_option_id" || name == "parent_category_id" && c.Arguments[name] != nil {
			parents[name] = c.Arguments[name]
		}
	}
	return parents
}

// Parent returns the argument that names the record to which the create adds, or "". Of a quote and its section, it is the quote.
func (c Create) Parent() string {
	if client := c.Op.Write.Client; client != "" && !slices.ContainsFunc(c.Op.Params, func(param catalog.Param) bool { return param.Path && param.Name == client }) {
		return "" // it makes a client's own record, so an id in its route is only that of a template
	}
	for _, param := range c.Op.Params {
		if param.Path && param.Name != c.Op.Write.Client {
			return param.Name
		}
	}
	for _, name := range []string{"quote_id", "item_option_id", "item_id", "entity_id"} {
		if c.Arguments[name] != nil {
			return name
		}
	}
	return ""
}

func (c Create) isSibling(record Record) bool {
	kind := c.Op.Write.Record
	switch id, name := Client(c.Op.Write, c.Arguments); {
	case id != "" && record.Get(kind.ClientID).Exists() && record.Get(kind.ClientID).String() != id:
		return false
	case id == "" && name != "" && names.Fold(record.Get(kind.ClientName).Str) != names.Fold(name):
		return false
	}
	for name, id := range c.parents() {
		if Differs(record.Get(name).String(), id) {
			return false
		}
	}
	return true
}

// narrowed returns the arguments of filtered reads that find the records like the create, or none if the list has no such filter.
// They are exact if they filter by client or parent; a filter by name may miss another spelling.
func (r *Reader) narrowed(c Create, whole map[string]any) (reads []map[string]any, exact bool) {
	tool, err := r.exec.Find(r.caller, c.list().Tool)
	if err != nil {
		return nil, false
	}
	by := func(field string, value any) bool {
		if call.IsBlank(value) || !slices.ContainsFunc(tool.Operation().Filters, func(filter catalog.Filter) bool { return filter.Field == field }) {
			return false
		}
		read := maps.Clone(whole)
		filter := map[string]any{field: map[string]any{"eq": value}}
		fixed, _ := whole[catalog.FilterArg].(map[string]any)
		maps.Copy(filter, fixed)
		read[catalog.FilterArg] = filter
		reads = append(reads, read)
		return true
	}
	id, _ := Client(c.Op.Write, c.Arguments)
	if parents := c.parents(); by("client.id", id) || by("client_id", id) || by("item_option_id", parents["item_option_id"]) || by("item_id", parents["item_id"]) {
		return reads, true
	}
	if by(c.list().Name, c.Name()) {
		by("code", c.Code())
	}
	return reads, false
}

// index holds a read's records by their folded name, and by their code.
type index struct {
	all            []Record
	byName, byCode map[string][]Record
}

// Alikes finds what resembles each create. It reads a whole list, or the parts of it that matter, whichever takes fewer requests.
func (r *Reader) Alikes(ctx context.Context, creates []Create) []Alike {
	groups := map[string][]int{} // by the list that holds them
	for i, c := range creates {
		key := c.list().Tool + c.list().At + string(jsonvalue.Encode(Ref{Arguments: c.Arguments}.fill(c.list().Arguments)))
		groups[key] = append(groups[key], i)
	}
	alikes, keys := make([]Alike, len(creates)), slices.Collect(maps.Keys(groups))
	Each(len(keys), func(i int) { r.alikesInList(ctx, creates, groups[keys[i]], alikes) })
	return alikes
}

func (r *Reader) alikesInList(ctx context.Context, creates []Create, places []int, alikes []Alike) {
	first := creates[places[0]]
	whole := Ref{Arguments: first.Arguments}.fill(first.list().Arguments)
	if first.Op.Write.Several {
		for _, i := range places {
			alikes[i] = r.alikeOfItems(ctx, creates[i], whole)
		}
		return
	}
	reads, distinct, allExact, allNarrowed := map[int][]map[string]any{}, map[string]bool{}, true, true
	for _, i := range places {
		var exact bool
		reads[i], exact = r.narrowed(creates[i], whole)
		allExact, allNarrowed = allExact && exact, allNarrowed && reads[i] != nil
		for _, read := range reads[i] {
			distinct[string(jsonvalue.Encode(read))] = true
		}
	}
	if !allExact || len(distinct) >= listFrom {
		maxPages := max(len(distinct), shortListPages)
		if !allNarrowed {
			maxPages = max(maxPages, maxListPages)
		}
		if found, err := r.index(ctx, first, maxPages, whole); !errors.Is(err, errLong) || !allNarrowed {
			for _, i := range places {
				alikes[i] = found.alike(creates[i], err)
			}
			return
		}
	}
	Each(len(places), func(n int) {
		i := places[n]
		found, err := r.index(ctx, creates[i], maxListPages, reads[i]...)
		alikes[i] = found.alike(creates[i], err)
	})
}

// alikeOfItems finds the records that have the name of one of a create's items: a quote's sections, or the lines of one section.
func (r *Reader) alikeOfItems(ctx context.Context, c Create, arguments map[string]any) (alike Alike) {
	source, sent := *c.list(), map[string]bool{}
	if section, given := c.Arguments["section_id"]; given { // several sections may each have a line such as "Labour"
		source.At = strings.Replace(source.At, "sections.#.", "sections.#(id=="+strconv.Quote(Identity(section))+")#.", 1)
	}
	for _, item := range Items(c.Arguments[catalog.ItemsArg]) {
		sent[names.Fold(Identity(item))] = true
	}
	alike.Err = r.scan(ctx, &source, arguments, 1, func(row gjson.Result) bool {
		if found := (Record{kind: c.Op.Write.Record, own: row}); sent[names.Fold(found.Name())] {
			alike.SameName = append(alike.SameName, found)
		}
		return true
	})
	return alike
}

func (r *Reader) index(ctx context.Context, c Create, maxPages int, reads ...map[string]any) (index, error) {
	kind, seen := c.Op.Write.Record, map[string]bool{}
	found := index{byName: map[string][]Record{}, byCode: map[string][]Record{}}
	for _, arguments := range reads {
		err := r.scan(ctx, c.list(), arguments, maxPages, func(row gjson.Result) bool {
			record := Record{kind: kind, Listed: kind.All != nil, own: row}
			if id := record.Label(); !seen[id] {
				name, code := names.Fold(record.Name()), foldCode(row.Get("code").String())
				seen[id], found.all = true, append(found.all, record)
				found.byName[name], found.byCode[code] = append(found.byName[name], record), append(found.byCode[code], record)
			}
			return true
		})
		if err != nil {
			return index{}, err
		}
	}
	return found, nil
}

func (x index) alike(c Create, err error) Alike {
	alike := Alike{Err: err}
	candidates := x.byName[names.Fold(c.Name())]
	if c.Name() == "" {
		candidates = x.all
	}
	for _, record := range candidates {
		if c.isSibling(record) && (c.Name() != "" || c.Fits(record)) {
			alike.SameName = append(alike.SameName, record)
		}
	}
	if code := foldCode(c.Code()); code != "" {
		alike.SameCode = slices.DeleteFunc(slices.Clone(x.byCode[code]), func(record Record) bool { return !c.isSibling(record) })
	}
	return alike
}
