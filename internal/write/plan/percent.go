package plan

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Percentage is a value that ScalePad takes out of 100.
type Percentage struct {
	Step  Step
	Path  string // in the arguments, without the places of items
	Value float64
}

func (p Percentage) String() string { return strconv.FormatFloat(p.Value, 'f', -1, 64) }

// MayBeFraction reports whether the value is small enough to be a share of 1, such as 0.15 for 15%.
func (p Percentage) MayBeFraction() bool { return math.Abs(p.Value) < 1 }

// Percentages returns those that the plan would send, apart from zeros.
func (p *Plan) Percentages() (found []Percentage) {
	for _, step := range p.steps {
		found = p.appendPercentages(found, step, "", step.Arguments)
	}
	return found
}

func (p *Plan) appendPercentages(found []Percentage, step Step, prefix string, value any) []Percentage {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = p.appendPercentages(found, step, prefix, item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !p.isPercentage(step, prefix, name, value) {
				found = p.appendPercentages(found, step, prefix+name+".", value[name])
			} else if n := number(value[name]); n != 0 && !math.IsNaN(n) {
				found = append(found, Percentage{step, prefix + name, n})
			}
		}
	}
	return found
}

// isPercentage goes by a member's name, or by the type beside it, as cost_type is for cost_decimal. An update that gives no type keeps the record's.
func (p *Plan) isPercentage(step Step, prefix, name string, holder map[string]any) bool {
	stem, isDecimal := strings.CutSuffix(name, "_decimal")
	given, _ := holder[stem+"_type"].(string)
	return slices.Contains(strings.Split(name, "_"), "percentage") ||
		isDecimal && strings.EqualFold(cmp.Or(given, p.records[step.Step].Get(prefix+stem+"_type").Str), "percentage")
}

// noteFractions says how ScalePad reads a percentage below 1, as nothing else in the plan shows its unit.
func noteFractions(_ context.Context, plan *Plan) error {
	small := slices.DeleteFunc(plan.Percentages(), func(p Percentage) bool { return !p.MayBeFraction() })
	if len(small) > 0 && plan.Write.Undoes == "" {
		first := small[0]
		note(plan.Write, "Below 1%: "+count(len(small), "value")+". ScalePad takes percentages out of 100, so "+first.Path+" "+first.String()+" is "+first.String()+"%.")
	}
	return nil
}
