package tables_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/msp"
)

func (r *rig) entries(key, title string, register func(*msp.Compliance) []*msp.Entry) func() []record {
	return func() (rows []record) {
		for _, client := range r.inControlMap() {
			rows = append(rows, each(register(client.ControlMap), func(e *msp.Entry) record {
				return r.of(client, record{
					key: strconv.Itoa(e.ID), "code": e.Code, title: e.Title, "status": snake(e.Status), "owner": nameOf(e.Owner),
					"review_on": day(e.ReviewOn), "updated_at": stamp(e.UpdatedAt),
				})
			})...)
		}
		return rows
	}
}

func (r *rig) quoteLines() (rows []record) {
	for _, q := range r.currentQuotes() {
		for _, section := range q.Sections {
			rows = append(rows, each(section.Lines, func(line *msp.Line) record {
				total := line.Quantity * float64(line.PriceCents) / 100
				total -= line.Discount * pick(line.DiscountType == "percentage", total/100, 1.0).(float64)
				return r.of(q.Client, record{
					"quote_id": q.ID, "quote_number": q.Number, "stage": pick(q.Won(), "won", q.Stage), "is_open": q.Open(), "is_won": q.Won(),
					"quoted_at": stamp(q.CreatedAt), "currency": q.Currency, "section_id": section.ID, "line_item_id": line.ID, "name": line.Name,
					"code": text(line.Code), "quantity": line.Quantity, "unit_price": float64(line.PriceCents) / 100, "unit_cost": float64(line.CostCents) / 100,
					"line_cost": line.Quantity * float64(line.CostCents) / 100,
					"total":     total, "billing_period": cmp.Or(line.Interval, "one_time"), "is_included": true, "in_bundle": false, "is_internal": false,
				})
			})...)
		}
	}
	return rows
}

func (r *rig) budgetLines() (rows []record) {
	for _, i := range those(r.data.Initiatives, func(i *msp.Initiative) bool { return !i.Archived }) {
		for group, lines := range map[string][]msp.BudgetLine{"line_items": i.Budget, "recurring_line_items": i.Recurring} {
			for n, line := range lines {
				count := map[string]int{"Fixed": 1, "PerAsset": len(i.Assets), "PerUser": len(i.Client.Contacts), "PerUnit": line.Units}[line.CostType]
				rows = append(rows, r.of(i.Client, record{
					"budget_line_id": fmt.Sprintf("%s/%s/%d", i.ID, group, n+1), "initiative_id": i.ID, "initiative": i.Name, "status": snake(i.Status), "is_live": i.Live(),
					"item_id": line.ID, "label": line.Label, "amount": msp.Units(line.Cents, i.Client.Currency), "cost_type": snake(strings.Replace(line.CostType, "Per", "per ", 1)),
					"quantity": count, "total": msp.Units(line.Cents*count, i.Client.Currency), "currency": i.Client.Currency, "is_internal": i.Internal,
					"billing_period": map[string]string{"": "one_time", "Monthly": "monthly", "Yearly": "annual"}[line.Frequency],
				}))
			}
		}
	}
	return rows
}

func (r *rig) assessments() []record {
	return each(r.data.Assessments, func(a *msp.Assessment) record {
		return r.of(a.Client, record{
			"assessment_id": a.ID, "title": a.Title, "status": pick(a.Complete(), "completed", "in_progress"), "score": pick(a.Complete(), a.Score, nil),
			"evaluated_on": day(a.EvaluatedOn), "evaluator": r.staffName(a.Evaluator), "question_count": a.Questions, "answered_count": a.Answered,
			"is_internal": !a.Complete(), "updated_at": stamp(a.UpdatedAt),
		})
	})
}

func (r *rig) notes() []record {
	return each(those(r.data.Notes, func(n *msp.Note) bool { return !n.Archived }), func(n *msp.Note) record {
		return r.of(n.Client, record{
			"note_id": n.ID, "title": text(n.Title), "text": gjson.Get(n.Text, "content.0.content.0.text").Str, "author": n.Author.Name(),
			"is_pinned": false, "created_at": stamp(n.CreatedAt), "updated_at": stamp(n.UpdatedAt),
		})
	})
}

func (r *rig) daysFailing(job *msp.Backup) (days any) {
	run := 0
	if job.LastStatus == "Success" { // every day since then, up to the first of the history
		succeeded, _ := time.Parse(time.DateOnly, r.localDay(job.LastAt).(string))
		run = max(int(r.data.Today.AddDate(0, 0, -30).Sub(succeeded).Hours()/24), 0)
	}
	for ago := 29; ago >= 0; ago-- {
		switch job.Verdict(r.data.Today.AddDate(0, 0, -ago)) {
		case msp.Pending:
			continue
		case msp.InCompliance:
			run = 0
		default:
			run++
		}
		days = run
	}
	return days
}
