package quoter

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
)

// condition is a filter that standalone Quoter may not know. It would ignore it, so each record must bear it out.
type condition struct {
	filter   string // as the caller named it
	field    string // of a standalone record
	operator string
	values   []string // any of which may match
}

func (c condition) check(record gjson.Result) error {
	const elsewhere = "Leave the filter out, and filter with scalepad_query."
	value := record.Get(c.field)
	switch {
	case !value.Exists():
		return fault.New(fault.Rejected, "The records lack the field of the filter %q, so there is no telling whether standalone Quoter applied it.", c.filter).
			Then("%s Or, if you chose fields, add that one.", elsewhere)
	case value.Type == gjson.Null || !slices.ContainsFunc(c.values, func(wanted string) bool { return c.holds(value.String(), wanted) }):
		return fault.New(fault.Rejected, "Standalone Quoter ignored the filter %q: it returned records that do not match.", c.filter).Then(elsewhere)
	}
	return nil
}

// holds allows for what is not known of Quoter's own comparison: letter case, and how it rounds a time.
func (c condition) holds(got, wanted string) bool {
	switch c.operator {
	case "eq":
		return sameText(got, wanted)
	case "cont":
		return strings.Contains(strings.ToLower(got), strings.ToLower(wanted))
	}
	moment, momentErr := time.Parse(time.RFC3339, got)
	bound, boundErr := time.Parse(time.RFC3339, wanted)
	if momentErr != nil || boundErr != nil {
		return false
	}
	if c.operator == "gt" {
		return moment.Unix() >= bound.Unix()
	}
	return moment.Unix() <= bound.Unix()
}

func sameText(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }
