package tables

import (
	"context"
	"fmt"
	"iter"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
)

// oneTime is the billing period of a line that does not recur.
const oneTime = "one_time"

// linePlace is where a line stands in its quote or initiative. It is the extra of the line's row.
type linePlace struct {
	parent *row
	group  string       // the id of a quote's section, or the name of a budget's list
	number int          // within that list
	holder gjson.Result // the section or the budget
}

func placeOf(line *row) linePlace { return line.extra.(linePlace) }

// inherited gives each line a column of its parent, under this name. It is not Main.
func inherited(parent *Table, column, name, meaning string) Column {
	from := *parent.Column(column)
	shown := from
	shown.Name, shown.Meaning, shown.Main = name, meaning, false
	shown.value = func(line *row) any { return from.value(placeOf(line).parent) }
	return shown
}

const oneTimeLines, recurringLines = "line_items", "recurring_line_items"

func budgetLinesTable() *Table {
	initiatives := initiativesTable()
	return &Table{
		Name: "budget_lines", Row: "line of an initiative's budget", Key: "budget_line_id", Label: "label", Derived: true, rows: budgetLineRows,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "Add totals up only within one billing_period. Archived initiatives are left out.",
		Columns: ofClients(
			computed("budget_line_id", ID, "The initiative with the line's place in it", func(r *row) any {
				at := placeOf(r)
				return fmt.Sprint(at.parent.text("id"), "/", at.group, "/", at.number)
			}),
			inherited(initiatives, "initiative_id", "initiative_id", "Its initiative's id").main(),
			inherited(initiatives, "name", "initiative", "That initiative's name").main(),
			inherited(initiatives, "status", "status", "Where that initiative stands"),
			inherited(initiatives, "is_live", "is_live", "That initiative is neither declined nor completed"),
			id("item_id", "item_id", "Lifecycle Manager's id of the line; an old line may have none").main(),
			text("label", "label", "What it is for").main(),
			computed("amount", Money, "What the client would pay for one unit, in each billing period", func(r *row) any {
				return r.divided("cost_subunits", budgetRatio(placeOf(r).parent))
			}).perPeriod().main(),
			label("cost_type", "cost_type", "What a unit is", "fixed", "per_asset", "per_unit", "per_user").main(),
			computed("quantity", Number, "How many units there are; 1 for a fixed amount. Hidden devices and people count", func(r *row) any {
				if count, isKnown := lineCount(placeOf(r).parent, r); isKnown {
					return count
				}
				return nil
			}).internal(),
			computed("total", Money, "The amount times the quantity", budgetLineTotal).perPeriod().main(),
			state("billing_period", "How often it is paid", budgetLinePeriod, oneTime, "monthly", "annual").nullIs(Untold).main(),
			inherited(initiatives, CurrencyColumn, CurrencyColumn, "ISO code of the row's amounts"),
			inherited(initiatives, PrivateColumn, PrivateColumn, "Its initiative is not shown to the client"),
		),
	}
}

func budgetLineTotal(line *row) any {
	initiative := placeOf(line).parent
	cost, hasCost := line.number("cost_subunits")
	if count, hasCount := lineCount(initiative, line); hasCost && hasCount {
		return cost * count / budgetRatio(initiative)
	}
	return nil
}

func budgetLinePeriod(line *row) any {
	switch frequency := line.word("frequency"); {
	case placeOf(line).group == oneTimeLines:
		return oneTime
	case frequency == "monthly":
		return "monthly"
	case frequency == "yearly":
		return "annual"
	default:
		return nil
	}
}

func budgetLineRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	initiatives, err := l.list(ctx, initiativeList(), nil)
	return func(yield func(*row) bool) {
		for initiative := range initiatives {
			for _, group := range []string{oneTimeLines, recurringLines} {
				if !yieldLines(initiative, group, initiative.record.Get("budget"), group, yield) {
					return
				}
			}
		}
	}, err
}

func yieldLines(parent *row, group string, holder gjson.Result, field string, yield func(*row) bool) bool {
	for i, line := range holder.Get(field).Array() {
		if line.IsObject() && !yield(&row{record: line, client: parent.client, extra: linePlace{parent, group, i + 1, holder}}) {
			return false
		}
	}
	return true
}
