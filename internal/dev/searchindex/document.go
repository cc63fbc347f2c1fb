package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// What a route's score is multiplied by, whatever the question.
const (
	deprecatedPrior = 0.5
	oneRecordPrior  = 0.85 // it needs an id, so its list is usually wanted first
	commonPrior     = 1.25 // it is in topics.txt
	centralPrior    = 1.1  // it has a star in topics.txt
)

// document is what the index knows of one route.
type document struct {
	tool     *catalog.Tool
	prior    float64
	subjects []string
	fields   [fieldCount][]string
}

// filler is the parts of a path that say nothing of what the route is about:
// the product (but for Backup Radar's first word) and version, parameters, the
// client that it is under, and folders.
var filler = regexp.MustCompile(`^/(core|app|cs|saas-manager|lifecycle-manager|controlmap|quoter)|-radar/v\d/clients|/v\d|/clients/\{[^}]*\}/|\{[^}]*\}|/(assets|service|product-cloud)/|/(search|common|general-link|bulk-delete)\b`)

// describe returns a document for each route, under the first of its names.
func describe(cat *catalog.Catalog, v *vocabulary) ([]*document, error) {
	var documents []*document
	seen := map[string]bool{}
	for _, tool := range cat.Tools() {
		if !seen[tool.Route()] {
			seen[tool.Route()] = true
			documents = append(documents, newDocument(tool, v))
		}
	}
	for name := range v.topics {
		if !slices.ContainsFunc(documents, func(d *document) bool { return d.tool.Name == name }) {
			return nil, fmt.Errorf("topics.txt names %s, which is no tool, or not the first of its route's names", name)
		}
	}
	return documents, nil
}

func newDocument(tool *catalog.Tool, v *vocabulary) *document {
	operation := tool.Operation()
	_, common := v.topics[tool.Name]
	path := strings.Replace(tool.Path, "/tasks", "/action-items", 1) // the tools' and the vocabulary's word for them
	d := &document{tool: tool, prior: 1, subjects: distinct(v.terms(filler.ReplaceAllString(path, "/")))}
	if common {
		d.prior *= commonPrior
	}
	if v.central[tool.Name] {
		d.prior *= centralPrior
	}
	if tool.Effect == catalog.Read && strings.HasSuffix(tool.Path, "}") {
		d.prior *= oneRecordPrior
	}
	if tool.Deprecated {
		d.prior *= deprecatedPrior
	}
	d.fields = [fieldCount][]string{
		subjectField: d.subjects,
		summaryField: v.terms(tool.Summary),
		topicField:   v.topicTerms(tool.Name),
		labelField:   distinct(v.terms(strings.TrimPrefix(tool.Name, tool.Domain.Prefix()) + " " + operation.Tag + " " + tool.Domain.Title())),
		detailField:  distinct(v.terms(strings.Join(details(tool), " "))),
	}
	return d
}

// details returns the names and values of what a read gives back, or of what a change takes.
func details(tool *catalog.Tool) []string {
	operation := tool.Operation()
	if tool.Effect != catalog.Read {
		return namesIn(operation.Input)
	}
	var names []string
	for _, filter := range operation.Filters {
		names = append(append(names, filter.Field), namesIn(filter.Value)...)
	}
	for _, field := range operation.Fields {
		names = append(append(names, field.Path), field.Enum...)
	}
	return names
}

func namesIn(s *schema.Schema) []string {
	if s == nil {
		return nil
	}
	names := slices.Concat(s.Enum, namesIn(s.Items))
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		names = append(append(names, name), namesIn(s.Properties[name])...)
	}
	return names
}

func distinct(terms []string) []string { return slices.Compact(slices.Sorted(slices.Values(terms))) }
