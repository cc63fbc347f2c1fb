package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"scalepad-mcp/internal/scalepad/catalog"
)

// writeNotes is writes.yaml, which explains its keys.
type writeNotes struct {
	Records       map[string]recordNotes
	Options       []string
	NotDependents []string `yaml:"not_dependents"`
	Users         catalog.Source
	Aliases       map[string]*catalog.Source
	Lookups       []lookupNotes
	Amounts       map[string]amountNotes
	Families      []familyNotes
	Unset         map[string]string
	Links         map[string]string
	Tools         map[string]toolNotes
}

type toolNotes struct {
	Action                       catalog.Action
	Record, Target, Client       string
	Erases, Fills, Upserts       string
	UndoLoses                    string            `yaml:"undo_loses"`
	UndoLosesWith                string            `yaml:"undo_loses_with"`
	KnownBy                      map[string]string `yaml:"known_by"`
	Alone                        map[string]any
	Matches                      *catalog.Matches
	Series                       map[string]string
	Forms                        [][]string
	Implies                      map[string]map[string]any
	Keeps, Together, Brief       []string
	Members                      *catalog.Source
	Sole                         []catalog.SoleLink
	Overrides, Replaces, Several bool
}

func readWriteNotes(dir fs.FS) (notes writeNotes, err error) {
	text, err := fs.ReadFile(dir, "writes.yaml")
	if err != nil {
		return notes, err
	}
	if err := yaml.Load(text, &notes, yaml.WithKnownFields()); err != nil {
		return notes, fmt.Errorf("writes.yaml: %w", err)
	}
	return notes, nil
}

// deriver works out each write's catalog.Write from the routes and fields of all the tools.
type deriver struct {
	notes  writeNotes
	tools  []*tool
	byName map[string]*tool
	used   map[string]bool // the records of the notes that some write has
	faults []error
}

func describeWrites(tools []*tool, notes writeNotes) error {
	d := &deriver{notes: notes, tools: tools, byName: map[string]*tool{}, used: map[string]bool{}}
	for _, t := range tools {
		d.byName[t.Name] = t
	}
	writes := slices.DeleteFunc(slices.Clone(tools), func(t *tool) bool { return t.Effect == catalog.Read })
	for _, t := range writes {
		t.operation.Write = d.describe(t, notes.Tools[catalog.ShortName(t.Name)])
	}
	for _, t := range writes {
		d.relate(t, writes)
	}
	for _, t := range writes {
		if write := t.operation.Write; write.Action == catalog.Deletes && write.Reverse != "" {
			d.nameLostFields(write, writes)
		}
	}
	d.addLookups(writes)
	d.tieAmounts(writes)
	d.addFamilies()
	for name := range notes.Tools {
		d.tool(name)
	}
	for name := range notes.Records {
		if !d.used[name] {
			d.faults = append(d.faults, fmt.Errorf("writes.yaml: no write has the record %s", name))
		}
	}
	return errors.Join(d.faults...)
}

func (d *deriver) tool(name string) *tool {
	found := d.byName[catalog.NamePrefix+catalog.ShortName(name)]
	if found == nil {
		d.faults = append(d.faults, fmt.Errorf("writes.yaml names %s, which is no tool", name))
		return &tool{operation: &catalog.Operation{}}
	}
	return found
}

func (d *deriver) describe(t *tool, notes toolNotes) *catalog.Write {
	op := t.operation
	write := &catalog.Write{
		Target: notes.Target, Forms: notes.Forms, Implies: notes.Implies, Overrides: notes.Overrides, Erases: notes.Erases, Upserts: notes.Upserts,
		Series: notes.Series, Alone: notes.Alone, UndoLoses: notes.UndoLoses, UndoLosesWith: notes.UndoLosesWith, Fills: notes.Fills, KnownBy: notes.KnownBy,
		Client:       cmp.Or(notes.Client, first(slices.Collect(maps.Keys(op.Input.Properties)), "client_key", "client_id")),
		Several:      notes.Several,
		Brief:        notes.Brief,
		Confidential: t.Effect == catalog.Secret || strings.Contains(t.Path, "signed-url") || slices.Contains(op.Paths(), "share_url"),
		Credentials:  first(slices.Collect(maps.Keys(op.Input.Properties)), "credentials"),
	}
	for _, sole := range notes.Sole {
		sole.Source, sole.RemovedBy = *d.resolved(&sole.Source), d.tool(sole.RemovedBy).Name
		write.Sole = append(write.Sole, sole)
	}
	record, rest := d.recordOf(t, write, notes)
	if write.Action = cmp.Or(notes.Action, d.action(t, record != nil && len(rest) == 0)); write.Action == "none" {
		write.Action = ""
	}
	switch write.Action {
	case catalog.Creates:
		write.Target = ""
		if notes.Record == "" {
			record = d.kindAt(t, append(routePattern(t), "*"))
		}
		if !write.Several {
			write.NewID = newID(op, record)
		}
	case catalog.Links, catalog.Unlinks:
		d.describeLink(t, write, notes)
	}
	if record != nil {
		if write.Record = record.Record; write.Action != catalog.Creates && write.Action != catalog.Deletes {
			write.Record.Dependents, write.Record.Unseen = nil, nil
		}
	}
	if write.Action == catalog.Creates || write.Edits() {
		// Below a record, a further id in the route names something else, whose fields only share names with the record's.
		if write.Action == catalog.Updates && slices.Contains(rest, "*") || write.Upserts != "" {
			record = nil
		}
		d.describeFields(t, write, notes, record)
	}
	if write.Matches = notes.Matches; write.Matches != nil {
		write.Matches.Source = *d.resolved(&write.Matches.Source)
	}
	if t.Domain == catalog.LifecycleManager && namesUsers("", op.Input) {
		write.Users = d.resolved(&d.notes.Users)
	}
	if strings.Contains(op.Notes, "succeeds or fails alone") {
		write.Outcomes = op.Records
	}
	return write
}

// recordOf finds the nearest record that the write's route passes through, and returns the rest of the route.
func (d *deriver) recordOf(t *tool, write *catalog.Write, notes toolNotes) (*kind, []string) {
	if notes.Record != "" {
		return d.kindNamed(notes.Record, t.Domain), nil
	}
	route := routePattern(t)
	for end := len(route); end > 0; end-- {
		if d.linkAction(t) != "" && end == len(route) && len(pathArguments(t)) > 1 {
			continue // the last id is the member's
		}
		isOwnSetting := end == len(route) && (t.Method == http.MethodPut || t.Method == http.MethodPatch) && t.Effect == catalog.Update && d.linkAction(t) == ""
		if route[end-1] != "*" && !isOwnSetting {
			continue
		}
		if found := d.kindAt(t, route[:end]); found != nil {
			if ids := strings.Count(strings.Join(route[:end], ""), "*"); ids > 0 {
				write.Target = pathArguments(t)[ids-1]
			}
			return found, route[end:]
		}
	}
	return nil, route
}

func (d *deriver) action(t *tool, isTheRecord bool) catalog.Action {
	isEdit := t.Method == http.MethodPut || t.Method == http.MethodPatch
	switch link := d.linkAction(t); {
	case t.Effect == catalog.Create:
		return catalog.Creates
	case t.Effect == catalog.Delete && t.Method == http.MethodDelete && isTheRecord:
		return catalog.Deletes
	case t.Effect == catalog.Update && link != "":
		return link
	case isEdit && t.Effect != catalog.Delete && t.operation.Body != "":
		return catalog.Updates
	default:
		return ""
	}
}

func splitVerb(name string) (stem, verb string) {
	at := strings.LastIndexByte(name, '_') + 1
	return name[:at], name[at:]
}

func (d *deriver) linkAction(t *tool) catalog.Action {
	_, verb := splitVerb(t.Name)
	for link, unlink := range d.notes.Links {
		switch verb {
		case link:
			return catalog.Links
		case unlink:
			return catalog.Unlinks
		}
	}
	return ""
}

// describeLink gives a link its opposite only where the set can be read, as an undo must not remove what was there before.
func (d *deriver) describeLink(t *tool, write *catalog.Write, notes toolNotes) {
	own := d.valueArguments(t, write)
	if len(own) > 1 || write.Target == "" {
		return
	}
	write.Member = cmp.Or(strings.Join(own, ""), write.Target)
	route := routePattern(t)
	if last := route[len(route)-1]; last == "*" || last == "detach" {
		route = route[:len(route)-1]
	}
	if read := d.readAt(t.Domain, route); notes.Members != nil {
		write.Members = d.resolved(notes.Members)
	} else if read != nil && read.operation.Records != "" && len(own) == 1 && len(pathArguments(read)) == 1 &&
		(len(read.operation.Fields) == 0 || write.Member == "hardware_keys") {
		write.Members = source(read, t, true)
	}
	if alias := d.notes.Aliases[write.Member]; alias != nil && write.Members != nil {
		write.Alias = d.resolved(alias)
	}
	stem, verb := splitVerb(t.Name)
	for link, unlink := range d.notes.Links {
		if opposite := d.byName[stem+map[string]string{link: unlink, unlink: link}[verb]]; opposite != nil && write.Members != nil {
			write.Reverse = opposite.Name
		}
	}
}

// valueArguments returns the arguments that are neither the target nor an option.
func (d *deriver) valueArguments(t *tool, write *catalog.Write) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.operation.Input.Flat().Properties)), func(name string) bool {
		return name == write.Target || name == write.Upserts || slices.Contains(d.notes.Options, name)
	})
}

func newID(op *catalog.Operation, record *kind) string {
	paths := op.Paths()
	if op.Empty || op.Records != "" {
		return ""
	}
	if len(paths) == 1 {
		return paths[0]
	}
	if record != nil && record.All != nil {
		at := strings.TrimPrefix(wrapper(op)+".", ".")
		return cmp.Or(first(paths, "id", at+record.All.Key), "id")
	}
	return "id"
}

// relate fills in what depends on the other writes of the same record: the paths to watch, and a create's or delete's opposite.
func (d *deriver) relate(t *tool, writes []*tool) {
	write := t.operation.Write
	if write.Record == nil {
		return
	}
	for _, other := range writes {
		related := other.operation.Write
		if related.Record == nil || related.Record.Identity() != write.Record.Identity() {
			continue
		}
		for _, field := range related.Fields {
			write.Record.Watch = append(write.Record.Watch, field.From, field.Listed)
		}
		undoesCreate := write.Action == catalog.Creates && (write.NewID != "" || write.Several) && related.Action == catalog.Deletes && other.Method == http.MethodDelete
		undoesDelete := write.Action == catalog.Deletes && related.Action == catalog.Creates && related.NewID != "" && canRemake(other)
		if write.Reverse == "" && (undoesCreate || undoesDelete) {
			write.Reverse = other.Name
		}
	}
	slices.Sort(write.Record.Watch)
	// A path that starts with [ works a value out from others. Journals hold hashes of the watched values that were made without it.
	write.Record.Watch = slices.DeleteFunc(slices.Compact(write.Record.Watch), func(path string) bool { return path == "" || path[0] == '[' })
	if write.Action == catalog.Deletes && write.Record.One != nil && write.Record.All != nil {
		d.noteListGaps(write.Record)
	}
}

// canRemake reports whether a record holds all that its create requires. For most of ControlMap's records, the contract does not tell.
func canRemake(create *tool) bool {
	write := create.operation.Write
	if create.Domain == catalog.ControlMap && write.Record.Loses == "" {
		return false
	}
	return len(write.Fields) > 0 && !slices.ContainsFunc(write.Fields, func(field catalog.WriteField) bool { return field.Required && !field.Readable() })
}

// writeTraits says, for the tool reference, whether a write shows old values and can be undone.
func writeTraits(write *catalog.Write) string {
	if write == nil {
		return " | "
	}
	word := map[bool]string{true: "yes", false: "no"}
	return word[write.ShowsOldValues()] + " | " + word[write.Reversible()]
}
