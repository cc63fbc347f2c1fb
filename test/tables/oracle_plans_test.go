package tables_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"scalepad-mcp/internal/sandbox/msp"
)

func (r *rig) initiatives() []record {
	return each(those(r.data.Initiatives, func(i *msp.Initiative) bool { return !i.Archived }), func(i *msp.Initiative) record {
		total := func(lines []msp.BudgetLine) (sum float64) {
			for _, line := range lines {
				count := map[string]int{"Fixed": 1, "PerAsset": len(i.Assets), "PerUser": len(i.Client.Contacts), "PerUnit": line.Units}[line.CostType]
				sum += msp.Units(line.Cents*count, i.Client.Currency)
			}
			return sum
		}
		return r.of(i.Client, record{
			"initiative_id": i.ID, "name": i.Name, "status": snake(i.Status), "is_live": i.Live(), "priority": snake(i.Priority), "owner": r.staffName(i.Owner),
			"fiscal_quarter": pick(i.Schedule.Year == 0, nil, fmt.Sprintf("%d-Q%d", i.Schedule.Year, i.Schedule.Quarter)),
			"quarter":        pick(i.Schedule.Year == 0, nil, fmt.Sprintf("%d-Q%d", i.Schedule.Year, i.Schedule.Quarter)),
			"starts_on":      day(i.Schedule.From), "ends_on": day(i.Schedule.To), "one_time_budget": total(i.Budget), "monthly_budget": total(i.Recurring),
			"currency": i.Client.Currency, "device_count": len(i.Assets), "is_internal": i.Internal, "created_at": stamp(i.CreatedAt), "updated_at": stamp(i.UpdatedAt),
			"has_quote": slices.ContainsFunc(r.data.Quotes, func(q *msp.Quote) bool { return q.Initiative == i }),
		})
	})
}

func (r *rig) goals() []record {
	return each(those(r.data.Goals, func(g *msp.Goal) bool { return !g.Archived }), func(g *msp.Goal) record {
		period := fmt.Sprint(g.Year, pick(g.Quarter == 0, "", fmt.Sprint("-Q", g.Quarter)))
		return r.of(g.Client, record{"goal_id": g.ID, "title": g.Title, "status": snake(g.Status), "period": period, "updated_at": stamp(g.UpdatedAt)})
	})
}

func (r *rig) meetings() []record {
	return each(r.data.Meetings, func(m *msp.Meeting) record {
		var attendees []string
		for _, user := range m.Users {
			attendees = append(attendees, user.Name())
		}
		for _, contact := range m.Contacts {
			attendees = append(attendees, contact.Name())
		}
		attendees = append(attendees, m.Guests...)
		return r.of(m.Client, record{
			"meeting_id": m.ID, "title": m.Title, "type": snake(m.Type), "starts_at": stamp(m.StartsAt), "ends_at": stamp(m.EndsAt), "is_done": m.Complete, "owner": r.staffName(m.Owner),
			"attendees": pick(len(attendees) > 0, strings.Join(attendees, ", "), nil),
		})
	})
}

func (r *rig) isOverdue(a *msp.ActionItem) bool {
	return a.CompletedAt.IsZero() && !a.DueAt.IsZero() && a.DueAt.Before(r.data.Today)
}

func (r *rig) tasks() []record {
	return each(r.data.ActionItems, func(a *msp.ActionItem) record {
		row := record{
			"task_id": a.ID, "title": a.Title, "due_on": day(a.DueAt), "is_done": !a.CompletedAt.IsZero(), "is_overdue": r.isOverdue(a),
			"assignees": nil, "initiative": nil, "initiative_id": nil, "is_internal": false, "created_at": stamp(a.CreatedAt), "done_at": stamp(a.CompletedAt),
		}
		for _, assignee := range a.Assignees {
			row["assignees"] = r.staffName(assignee)
		}
		for _, i := range those(r.data.Initiatives, func(i *msp.Initiative) bool { return r.data.Linked(i.ID, a.ID) }) {
			row["initiative"], row["initiative_id"], row["is_internal"] = i.Name, i.ID, i.Internal || i.Status == "Draft"
		}
		return r.of(a.Client, row)
	})
}

func (r *rig) currentQuotes() []*msp.Quote {
	return those(r.data.Quotes, func(q *msp.Quote) bool { return !q.Superseded })
}

func (r *rig) quotes() []record {
	return each(r.currentQuotes(), func(q *msp.Quote) record {
		totals := map[string]float64{}
		for _, line := range q.Sections[0].Lines {
			totals[line.Interval] += line.Quantity * float64(line.PriceCents) / 100
		}
		return r.of(q.Client, record{
			"quote_id": q.ID, "number": q.Number, "name": q.Name, "stage": pick(q.Won(), "won", q.Stage), "stage_detail": snake(q.Stage),
			"is_open": q.Open(), "is_won": q.Won(), "one_time_total": totals[""], "monthly_total": totals["monthly"], "currency": q.Currency,
			"quarterly_total": anything{}, "semi_annual_total": anything{}, "annual_total": anything{},
			"created_at": stamp(q.CreatedAt), "won_at": stamp(q.WonAt), "expires_on": day(q.ExpiresAt), "matched_by": "id",
		})
	})
}

func (r *rig) opportunities() []record {
	return each(r.data.Opportunities, func(o *msp.Opportunity) record {
		return r.of(o.Client, record{
			"opportunity_id": o.ID, "title": o.Title, "stage": o.Stage, "status": pick(o.Active(), "Open", o.Stage), "is_open": o.Active(),
			"probability": o.Probability, "owner": r.staffName(o.Owner), "updated_at": stamp(o.UpdatedAt),
		})
	})
}

func (r *rig) quoteTemplates() []record {
	return each(r.data.Quoter["quote-templates"], func(t msp.Row) record { return record{"template_id": t["id"], "title": t["title"]} })
}

func (r *rig) catalogItems() []record {
	return each(r.data.Quoter["items"], func(item msp.Row) record {
		product := those(r.data.Products, func(p *msp.Product) bool { return p.Code == item["code"] })[0]
		return record{
			"item_id": item["id"], "name": product.Name, "code": product.Code, "sku": item["sku"], "category": product.Category, "category_id": item["category_id"],
			"manufacturer": item["manufacturer"], "supplier": item["supplier"], "price": float64(product.PriceCents) / 100,
			"cost": float64(product.CostCents) / 100, "billing_period": pick(product.Monthly, "monthly", nil),
		}
	})
}

func (r *rig) inControlMap() []*msp.Client {
	return those(r.data.Clients, func(c *msp.Client) bool { return c.ControlMap != nil })
}

func (r *rig) compliance() []record {
	return each(r.inControlMap(), func(client *msp.Client) record {
		c, worst := client.ControlMap, 0
		share := func(entries []*msp.Entry, status string) float64 {
			return math.Round(1000*float64(len(those(entries, func(e *msp.Entry) bool { return e.Status == status })))/float64(len(entries))) / 10
		}
		for _, risk := range c.Risks {
			worst = max(worst, risk.Current)
		}
		return r.of(client, record{
			"tenant_id": c.TenantID, "score": c.Score, "rating": pick(c.Score >= 80, "Good", pick(c.Score >= 50, "Fair", "Poor")),
			"change_30_days": 1.5, "change_90_days": 4.5, "frameworks": "Baseline Security Framework", "risk_level": strings.ToLower(msp.RiskLabel(worst)),
			"controls_percent": share(c.Controls, "Implemented"), "evidence_percent": share(c.Evidence, "Completed"),
		})
	})
}

func (r *rig) risks() (rows []record) {
	for _, client := range r.inControlMap() {
		rows = append(rows, each(client.ControlMap.Risks, func(risk *msp.Risk) record {
			return r.of(client, record{
				"risk_id": strconv.Itoa(risk.ID), "code": risk.Code, "name": risk.Title, "level": snake(msp.RiskLabel(risk.Current)), "score": risk.Current,
				"status": snake(risk.Status), "is_open": risk.Open(), "category": risk.Category, "owner": nameOf(risk.Owner), "created_at": stamp(risk.CreatedAt),
				"treatment": map[bool]string{true: "reduce", false: "accept"}[risk.Current > 4],
			})
		})...)
	}
	return rows
}

func (r *rig) complianceActions() (rows []record) {
	for _, client := range r.inControlMap() {
		rows = append(rows, each(client.ControlMap.Actions, func(a *msp.Remediation) record {
			return r.of(client, record{
				"action_id": strconv.Itoa(a.ID), "code": a.Code, "title": a.Title, "status": snake(a.Status), "priority": snake(a.Priority), "due_on": day(a.DueOn),
				"is_done": !a.Open(), "is_overdue": a.Open() && !a.DueOn.IsZero() && a.DueOn.Before(r.data.Today), "owner": nameOf(a.Owner),
				"hours": pick(a.Hours == 0, nil, a.Hours), "cost": pick(a.CostCents == 0, nil, a.CostCents/100), "currency": a.Currency,
			})
		})...)
	}
	return rows
}

// findings collects the rows of attention or data_gaps.
type findings struct {
	*rig
	rows []record
}

func (f *findings) add(found bool, client *msp.Client, kind, table, id string, more record) {
	if found {
		more["finding_id"], more["kind"], more["table_name"], more["record_id"], more["what"] = kind+"/"+id, kind, table, id, anything{}
		f.rows = append(f.rows, f.of(client, more))
	}
}

func (r *rig) attention() []record {
	f := findings{rig: r}
	add := func(found bool, client *msp.Client, kind, table, id string, severity, since any) {
		f.add(found, client, kind, table, id, record{"severity": severity, "since": since})
	}
	inDays := func(days int) string { return day(r.data.Today.AddDate(0, 0, days)).(string) }
	urgency := func(lastGood any) any {
		return pick(lastGood == nil || lastGood.(string) < inDays(-3), "critical", "high")
	}
	for _, d := range those(r.data.Devices, func(d *msp.Device) bool { return d.Type == msp.Server || d.Type == msp.Virtual }) {
		state, lastGood := r.protection(d)
		add(state == "failing", d.Client, "backup_failing", "devices", d.ID, urgency(lastGood), lastGood)
		for _, job := range those(r.data.Backups, func(job *msp.Backup) bool { return job.Device == d && isFindable(job) && !r.isOrphan(job) }) {
			status, _, good := r.standing(job)
			add(status == "failing" && state != "failing", d.Client, "backup_failing", "backups", job.ID+"/"+job.Job, urgency(good), good)
		}
		add(state == "none", d.Client, "no_backup", "devices", d.ID, "high", nil)
		add(d.Antivirus == "DISABLED", d.Client, "antivirus_off", "devices", d.ID, "high", nil)
	}
	for _, t := range those(r.data.Tickets, func(t *msp.Ticket) bool { return isOpen(t) == true }) {
		isUrgent := t.Priority == "1" || t.Priority == "2"
		add(isUrgent, t.Client, "urgent_ticket", "tickets", t.ID, pick(t.Priority == "1", "critical", "high"), r.localDay(t.OpenedAt))
		add(!isUrgent && t.RespondedAt.Sub(t.OpenedAt).Hours() > 2, t.Client, "sla_missed", "tickets", t.ID, "normal", r.localDay(t.OpenedAt))
	}
	for _, s := range r.data.Seats {
		add(s.Admin && !s.MFA, s.Licence.Client, "admin_without_mfa", "saas_users", s.ID, "high", nil)
	}
	for _, client := range r.inControlMap() {
		for _, risk := range client.ControlMap.Risks {
			add(risk.Open() && risk.Current >= 20, client, "severe_risk", "risks", strconv.Itoa(risk.ID), "high", r.localDay(risk.CreatedAt))
		}
	}
	for _, c := range those(r.data.Contracts, func(c *msp.Contract) bool { return c.Status == "ACTIVE" && !c.AutoRenews && !c.EndsAt.IsZero() }) {
		ends := day(c.EndsAt).(string)
		add(ends <= inDays(60), c.Client, "contract_ending", "contracts", c.ID, pick(ends <= inDays(14), "high", "normal"), ends)
	}
	for _, q := range those(r.currentQuotes(), func(q *msp.Quote) bool { return q.Open() && !q.ExpiresAt.Before(r.data.Today) }) {
		add(day(q.ExpiresAt).(string) <= inDays(7), q.Client, "quote_expiring", "quotes", q.ID, "normal", day(q.ExpiresAt))
	}
	for _, a := range those(r.data.ActionItems, r.isOverdue) {
		add(true, a.Client, "task_overdue", "tasks", a.ID, pick(day(a.DueAt).(string) < inDays(-30), "high", "normal"), day(a.DueAt))
	}
	return f.rows
}

func (r *rig) dataGaps() []record {
	f := findings{rig: r}
	for _, c := range r.data.Clients {
		f.add(r.hasNamesake(c), c, "duplicate_client", "clients", c.ID, record{})
	}
	for _, d := range r.data.Devices {
		f.add(sharesSerial(d), d.Client, "duplicate_serial", "devices", d.ID, record{})
		f.add(d.Type != msp.Virtual && !hasRealSerial(d), d.Client, "no_serial", "devices", d.ID, record{})
		f.add(d.Type != msp.Virtual && d.PurchasedAt.IsZero(), d.Client, "no_purchase_date", "devices", d.ID, record{})
		f.add(r.warranty(d) == "unknown", d.Client, "no_warranty_date", "devices", d.ID, record{})
	}
	for _, job := range r.data.Backups {
		if f.add(!isFindable(job) || r.isOrphan(job), job.Client, "unmatched_backup", "backups", job.ID+"/"+job.Job, record{}); r.isOrphan(job) {
			f.rows[len(f.rows)-1]["client_id"], f.rows[len(f.rows)-1]["client"] = nil, anything{}
		}
	}
	return f.rows
}
