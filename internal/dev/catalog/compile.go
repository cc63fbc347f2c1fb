package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// route is one operation of the contract.
type route struct {
	*openapi3.Operation
	domain       catalog.Domain
	method, path string
	siblings     []string // every path of the product
}

func (r route) String() string { return r.method + " " + r.path }

// tool is a catalogue entry that is being compiled.
type tool struct {
	catalog.Tool
	operation *catalog.Operation
}

// compile returns every tool, sorted by name, and every fault that it found.
func compile(documents map[catalog.Domain]*openapi3.T, overlay *overlay) ([]*tool, error) {
	tools := map[string]*tool{}
	var faults []error
	for _, route := range routes(documents) {
		made, err := route.tools(overlay)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", route, err))
		}
		for _, tool := range made {
			if other := tools[tool.Name]; other != nil {
				faults = append(faults, fmt.Errorf("%s: %s also names %s %s; add a name to overlay.yaml", route, tool.Name, other.Method, other.Path))
			}
			tools[tool.Name] = tool
		}
	}
	for _, name := range overlay.mentioned() {
		if tools[name] == nil {
			faults = append(faults, fmt.Errorf("the overlay names %s, which matches no operation", name))
		}
	}
	sorted := slices.SortedFunc(maps.Values(tools), func(a, b *tool) int { return strings.Compare(a.Name, b.Name) })
	nameSuccessors(sorted)
	faults = append(faults, describeWrites(sorted, overlay.writes), noteOmissions(tools, overlay.LeavesOut))
	for _, tool := range sorted {
		reword(tool.operation)
		var err error
		tool.Listing, err = tool.listing(overlay)
		faults = append(faults, err)
	}
	return sorted, errors.Join(faults...)
}

func routes(documents map[catalog.Domain]*openapi3.T) []route {
	var all []route
	for domain, document := range documents {
		paths := slices.Sorted(maps.Keys(document.Paths.Map()))
		for _, path := range paths {
			for method, operation := range document.Paths.Value(path).Operations() {
				all = append(all, route{operation, domain, method, path, paths})
			}
		}
	}
	slices.SortFunc(all, func(a, b route) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// tools makes a tool for each of the route's names in kept.tsv. A route with none gets a derived name, unless it is deprecated.
func (r route) tools(overlay *overlay) ([]*tool, error) {
	stated, _ := r.Extensions["x-effect"].(string)
	effect, err := catalog.ParseEffect(stated)
	if err != nil {
		return nil, err
	}
	names, surface := overlay.kept[r.String()], catalog.Flat
	if len(names) == 0 && !r.Deprecated {
		name, err := r.name(effect, overlay)
		if err != nil {
			return nil, err
		}
		names, surface = []string{name}, catalog.Full
	}
	var tools []*tool
	for _, name := range names {
		made := &tool{Tool: catalog.Tool{
			Name: name, Domain: r.domain, Effect: effect, Surface: surface,
			Deprecated: r.Deprecated, Method: r.method, Path: r.path, Summary: r.Summary,
		}}
		if made.operation, err = r.operation(effect, overlay); err != nil {
			return nil, err
		}
		made.adjust(overlay.Tools[name])
		tools = append(tools, made)
	}
	return tools, nil
}

func (r route) operation(effect catalog.Effect, overlay *overlay) (*catalog.Operation, error) {
	operation := &catalog.Operation{ID: r.OperationID, Notes: overlay.notes(r.Description)}
	if len(r.Tags) > 0 {
		operation.Tag = r.Tags[0]
	}
	r.describeAnswer(operation)
	if err := r.describeRecord(operation); err != nil {
		return nil, err
	}
	return operation, r.describeRequest(operation, effect, converter{synonyms: overlay.Synonyms, ranges: overlay.Ranges})
}

func (t *tool) adjust(with adjustment) {
	t.Summary = cmp.Or(with.Summary, t.Summary)
	if with.Token != "" {
		// No secret goes in or comes out, so these need only mcp:read.
		t.Effect = catalog.Read
		grant := &schema.Schema{Type: schema.String, Enum: []string{"client_credentials"}}
		t.operation = &catalog.Operation{
			ID: t.operation.ID, Tag: t.operation.Tag, Token: with.Token,
			Input: &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{"grant_type": grant}},
		}
	}
	t.operation.Notes = strings.TrimSpace(t.operation.Notes + " " + with.Note)
	for i, field := range t.operation.Fields {
		t.operation.Fields[i].Remark = strings.Trim(field.Remark+"; "+with.Remarks[field.Path], "; ")
	}
	for name := range with.Defaults {
		t.operation.Input.MakeOptional(name)
	}
	t.operation.Defaults, t.operation.Legacy = with.Defaults, with.Legacy
}

// mentioned returns every tool name that the overlay relies on.
func (o *overlay) mentioned() []string {
	names := slices.Concat(slices.Collect(maps.Keys(o.Tools)), slices.Collect(maps.Values(o.Names)))
	for _, kept := range o.kept {
		names = append(names, kept...)
	}
	for _, adjustment := range o.Tools {
		names = slices.AppendSeq(names, maps.Values(adjustment.Legacy.Rerouted))
	}
	slices.Sort(names)
	return names
}
