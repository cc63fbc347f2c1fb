package product

import (
	"cmp"
	"math"
	"net/http"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
)

// register is one kind of record that each ControlMap client keeps.
type register[T interface {
	comparable
	identified
}] struct {
	path, pageKey, codePrefix string
	firstStatus               string

	items  func(*msp.Compliance) *[]T
	wrap   func(msp.Entry) T
	write  func(*call, T)
	view   func(T) object
	fields listing.Fields[T]
}

func registerRoutes() routes {
	r := routes{}
	register[*msp.Risk]{
		path: "risks", pageKey: "risks", codePrefix: "RSK", firstStatus: "Not Assessed", write: writeRisk, view: risk,
		items: func(c *msp.Compliance) *[]*msp.Risk { return &c.Risks },
		wrap: func(entry msp.Entry) *msp.Risk {
			return &msp.Risk{Entry: entry, Inherent: 1, Current: 1, CreatedAt: entry.UpdatedAt}
		},
		fields: listing.Fields[*msp.Risk]{"current_risk": func(r *msp.Risk) any { return r.Current }},
	}.addTo(r, "risk_id")
	register[*msp.Remediation]{
		path: "action-items", pageKey: "action_items", codePrefix: "AI", firstStatus: "Not Started", write: writeRemediation, view: remediation,
		items: func(c *msp.Compliance) *[]*msp.Remediation { return &c.Actions },
		wrap:  func(entry msp.Entry) *msp.Remediation { return &msp.Remediation{Entry: entry} },
	}.addTo(r, "action_item_id")
	plainRegister("controls", "CTL", "Not Implemented", "name", func(c *msp.Compliance) *[]*msp.Entry { return &c.Controls }).addTo(r, "control_id")
	evidence := plainRegister("evidences", "EV", "Not Started", "title", func(c *msp.Compliance) *[]*msp.Entry { return &c.Evidence })
	evidence.addTo(r, "evidence_id")
	r["GET "+cmClient+"/evidences/{evidence_id}/requests"] = on(evidence.lookUp, func(_ *call, entry *msp.Entry) (any, error) {
		return []object{{"id": firstRequestID(entry)}}, nil
	})
	plainRegister("policies", "POL", "In Review", "title", func(c *msp.Compliance) *[]*msp.Entry { return &c.Policies }).addTo(r, "policy_id")

	// It is not known whether the live API gives rows by default, so the sandbox gives them only with fetch_items.
	const evidenceSearch = "POST " + cmClient + "/evidences/search"
	rows := r[evidenceSearch]
	r[evidenceSearch] = on((*call).tenant, func(c *call, client *msp.Client) (any, error) {
		if c.Body.Get("fetch_items").Bool() {
			return rows(c)
		}
		return object{"client": tenantRef(client), "evidence_summary": byStatus(client.ControlMap.Evidence)}, nil
	})
	return r
}

// firstRequestID is the id of the request that is made with a piece of evidence.
func firstRequestID(evidence *msp.Entry) int { return evidence.ID + 1_000_000 }

func plainRegister(path, codePrefix, firstStatus, titleField string, items func(*msp.Compliance) *[]*msp.Entry) register[*msp.Entry] {
	return register[*msp.Entry]{
		path: path, pageKey: path, codePrefix: codePrefix, firstStatus: firstStatus, items: items, write: writeEntry,
		wrap: func(entry msp.Entry) *msp.Entry { return &entry },
		view: func(entry *msp.Entry) object {
			return with(ownedEntry(entry), with(object{titleField: entry.Title}, either(path == "policies", object{"review_date": stamp(entry.ReviewOn)}, nil)))
		},
	}
}

func (g register[T]) addTo(r routes, idName string) {
	all := cmClient + "/" + g.path
	one := all + "/{" + idName + "}"
	r["POST "+all+"/search"] = on((*call).tenant, g.search)
	r["POST "+all] = on((*call).tenant, g.create)
	r["GET "+one] = show(g.lookUp, g.view)
	r["PATCH "+one] = on(g.lookUp, g.update)
	r["DELETE "+one] = on(g.lookUp, g.remove)
}

func (g register[T]) lookUp(c *call) (record T, err error) {
	client, err := c.tenant()
	if err != nil {
		return record, err
	}
	return find(*g.items(client.ControlMap), "record in "+g.path, c.lastID())
}

func (g register[T]) search(c *call, client *msp.Client) (any, error) {
	page, err := c.page(client.ID, func() *listing.Table { return listing.NewTable(*g.items(client.ControlMap), g.view, g.fields) })
	return object{"client": tenantRef(client), g.pageKey: page}, err
}

func (g register[T]) create(c *call, client *msp.Client) (any, error) {
	entry := c.NewEntry(client.ControlMap, g.codePrefix)
	entry.Status = g.firstStatus
	record, items := g.wrap(entry), g.items(client.ControlMap)
	*items = append(*items, record)
	g.write(c, record)
	if g.path == "evidences" {
		return object{"id": entry.ID, "evidence_request_id": firstRequestID(&entry)}, nil
	}
	return g.view(record), nil
}

func (g register[T]) update(c *call, record T) (any, error) {
	g.write(c, record)
	return g.view(record), nil
}

func (g register[T]) remove(c *call, record T) (any, error) {
	client, err := c.tenant()
	if err == nil {
		items := g.items(client.ControlMap)
		*items = without(*items, record)
	}
	return nil, err
}

// first returns the first of the body's fields that is there: ControlMap
// names one field differently from one operation to the next.
func (c *call) first(names ...string) gjson.Result {
	for _, name := range names {
		if field := c.Body.Get(name); field.Exists() {
			return field
		}
	}
	return gjson.Result{}
}

func writeEntry(c *call, entry *msp.Entry) {
	set(&entry.Title, c.first("name", "title", "weakness_name"), asText)
	set(&entry.Description, c.first("description", "weakness_description"), asText)
	set(&entry.Code, c.Body.Get("code"), asText)
	set(&entry.ReviewOn, c.Body.Get("review_date"), asTime)
	set(&entry.Status, c.Body.Get("status"), asText)
	set(&entry.Owner, c.first("owner_email", "owner", "responsible_person"), func(who gjson.Result) *msp.Member {
		if who.Str == "" {
			return nil
		}
		for _, member := range c.Members {
			if member.Email == who.Str || member.Name() == who.Str {
				return member
			}
		}
		return &msp.Member{UserID: c.NewID(), Person: msp.Person{First: "Guest", Last: "User", Email: who.Str}}
	})
	entry.UpdatedAt = c.Today
}

func writeRisk(c *call, r *msp.Risk) {
	writeEntry(c, &r.Entry)
	set(&r.Department, c.Body.Get("department"), asText)
	set(&r.Category, c.first("risk_category", "category"), asText)
	set(&r.BusinessImpact, c.Body.Get("business_impact"), asText)
	r.Inherent = cmp.Or(asInt(c.Body.Get("impact"))*asInt(c.Body.Get("likelihood")), r.Inherent)
	if c.Method == http.MethodPost {
		r.Current = r.Inherent
	}
}

func writeRemediation(c *call, r *msp.Remediation) {
	writeEntry(c, &r.Entry)
	set(&r.Priority, c.Body.Get("priority"), asText)
	set(&r.Action, c.Body.Get("corrective_action"), asText)
	set(&r.Milestones, c.Body.Get("milestones"), asText)
	set(&r.Currency, c.Body.Get("currency"), asText)
	set(&r.Hours, c.Body.Get("efforts_in_hours"), asInt)
	set(&r.DueOn, c.Body.Get("planned_end_date"), asTime)
	set(&r.CostCents, c.Body.Get("cost"), asCents)
}

// asCents reads whole currency units, given as a number or as a decimal string.
func asCents(field gjson.Result) int {
	return int(math.Round(field.Float() * 100))
}

func ownedEntry(entry *msp.Entry) object {
	return object{
		"id": entry.ID, "code": entry.Code, "description": entry.Description, "status": entry.Status, "updated_at": stamp(entry.UpdatedAt),
		"owner": ifAny(entry.Owner, func(m *msp.Member) object { return object{"id": m.UserID, "name": m.Name(), "email": m.Email} }),
	}
}

func risk(r *msp.Risk) object {
	target := min(r.Current, 4)
	return with(ownedEntry(&r.Entry), object{
		"name": r.Title, "department": r.Department, "risk_category": r.Category, "business_impact": r.BusinessImpact,
		"treatment": either(r.Current > target, "Reduce", "Accept"), "created_at": stamp(r.CreatedAt),
		"inherent_risk_score": r.Inherent, "inherent_risk_label": msp.RiskLabel(r.Inherent),
		"current_risk_score": r.Current, "current_risk_label": msp.RiskLabel(r.Current),
		"target_risk_score": target, "target_risk_label": msp.RiskLabel(target),
	})
}

func remediation(r *msp.Remediation) object {
	return object{
		"id": r.ID, "code": r.Code, "weakness_name": r.Title, "weakness_description": orNull(r.Description),
		"corrective_action": orNull(r.Action), "status": r.Status, "priority": orNull(r.Priority),
		"milestones": orNull(r.Milestones), "requirements": nil,
		"responsible_person": ifAny(r.Owner, func(m *msp.Member) object { return object{"name": m.Name()} }),
		"effort_in_hours":    orNull(r.Hours), "planned_completion_date": day(r.DueOn),
		"cost": orNull(dollars(r.CostCents)), "currency": orNull(r.Currency),
	}
}
