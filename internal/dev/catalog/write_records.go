package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// recordNotes is what writes.yaml says of one kind of record.
type recordNotes struct {
	catalog.Record `yaml:",inline"`
	Key            string
	Fields, Listed map[string]string
	Within, Kept   []string
}

// kind is a kind of record, with all that is needed to find a field in it.
type kind struct {
	*catalog.Record
	notes    recordNotes
	paths    []string // in the record's own answer
	rowPaths []string // in its list's rows
	unsure   bool     // the contract knows its answers only in part
}

// routePattern is a route without its product, version and parameter names, so that one resource has one pattern in every version.
func routePattern(t *tool) []string {
	segments := strings.Split(t.Path, "/")[3:]
	for i, segment := range segments {
		if isParameter(segment) {
			segments[i] = "*"
		}
	}
	return segments
}

// pathArguments returns the tool's path arguments in the route's order.
func pathArguments(t *tool) []string {
	var arguments []string
	for segment := range strings.SplitSeq(t.Path, "/") {
		for _, param := range t.operation.Params {
			if param.Path && segment == "{"+param.Wire+"}" {
				arguments = append(arguments, param.Name)
			}
		}
	}
	return arguments
}

// at finds the tool of a product with this method and pattern, preferring one that is current.
func (d *deriver) at(domain catalog.Domain, method string, route []string) (found *tool) {
	for _, t := range d.tools {
		if t.Domain == domain && t.Method == method && slices.Equal(routePattern(t), route) && (found == nil || found.Deprecated && !t.Deprecated) {
			found = t
		}
	}
	return found
}

// readAt finds a read at the route that needs no argument but its path's.
func (d *deriver) readAt(domain catalog.Domain, route []string) *tool {
	read := d.at(domain, "GET", route)
	if read == nil || read.Effect != catalog.Read || read.operation.FileTypes != nil || len(read.operation.Input.Required) > len(pathArguments(read)) ||
		slices.ContainsFunc(read.operation.Filters, func(filter catalog.Filter) bool { return filter.Required }) {
		return nil
	}
	return read
}

// searchAt finds the search that stands in for a list at the route, as ControlMap's do.
func (d *deriver) searchAt(domain catalog.Domain, route []string) *tool {
	search := d.at(domain, "POST", append(slices.Clone(route), "search"))
	if search == nil || search.Effect != catalog.Read || len(search.operation.Input.Required) > len(pathArguments(search)) {
		return nil
	}
	return search
}

// source makes the read take the write's path arguments, in order. With hasID, the last of the read's is the record's id.
func source(read, write *tool, hasID bool) *catalog.Source {
	made := &catalog.Source{Tool: read.Name, Arguments: map[string]any{}}
	names, given := pathArguments(read), pathArguments(write)
	for i, name := range names {
		if hasID && i == len(names)-1 {
			made.Arguments[name] = "$id"
		} else {
			made.Arguments[name] = "$" + given[i]
		}
	}
	return made
}

// kindAt returns the kind of record that lives at the route, as the write would read it, or nil if nothing reads it.
func (d *deriver) kindAt(write *tool, route []string) *kind {
	var one, all *tool
	if one = d.readAt(write.Domain, route); one != nil && one.operation.Records != "" {
		one = nil
	}
	if last := len(route) - 1; route[last] == "*" {
		all = cmp.Or(d.readAt(write.Domain, route[:last]), d.searchAt(write.Domain, route[:last]))
		if all != nil && all.operation.Records == "" {
			all = nil
		}
	}
	reader := cmp.Or(one, all)
	if reader == nil {
		return nil
	}
	notes := d.notes.Records[catalog.ShortName(reader.Name)]
	d.used[catalog.ShortName(reader.Name)] = true
	if one != nil {
		derived := source(one, write, slices.Contains(route, "*"))
		derived.At = cmp.Or(notes.One, &catalog.Source{At: wrapper(one.operation)}).At
		notes.One = derived
	}
	if all != nil && notes.All == nil {
		notes.All = source(all, write, false)
	}
	notes.Noun = cmp.Or(notes.Noun, noun(route))
	if route[len(route)-1] == "*" {
		notes.Dependents = slices.Concat(notes.Dependents, d.dependents(write, route, notes.Noun))
		notes.Unseen = d.unseen(write, route)
	}
	return d.newKind(notes, write.Domain)
}

// dependents finds the lists directly below a record's route, and those that can be filtered by the record's id.
func (d *deriver) dependents(write *tool, route []string, recordNoun string) (found []catalog.Dependent) {
	id := strings.ReplaceAll(recordNoun, " ", "_") + "_id"
	for _, list := range d.tools {
		at := routePattern(list)
		if list.operation.Records == "" || list.Deprecated || d.readAt(write.Domain, at) != list || slices.Contains(d.notes.NotDependents, catalog.ShortName(list.Name)) {
			continue
		}
		what := strings.NewReplacer("-", " ", "tasks", "action items").Replace(at[len(at)-1])
		if slices.Equal(at[:len(at)-1], route) {
			found = append(found, catalog.Dependent{What: what, Source: *source(list, write, true)})
		}
		for _, filter := range list.operation.Filters {
			if len(at) == 1 && strings.TrimPrefix(strings.ReplaceAll(filter.Field, ".", "_"), "parent_") == id {
				arguments := map[string]any{catalog.FilterArg: map[string]any{filter.Field: "$id"}}
				found = append(found, catalog.Dependent{What: what, Source: catalog.Source{Tool: list.Name, Arguments: arguments}})
			}
		}
	}
	return found
}

// unseen finds what can be written below a ControlMap record and not read, such as its mappings.
func (d *deriver) unseen(write *tool, route []string) (found []string) {
	for _, what := range []string{"documents", "mappings", "sections"} {
		at := append(slices.Clone(route), what)
		if write.Domain == catalog.ControlMap && cmp.Or(d.at(write.Domain, "POST", at), d.at(write.Domain, "PUT", at)) != nil && d.at(write.Domain, "GET", at) == nil {
			found = append(found, what)
		}
	}
	return found
}

// noteListGaps says how far a delete can rely on the record's list.
func (d *deriver) noteListGaps(record *catalog.Record) {
	rowPaths := d.tool(record.All.Tool).operation.Paths()
	lacks := func(path string) bool { return !slices.Contains(rowPaths, strings.ReplaceAll(path, "#.", "")) }
	if slices.ContainsFunc(slices.AppendSeq(slices.Clone(record.InSeries), maps.Keys(record.RemadeIf)), lacks) {
		record.ListLacks = true
	} else if slices.ContainsFunc(record.Watch, lacks) {
		record.ListLacks, record.Edited = true, first(rowPaths, "record_updated_at", "updated_at")
	}
}

// kindNamed returns the kind that writes.yaml gives a write: one that it declares, or the one that a tool reads.
func (d *deriver) kindNamed(name string, domain catalog.Domain) *kind {
	if read := d.byName[catalog.NamePrefix+name]; read != nil {
		return d.kindAt(read, routePattern(read))
	}
	d.used[name] = true
	return d.newKind(d.notes.Records[name], domain)
}

func (d *deriver) newKind(notes recordNotes, domain catalog.Domain) *kind {
	record := notes.Record
	k := &kind{Record: &record, notes: notes, unsure: domain == catalog.ControlMap}
	if record.All != nil {
		record.All = d.resolved(record.All)
		k.rowPaths = d.tool(record.All.Tool).operation.Paths()
		own := strings.ReplaceAll(record.Noun, " ", "_") + "_id"
		record.All.Key = cmp.Or(notes.Key, first(k.rowPaths, "id", own), idEndingIn(k.rowPaths, record.Noun), "id")
	}
	if k.paths = k.rowPaths; record.One != nil {
		record.One = d.resolved(record.One)
		if paths := d.tool(record.One.Tool).operation.Paths(); len(paths) > 0 {
			k.paths = below(paths, record.One)
		}
	}
	if record.Rest != nil {
		record.Rest = d.resolved(record.Rest)
	}
	if record.Name == "" {
		record.Name = first(k.paths, "name", "title", "label", "display_name", "file_name")
	}
	if record.Name == "" && k.unsure {
		record.Name = "name"
	}
	record.ClientID, record.ClientName = first(k.paths, "client.id", "client_id"), first(k.paths, "client.label", "client.name", "client_name")
	record.Parts, record.Watch = slices.Clone(record.Parts), slices.Clone(record.Watch)
	record.Dependents = slices.Clone(record.Dependents)
	for i, dependent := range record.Dependents {
		if dependent.Tool == "" { // it stands in the record's own answer
			dependent.Tool, dependent.Arguments = record.One.Tool, record.One.Arguments
		}
		record.Dependents[i].Source = *d.resolved(&dependent.Source)
	}
	for i, part := range record.Parts {
		record.Parts[i] = d.tool(part).Name
	}
	if record.All != nil {
		record.All.Name = k.listed(record.Name)
	}
	return k
}

// resolved copies a source, with its tool's whole name.
func (d *deriver) resolved(from *catalog.Source) *catalog.Source {
	copied := *from
	copied.Tool = d.tool(from.Tool).Name
	return &copied
}

// below returns the paths as the record has them: those under the source's At and, for a lone record, those beside it.
func below(paths []string, source *catalog.Source) []string {
	at, _, _ := strings.Cut(strings.ReplaceAll(source.At, "#.", ""), "|")
	var found []string
	for _, path := range paths {
		if inner, under := strings.CutPrefix(path, at+"."); under || source.Key == "" && path != at {
			found = append(found, inner)
		}
	}
	return found
}

// wrapper returns the object in which an answer wraps its record, if it does.
func wrapper(op *catalog.Operation) string {
	counts := map[string]int{}
	for _, field := range op.Fields {
		top, _, nested := strings.Cut(field.Path, ".")
		if top == "id" || top == "name" || top == "title" {
			return ""
		}
		if nested && !strings.HasSuffix(top, "[]") {
			counts[top]++
		}
	}
	for _, top := range slices.Sorted(maps.Keys(counts)) {
		if 3*counts[top] > 2*len(op.Fields) {
			return top
		}
	}
	return ""
}

// noun names a record by the last word of its route.
func noun(route []string) string {
	words := slices.DeleteFunc(slices.Clone(route), func(segment string) bool { return segment == "*" })
	word := strings.ReplaceAll(words[len(words)-1], "-", " ")
	if word == "tasks" {
		return "action item"
	}
	if stem, plural := strings.CutSuffix(word, "ies"); plural {
		return stem + "y"
	}
	if stem, plural := strings.CutSuffix(word, "uses"); plural {
		return stem + "us"
	}
	return strings.TrimSuffix(word, "s")
}

func first(paths []string, wanted ...string) string {
	for _, path := range wanted {
		if slices.Contains(paths, path) {
			return path
		}
	}
	return ""
}

// idEndingIn finds an id whose name ends in the noun, such as hardware_custom_field_id for a custom field.
func idEndingIn(paths []string, noun string) string {
	for _, path := range paths {
		if !strings.Contains(path, ".") && strings.HasSuffix(path, strings.ReplaceAll(noun, " ", "_")+"_id") {
			return path
		}
	}
	return ""
}

// find returns the paths of a field's value in the record and in its list's rows.
func (k *kind) find(name string, value *schema.Schema) (from, listed string) {
	from, stated := k.notes.Fields[name]
	if !stated {
		candidates := []string{name}
		for _, inner := range k.notes.Within {
			candidates = append(candidates, inner+"."+name)
		}
		if from = first(k.paths, candidates...); from == "" && k.unsure {
			from = name
		} else if !k.unsure && from != "" && !k.holdsAll(from, value) {
			from = "-"
		}
	}
	if from == "-" {
		return "", ""
	}
	if listed = k.listed(cmp.Or(from, name)); k.One == nil {
		return "", cmp.Or(listed, from)
	}
	return from, listed
}

// holdsAll reports whether the record has every inner field of a value. Sending back only some would erase the others.
func (k *kind) holdsAll(path string, value *schema.Schema) bool {
	if value.Items != nil {
		return k.holdsAll(path, value.Items)
	}
	if value.IsKey() {
		return true
	}
	for name, inner := range value.Flat().Properties {
		if !slices.Contains(k.paths, path+"."+name) || !k.holdsAll(path+"."+name, inner) {
			return false
		}
	}
	return true
}

func (k *kind) listed(path string) string {
	if other, stated := k.notes.Listed[path]; stated {
		return other
	}
	if slices.Contains(k.rowPaths, strings.ReplaceAll(path, "#.", "")) {
		return path
	}
	return ""
}

// namesUsers reports whether an argument, or one inside it, names one of the account's users.
func namesUsers(name string, value *schema.Schema) bool {
	inner := cmp.Or(value.Items, value).Flat().Properties
	for innerName, innerValue := range inner {
		if namesUsers(innerName, innerValue) {
			return true
		}
	}
	return strings.Contains(name, "user_id") || len(inner) == 2 && inner["id"] != nil && inner["email"] != nil
}
