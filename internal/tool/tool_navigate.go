package tool

import (
	"context"
	"maps"
	"slices"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

func navigateTool() declaration {
	return declaration{
		name:        "scalepad_navigate",
		description: "Names a product's tools by topic. No tool needs it.",
		input: `{
			"type": "object",
			"properties": {
				"domain": {"type": "string", "enum": ["core", "lifecycle-manager", "controlmap", "backup-radar", "quoter"]},
				"cursor": {"type": "string"}
			},
			"required": ["domain"]
		}`,
		annotations: `{"readOnlyHint": true, "openWorldHint": false}`,
		dryRuns:     true,
		run:         (*Registry).navigate,
	}
}

func (t *Registry) navigate(_ context.Context, request Request, args arguments) (call.Result, error) {
	domain, err := catalog.ParseDomain(args.text("domain"))
	if err == nil {
		err = call.CheckDomain(request.Caller, domain)
	}
	if err != nil {
		return call.Result{}, err
	}
	byTopic := map[string][]string{}
	for _, tool := range t.catalog.Tools() {
		if tool.Domain == domain {
			byTopic[tool.Operation().Tag] = append(byTopic[tool.Operation().Tag], tool.Name)
		}
	}
	type topic struct {
		Topic string   `json:"topic"`
		Tools []string `json:"tools"`
	}
	answer := struct {
		Domain      string  `json:"domain"`
		Description string  `json:"description"`
		Usage       string  `json:"usage"`
		Topics      []topic `json:"topics"`
	}{Domain: domain.String(), Description: domain.Title() + ": " + productOf(domain).holds + ".", Usage: "Run a tool that is not in your list with scalepad_read or scalepad_write."}
	for _, name := range slices.Sorted(maps.Keys(byTopic)) {
		answer.Topics = append(answer.Topics, topic{name, byTopic[name]})
	}
	return t.fit(jsonvalue.Encode(answer), "topics", args)
}
