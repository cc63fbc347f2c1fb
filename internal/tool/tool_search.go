package tool

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/search"
	"scalepad-mcp/internal/value/jsonvalue"
)

func searchTool() declaration {
	return declaration{
		name:        "scalepad_search",
		description: "Finds ready SQL, and any of ScalePad's operations with its arguments. Run them with scalepad_query, scalepad_read or scalepad_write.",
		input: `{
			"type": "object",
			"properties": {
				"query": {"type": "string", "description": "The action and the kind of record", "minLength": 1},
				"limit": {"type": "integer", "minimum": 1, "maximum": 25}
			},
			"required": ["query"]
		}`,
		annotations: `{"readOnlyHint": true, "openWorldHint": false}`,
		dryRuns:     true,
		run:         (*Registry).search,
	}
}

const (
	defaultHits = 5
	fewerHits   = 4 // beside ready SQL, or where nothing fits
	// outlinedHits is how many of the first matches come with an outline, which saves a describe.
	outlinedHits = 3
)

// summary is a tool in a few words.
type summary struct {
	Name       string   `json:"name"`
	Method     string   `json:"method"`
	Path       string   `json:"path"`
	Effect     string   `json:"effect"`
	Summary    string   `json:"summary"`
	Required   []string `json:"required,omitempty"`
	Deprecated bool     `json:"deprecated,omitempty"`
	outline
}

func summarise(tool *catalog.Tool) summary {
	s := summary{Name: tool.Name, Method: tool.Method, Path: tool.Path, Effect: tool.Effect.String(), Summary: tool.Summary, Deprecated: tool.Deprecated}
	for _, name := range gjson.Get(tool.Listing, "inputSchema.required").ForEach {
		s.Required = append(s.Required, name.Str)
	}
	return s
}

// findings is a search's answer, in the order in which it should be tried.
type findings struct {
	Queries []readyQuery `json:"queries,omitempty"`
	Tables  []tableFound `json:"tables,omitempty"`
	Tools   []summary    `json:"tools"`
	Note    string       `json:"note,omitempty"`
}

type readyQuery struct {
	Question string `json:"question"`
	SQL      string `json:"sql"`
	Note     string `json:"note,omitempty"`
}

type tableFound struct {
	Name    string   `json:"name"`
	Row     string   `json:"row_per"`
	Columns []string `json:"matching_columns,omitempty"`
}

// Answers returns the recipes and tables that best fit the words.
func (t *Registry) Answers(words string, domains catalog.Domains) search.Answers {
	return t.index.Answer(words, domains)
}

func (t *Registry) search(ctx context.Context, request Request, args arguments) (call.Result, error) {
	words, domains := args.text("query"), request.Caller.Domains()
	answer, fitting := findings{Tools: []summary{}}, t.Answers(words, domains)
	for _, recipe := range fitting.Recipes {
		answer.Queries = append(answer.Queries, readyQuery{recipe.Title, recipe.SQL(), recipe.Note})
	}
	for _, table := range fitting.Tables {
		answer.Tables = append(answer.Tables, tableFound{table.Name, table.Row, table.Mentioned})
	}
	limit, _ := strconv.Atoi(args.text("limit"))
	if len(answer.Queries) > 0 || fitting.NotHeld != "" {
		limit = cmp.Or(limit, fewerHits)
	}
	for rank, tool := range t.Search(words, domains, cmp.Or(limit, defaultHits)) {
		hit := summarise(tool)
		if rank < outlinedHits && (len(answer.Queries) == 0 || tool.Effect != catalog.Read) { // ready SQL replaces a read
			hit.outline = outlineOf(tool)
		}
		answer.Tools = append(answer.Tools, hit)
	}

	hits := len(answer.Queries) + len(answer.Tables) + len(answer.Tools)
	switch {
	case fitting.NotHeld != "":
		hits, answer.Note = 0, "Nothing fits: ScalePad holds no "+fitting.NotHeld+". Any tools listed only come near."
	case hits == 0:
		answer.Note = "Nothing fits. Try other words, or scalepad_navigate."
	case len(answer.Tables) > 0:
		answer.Note = "Try scalepad_query first. For one client, add client = 'its name' to the WHERE."
	}
	t.tel.Searched(ctx, hits)
	return call.Result{Text: answer.within(t.cfg.MaxResultBytes)}, nil
}

// within drops the weakest matches until the answer fits.
func (f findings) within(limit int) []byte {
	for {
		switch text := jsonvalue.Encode(f); {
		case len(text) > limit && len(f.Tools) > 0:
			f.Tools = f.Tools[:len(f.Tools)-1]
		case len(text) > limit && len(f.Queries) > 0:
			f.Queries = f.Queries[:len(f.Queries)-1]
		default:
			return text
		}
		f.Note = "Weaker matches were left out to fit the result limit."
	}
}
