package call

import (
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
)

// takeOpenFilter reads the filter of a ControlMap search. Nobody has documented its fields, so it is
// passed on as it is, and checkFiltered looks at what comes back.
func (c *Call) takeOpenFilter(given map[string]any) error {
	used, err := usedFilters(given, 0)
	if err != nil || len(used) == 0 {
		return err
	}
	for _, field := range sortedKeys(used) {
		terms, err := parseTerms(used[field])
		if err != nil {
			return fault.From(err).In("filter %s", jsonvalue.Quote(field))
		}
		for _, term := range terms {
			condition := filter.Condition{Field: field, Operator: term.operator, Values: schema.Texts(term.values)}
			c.unverified, c.guessed = append(c.unverified, condition.Matcher(field)), append(c.guessed, condition)
		}
	}
	c.arguments[catalog.FilterArg] = used
	return nil
}

// checkFiltered fails where the records show that ScalePad ignored an open filter, or cannot show that it applied it.
func (c *Call) checkFiltered(body []byte) error {
	if len(c.unverified) == 0 {
		return nil
	}
	list, ok := page.Find(string(body), c.view.Records)
	if !ok {
		return fault.New(fault.Rejected, "The answer holds no records, so there is no telling whether ScalePad applied the filter.").Then("Ask for the records. %s", useQuery)
	}
	return filter.Verify("ScalePad", c.unverified, list.Records)
}
