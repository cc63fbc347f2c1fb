package call

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Most of ScalePad's filters take one condition. A source may have several bounds on such a field:
// one is sent, and the others are applied to the records as they arrive.

// checkConditions refuses several conditions on a field that takes one, unless they are bounds that a source can apply itself.
func (c *Call) checkConditions(field catalog.Filter) error {
	conditions := c.conditionsOn(field.Field)
	if len(conditions) < 2 || field.Repeats {
		return nil
	}
	notBound := func(c filter.Condition) bool { return !c.Operator.IsLowerBound() && !c.Operator.IsUpperBound() }
	if c.isSource && !slices.ContainsFunc(conditions, notBound) && slices.Contains(c.tool.Operation().Paths(), field.Field) {
		return nil
	}
	refusal := fault.Invalid("ScalePad takes only one condition on %s, so it cannot be given a range.", field.Field)
	if c.isSource {
		return refusal.Then("Give the source one condition, and put the others in the SQL.")
	}
	return refusal.Then("Send one bound, or use scalepad_query, which takes both.")
}

func (c *Call) conditionsOn(field string) []filter.Condition {
	return slices.DeleteFunc(slices.Clone(c.filters), func(c filter.Condition) bool { return c.Field != field })
}

// splitConditions returns the conditions that ScalePad is sent, and the bounds that are applied here.
func (c *Call) splitConditions() (sent, local []filter.Condition) {
	if len(c.filters) == 0 {
		return nil, nil
	}
	sortField, descending := c.firstSortKey()
	for _, field := range c.tool.Operation().Filters {
		conditions := c.conditionsOn(field.Field)
		if len(conditions) < 2 || field.Repeats {
			sent = append(sent, conditions...)
			continue
		}
		// The bound at the start of the order is sent, so that the list can end at the other.
		upperFirst := descending && sortField == field.Field
		slices.SortStableFunc(conditions, func(a, b filter.Condition) int {
			switch aUpper, bUpper := a.Operator.IsUpperBound(), b.Operator.IsUpperBound(); {
			case aUpper != bUpper && aUpper == upperFirst:
				return -1
			case aUpper != bUpper:
				return 1
			case aUpper: // of two on one side, the tighter
				return filter.Compare(a.Values[0], b.Values[0])
			default:
				return filter.Compare(b.Values[0], a.Values[0])
			}
		})
		sent, local = append(sent, conditions[0]), append(local, conditions[1:]...)
	}
	return sent, local
}

func (c *Call) firstSortKey() (field string, descending bool) {
	keys, _ := c.arguments[catalog.SortArg].(string)
	first, _, _ := strings.Cut(keys, ",")
	direction, field := sortKey(first)
	return field, direction == "-"
}

// sortByLocalBound orders a source that has no order of its own by a field whose bound is applied here.
func (c *Call) sortByLocalBound() {
	_, local := c.splitConditions()
	for _, bound := range local {
		if c.arguments[catalog.SortArg] == nil && slices.Contains(c.tool.Operation().Sort, bound.Field) {
			c.arguments[catalog.SortArg] = bound.Field
		}
	}
}

// applyLocalBounds drops the page's records that are out of range, and ends the list once its order has passed a bound.
func (c *Call) applyLocalBounds(page Page) (Page, error) {
	_, local := c.splitConditions()
	sortField, descending := c.firstSortKey()
	for _, bound := range local {
		matcher := bound.Matcher(bound.Field)
		values, kept := make([]gjson.Result, len(page.Records)), make([]string, 0, len(page.Records))
		for i, record := range page.Records {
			if values[i] = matcher.Value(record); !values[i].Exists() {
				return Page{}, fault.New(fault.Rejected, "The records have no field %s, so its second bound cannot be applied.", jsonvalue.Quote(bound.Field)).
					Then("Give the source one bound. Or, if you chose fields, add that one.")
			}
			if matcher.Matches(values[i]) {
				kept = append(kept, record)
			}
		}
		atFarEnd := bound.Field == sortField && bound.Operator.IsUpperBound() != descending
		if atFarEnd && len(kept) < len(values) && inOrder(values, descending) {
			page.Next = ""
		}
		page.Skipped += len(page.Records) - len(kept)
		page.Records, page.Total, page.TotalWithSkipped = kept, -1, max(page.Total, page.TotalWithSkipped)
	}
	return page, nil
}

// inOrder confirms that ScalePad sorted the page as asked, before the rest of the list is left unread.
func inOrder(values []gjson.Result, descending bool) bool {
	if slices.ContainsFunc(values, func(value gjson.Result) bool { return value.Type == gjson.Null }) {
		return false
	}
	return slices.IsSortedFunc(values, func(a, b gjson.Result) int {
		if descending {
			a, b = b, a
		}
		return filter.Compare(a.String(), b.String())
	})
}
