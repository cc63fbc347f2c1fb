package plan

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// An undo puts back a parent's qualifier only if it can see that nobody has set an amount below it since,
// and a child's amount only under the qualifiers that it had. What one write did to both is undone together or not at all.

// heldFamilies returns why the undo must leave a family's qualifiers and amounts, by Step.family. It takes reversals that were built with no family held.
func (p *Planner) heldFamilies(ctx context.Context, reversals []*reversal) map[string]string {
	members := map[string][]*done{}
	var families []string
	for _, r := range reversals {
		for _, d := range r.done {
			if family := d.family(); family != "" && !r.goesWithParent(d) {
				if members[family] = append(members[family], d); len(members[family]) == 1 {
					families = append(families, family)
				}
			}
		}
	}
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	reasons := make([]string, len(families))
	record.Each(len(families), func(i int) { reasons[i] = p.whyHeld(ctx, members[families[i]]) })
	held := map[string]string{}
	for i, why := range reasons {
		if why != "" {
			held[families[i]] = why
		}
	}
	return held
}

func (p *Planner) whyHeld(ctx context.Context, members []*done) string {
	var steps []Step
	var hasParent, hasChild, isLeft bool
	for _, d := range members {
		steps = append(steps, d.Step)
		hasParent, hasChild, isLeft = hasParent || d.Above == nil, hasChild || d.Above != nil, isLeft || d.isLeft
	}
	own := amountsSetBy(steps)
	for _, d := range members {
		if d.Above == nil {
			family := d.Write.Governs
			now := p.reader.Amounts(ctx, family, d.target.ID)
			if now == nil || d.Below == nil && hasOthers(now, nil, own) {
				return "the amounts of the " + family.Noun + "'s " + family.Children + ", which cannot be checked for later changes"
			}
			if hasOthers(now, d.Below, own) {
				return "the amounts of the " + family.Noun + "'s " + family.Children + ", which someone has since changed"
			}
			continue
		}
		if d.Write.Action == catalog.Creates { // deleting it is right under any qualifier
			continue
		}
		now, err := d.readAbove(ctx, p.reader)
		if err != nil && d.Write.Action == catalog.Deletes { // the same undo may make its parent again
			continue
		}
		if err != nil {
			return "its " + d.Write.Under.Noun + ", which cannot be read"
		}
		if name := d.changedAbove(now, func() []Step { return steps }); name != "" {
			return "the " + d.Write.Under.Noun + "'s " + name + ", which someone has since changed"
		}
	}
	if hasParent && hasChild && isLeft {
		return "another change of this write that is left"
	}
	return ""
}

// heldWith names what keeps a field from being restored because of its family or its currency, or is empty.
func (r *reversal) heldWith(d *done, field catalog.WriteField) string {
	switch {
	case d.currencyChanged(field, d.target, d.current):
		return "its currency, which someone has since changed"
	case len(d.childAmounts(field)) > 0:
		return r.held[d.family()]
	case d.Write.Governs != nil && slices.ContainsFunc(d.Write.Governs.Qualifiers, func(name string) bool {
		qualifier, _ := d.Write.Field(name)
		return qualifier.Path == field.Path || slices.Contains(qualifier.Ties, field.Path) // another step may have set the parent's own amount
	}):
		return r.held[d.Write.Governs.Noun+" "+d.target.ID]
	default:
		return ""
	}
}
