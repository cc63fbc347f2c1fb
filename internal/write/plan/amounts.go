package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// This file keeps an update from giving an amount a meaning that nobody chose.

func isPercentageType(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "percentage")
}

// checkTypes refuses an amount without its type, or a type without its amount, where money could become a percentage or the reverse.
func (s Step) checkTypes(target *journal.Target) error {
	if s.Exact {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(s.Write.Types)) {
		typePath := s.Write.Types[path]
		amount, _ := call.Value(s.Arguments, path)
		old, _ := call.Value(target.Before, path)
		givenType, _ := call.Value(s.Arguments, typePath)
		heldType, _ := call.Value(target.Before, typePath)
		switch {
		case s.setsAmount(path):
			if isPercentageType(heldType) && record.IsBlank(givenType) && !record.IsBlank(amount) && !record.Same(old, amount) {
				return fault.Invalid("The %s of %s is %s, so %s %s would be a percentage, not money.", typePath, s.subject(target), show(heldType), path, show(amount)).
					Then("Give %s too, to say which is meant.", typePath)
			}
		case isPercentageType(givenType) && s.gives("percentage_"+path): // an item has a field of its own for a price that is a percentage
		case s.setsAmount(typePath) && isPercentageType(givenType) != isPercentageType(heldType) && isNonZero(old):
			becomes := "money"
			if isPercentageType(givenType) {
				becomes = "a percentage"
			}
			return fault.Invalid("The %s of %s changes, but its %s is blank or not given, so the old %s would become %s.", typePath, s.subject(target), path, show(old), becomes).
				Then("Give %s in the same step, or leave this record out.", path)
		}
	}
	return nil
}

// setsAmount reports whether the step sets or erases an amount or its type. Inside an object, a blank other than null keeps the old member.
func (s Step) setsAmount(path string) bool {
	value, given := call.Value(s.Arguments, path)
	return given && (value == nil || !record.IsBlank(value) || !strings.Contains(path, "."))
}

func isNonZero(value any) bool { return !record.IsBlank(value) && value != false && number(value) != 0 }

// alters reports whether the step gives a field another value than it has, or may.
func (s Step) alters(field catalog.WriteField, target *journal.Target) bool {
	before, known := target.Before[field.Path]
	return s.gives(field.Path) && (!known || !SameMeaning(field, before, s.After(field)))
}

// refuseHalfRows refuses a row that changes part of a tied group while a blank cell keeps another part.
// The blank may mean "none" or be a gap in the data, and either way the result is a pair of values that nobody chose.
func refuseHalfRows(_ context.Context, plan *Plan) error {
	if !plan.Write.ForEach {
		return nil
	}
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			for _, blank := range step.tied() {
				held, known := target.Before[blank.Path]
				hasNone := known && (!isNonZero(held) || SameMeaning(blank, held, nil))
				if hasNone || target.New || target.Missing || !slices.Contains(plan.ignored[step.Step], blank.Name()) || step.spellsOutBlank(blank) {
					continue
				}
				for _, path := range blank.Ties {
					if set, _ := step.Write.Field(path); step.alters(set, target) {
						return Place(plan.Write, step.At, fault.Invalid("%s is blank, so %s would keep its old one beside the new %s %s.", blank.Name(), step.subject(target), set.Name(), show(step.After(set))).
							Then("Give the row a value (COALESCE with the present one keeps it), or leave it out with WHERE."))
					}
				}
			}
		}
	}
	return nil
}

// spellsOutBlank reports whether a blank is in the step itself, and so is an unused argument rather than a row's cell.
func (s Step) spellsOutBlank(field catalog.WriteField) bool {
	return slices.ContainsFunc([]string{field.Path, field.Name()}, func(path string) bool {
		value, given := call.Value(s.Template, path)
		return given && call.IsBlank(value)
	})
}

// isUnit reports whether a tied field says in what, or for how long or how many, an amount is charged.
func isUnit(field catalog.WriteField) bool {
	return slices.Contains([]string{"billing_cycle", "recurring", "recurring_interval", "billing_cost_currency_code", "currency", "price_type", "budget_model", "recurrence"}, field.Name())
}

// noteKeptAmounts points out the amounts that stay as they are under a new period or currency.
// The call's own arguments do not show them, so such a plan is a doubtful one.
func noteKeptAmounts(_ context.Context, plan *Plan) error {
	type fieldOf struct {
		row          int
		record, path string
	}
	isSet := map[fieldOf]bool{}
	for _, step := range plan.steps {
		for _, field := range step.Given() {
			isSet[fieldOf{step.At.Row, step.Targets[0].ID, field.Path}] = true
		}
	}
	var found []string
	counted := map[string]bool{}
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			var units, kept []string
			for _, amount := range step.tied() {
				held := target.Before[amount.Path]
				isShare := isPercentageType(plan.records[step.Step].Get(step.Write.Types[amount.Path]).Str)
				if step.Exact || isShare || !isNonZero(held) || isSet[fieldOf{step.At.Row, target.ID, amount.Path}] {
					continue
				}
				for _, path := range amount.Ties {
					if unit, _ := step.Write.Field(path); isUnit(unit) && step.alters(unit, target) {
						units = append(units, unit.Name())
						kept = append(kept, label(amount.Name())+" "+style{currency: target.Currency, zone: plan.zone}.inner(amount.Name(), held))
					}
				}
			}
			for _, field := range step.Given() {
				moreKept, moreUnits := step.keptInItems(field, target)
				kept, units = append(kept, moreKept...), append(units, moreUnits...)
			}
			if kept != nil {
				remark := "keeps " + list(slices.Compact(kept)) + " under the new " + list(slices.Compact(slices.Sorted(slices.Values(units))))
				plan.doubt(step, remark)
				if key := step.countedAs(target); !counted[key] {
					found, counted[key] = append(found, step.subject(target)+" "+remark), true
				}
			}
		}
	}
	noteUnconverted(plan, found)
	return nil
}

// keptInItems words the amounts of a list's items that stay as they are under a new unit, and names those units.
func (s Step) keptInItems(field catalog.WriteField, target *journal.Target) (kept, units []string) {
	if field.ItemAmount == "" || s.Exact {
		return nil, nil
	}
	before, after := record.Items(target.Before[field.Path]), record.Items(s.After(field))
	for _, item := range after {
		next, _ := item.(map[string]any)
		for _, held := range before {
			old, _ := held.(map[string]any)
			amount := old[field.ItemAmount]
			isSameItem := record.Identity(held) == record.Identity(item) || s.innerID(held) != "" && s.innerID(held) == s.innerID(item)
			stays := func(other any) bool { return record.Equal(s.stated([]any{held}), s.stated([]any{other})) } // items may share a label
			if !isSameItem || !isNonZero(amount) || !record.Same(amount, next[field.ItemAmount]) || slices.ContainsFunc(after, stays) {
				continue
			}
			for _, unit := range field.ItemUnits {
				if !record.Same(old[unit], next[unit]) {
					units = append(units, unit)
					kept = append(kept, label(field.ItemAmount)+" "+style{currency: target.Currency}.inner(field.ItemAmount, amount)+" of "+show(record.Identity(item)))
				}
			}
		}
	}
	return kept, units
}

// doubt adds a remark to a step, which makes the plan wait for approval.
func (p *Plan) doubt(step Step, remark string) {
	if earlier := p.doubts[step.Step]; earlier != "" {
		remark = earlier + "; " + remark
	}
	p.doubts[step.Step] = remark
}

func noteUnconverted(plan *Plan, found []string) {
	if len(found) > 1 {
		found[0] += ", and the like holds for " + count(len(found)-1, "more record")
	}
	if found != nil {
		note(plan.Write, "Amounts are not converted: "+found[0]+".")
	}
}
