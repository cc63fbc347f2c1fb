package product

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

func initiativeRoutes() routes {
	const one, owner = cs + "/initiatives/{id}", cs + "/initiatives/{initiative_id}"
	return routes{
		"GET " + cs2 + "/initiatives": listInitiatives,
		"GET " + cs + "/initiatives":  listInitiatives,
		"POST " + cs + "/initiatives": on((*call).keyedClient, createInitiative),
		"GET " + one: show(pathInitiative, func(i *msp.Initiative) object {
			return object{"initiative": with(initiativeV1(i), hours(i)), "assigned_contact_id": orNull(i.ContactID), "outcomes": []any{}}
		}),
		"PATCH " + one:                     change(editedInitiative, updateInitiative),
		"DELETE " + one:                    remove(pathInitiative, func(c *call) *[]*msp.Initiative { return &c.Initiatives }),
		"PUT " + one + "/budget":           change(editedInitiative, func(c *call, i *msp.Initiative) { i.Budget = c.budgetLines("budget_line_items") }),
		"PUT " + one + "/recurring":        change(editedInitiative, func(c *call, i *msp.Initiative) { i.Recurring = c.budgetLines("recurring_line_items") }),
		"PUT " + one + "/priority":         change(editedInitiative, func(c *call, i *msp.Initiative) { i.Priority = c.Body.Get("priority").Str }),
		"PUT " + one + "/schedule":         on(editedInitiative, scheduleInitiative),
		"PUT " + one + "/status":           on(editedInitiative, setInitiativeStatus),
		"PUT " + owner + "/assigned-user":  on(editedInitiative, assignInitiative),
		"POST " + owner + "/archive":       change(editedInitiative, func(_ *call, i *msp.Initiative) { i.Archived = true }),
		"POST " + owner + "/restore":       change(editedInitiative, func(_ *call, i *msp.Initiative) { i.Archived = false }),
		"GET " + owner + "/assets":         show(pathInitiative, func(i *msp.Initiative) object { return object{"data": each(i.Assets, assetKey)} }),
		"PUT " + owner + "/assets":         on(editedInitiative, attachAssets),
		"POST " + owner + "/assets/detach": on(editedInitiative, detachAssets),

		"POST " + owner + "/template/{initiative_template_id}/apply": change(editedInitiative, applyTemplate),
	}
}

func pathInitiative(c *call) (*msp.Initiative, error) {
	return c.initiative(c.idAt(0))
}

// initiative finds one by id. An update of a deleted one gets a 403, as on the live API.
func (c *call) initiative(id string) (*msp.Initiative, error) {
	if c.WasDeleted(id) && (c.Method == http.MethodPut || c.Method == http.MethodPatch) {
		return nil, refusal.New(http.StatusForbidden, "You may not use this resource.")
	}
	return find(c.Initiatives, "initiative", id)
}

func editedInitiative(c *call) (*msp.Initiative, error) {
	initiative, err := pathInitiative(c)
	if err == nil {
		initiative.UpdatedAt = c.Today
	}
	return initiative, err
}

func listInitiatives(c *call) (any, error) {
	c.leaveOut("is_archived")
	if c.Values.Get("include_internal") == "false" {
		c.List.Where("is_internal", listing.Equal, "false")
	}
	view := either(c.Route == cs2+"/initiatives", c.initiativeV2, initiativeV1)
	return list(c, c.Initiatives, view, clientFields(func(i *msp.Initiative) *msp.Client { return i.Client }), listing.Fields[*msp.Initiative]{
		"is_archived": func(i *msp.Initiative) any { return i.Archived },
		"status":      func(i *msp.Initiative) any { return i.Status },
		"scheduled":   func(i *msp.Initiative) any { return i.Schedule.Year != 0 },
		"tag.id":      func(*msp.Initiative) any { return nil },
	})
}

func fiscalQuarter(i *msp.Initiative) any {
	return either[any](i.Schedule.Year == 0, nil, object{"year": i.Schedule.Year, "quarter": i.Schedule.Quarter})
}

func initiative(i *msp.Initiative) object {
	line := func(l msp.BudgetLine) object {
		view := object{"item_id": l.ID, "label": l.Label, "cost_subunits": l.Cents, "cost_type": l.CostType, "unit_count": orNull(l.Units)}
		if l.ProductID != "" {
			view["product_id"] = l.ProductID
		}
		return with(view, either(l.Frequency == "", nil, object{"frequency": l.Frequency}))
	}
	return object{
		"id": i.ID, "client": labelled(i.Client), "name": i.Name, "assigned_user_id": i.Owner.UserID,
		"fiscal_quarter": fiscalQuarter(i), "target_precision": orNull(i.Schedule.Precision),
		"target_start_date": stamp(i.Schedule.From), "target_end_date": stamp(i.Schedule.To),
		"budget": object{
			"line_items": each(i.Budget, line), "recurring_line_items": each(i.Recurring, line),
			"currency": object{
				"code_alpha": i.Client.Currency, "subunit_ratio": msp.SubunitRatio(i.Client.Currency), "decimal_separator": ".", "thousand_separator": ",",
			},
		},
		"priority": i.Priority, "status": i.Status, "initiative_status_id": i.Status, "is_internal": i.Internal,
		"asset_count": len(i.Assets), "client_contact_count": len(i.Client.Contacts),
		"created_at": stamp(i.CreatedAt), "updated_at": stamp(i.UpdatedAt),
	}
}

func hours(i *msp.Initiative) object {
	return object{
		"estimated_hours": either[any](i.MinHours == 0, nil, object{"minimum": i.MinHours, "maximum": orNull(i.MaxHours)}),
		"actual_hours":    either[any](i.ActualHours == 0, nil, object{"value": i.ActualHours}),
	}
}

func initiativeV1(i *msp.Initiative) object {
	return with(initiative(i), object{
		"executive_summary": plainText(i.Summary), "executive_summary_json": orNull(i.Summary), "created_by_user_id": i.Owner.UserID,
		"tag_ids": nil, "estimated_hours": nil, "actual_hours": nil,
	})
}

func (c *call) initiativeV2(i *msp.Initiative) object {
	return with(with(initiative(i), hours(i)), object{
		"assigned_contact_id": orNull(i.ContactID), "ticket_link_state": nil, "initiative_template_id": nil, "outcomes": []any{},
		"task_count": len(linked(c, i.ID, c.ActionItems)), "goal_count": len(linked(c, i.ID, c.Goals)),
		"meeting_count": len(linked(c, i.ID, c.Meetings)), "has_opportunity": false, "has_quote": len(c.quotesFor(i)) > 0,
	})
}

// plainText is the first paragraph of ProseMirror JSON.
func plainText(richText string) any {
	return orNull(gjson.Get(richText, "content.0.content.0.text").Str)
}

// richText reads a field of ProseMirror JSON, or makes that from the plain text field of the same name.
func (c *call) richText(plainField string) string {
	if plain := c.Body.Get(plainField).Str; plain != "" {
		return msp.Paragraph(plain)
	}
	return c.Body.Get(plainField + "_json").Str
}

func createInitiative(c *call, client *msp.Client) (any, error) {
	made := &msp.Initiative{
		Record: c.NewRecord(), Client: client, Owner: c.keyUser(), Name: c.Body.Get("name").Str,
		Summary: c.richText("executive_summary"), Status: "New", Priority: "None",
	}
	c.Initiatives = append(c.Initiatives, made)
	return idOnly(made), nil
}

func updateInitiative(c *call, i *msp.Initiative) {
	i.Name = cmp.Or(c.Body.Get("name").Str, i.Name)
	set(&i.Summary, c.Body.Get("executive_summary_json"), asText)
	set(&i.Internal, c.Body.Get("is_internal"), gjson.Result.Bool)
	set(&i.ContactID, c.Body.Get("assigned_contact_id"), asText)
	if estimate := c.Body.Get("estimated_hours"); estimate.Exists() {
		i.MinHours, i.MaxHours = estimate.Get("minimum").Num, estimate.Get("maximum").Num
	}
	set(&i.ActualHours, c.Body.Get("actual_hours"), func(actual gjson.Result) float64 { return actual.Get("value").Num })
}

func (c *call) budgetLines(field string) []msp.BudgetLine {
	return each(c.Body.Get(field).Array(), func(line gjson.Result) msp.BudgetLine {
		return msp.BudgetLine{
			ID: cmp.Or(line.Get("item_id").Str, c.NewID()), Label: line.Get("label").Str, Cents: asInt(line.Get("cost_subunits")),
			CostType: line.Get("cost_type").Str, Units: asInt(line.Get("unit_count")), Frequency: line.Get("frequency").Str, ProductID: line.Get("product_id").Str,
		}
	})
}

func scheduleInitiative(c *call, i *msp.Initiative) (any, error) {
	from, to, precision := asTime(c.Body.Get("target_start_date")), asTime(c.Body.Get("target_end_date")), c.Body.Get("target_precision").Str
	year, quarter := asInt(c.Body.Get("fiscal_quarter.year")), asInt(c.Body.Get("fiscal_quarter.quarter"))
	var schedule msp.Schedule
	switch {
	case !from.IsZero() && !to.IsZero() && precision != "":
		schedule = msp.QuarterOf(from)
		schedule.From, schedule.To, schedule.Precision = from, to, precision
	case !from.IsZero() || !to.IsZero() || precision != "":
		return nil, refusal.Unprocessable("The three target_ fields go together, and two of them are calendar dates.")
	case !c.Body.Get("fiscal_quarter").IsObject():
		// unscheduled
	case quarter < 1 || quarter > 4 || year < 1 || year > 9999:
		return nil, refusal.Unprocessable("There is no quarter %d of %d.", quarter, year)
	default:
		schedule = msp.QuarterOf(time.Date(year, time.Month(3*quarter), 1, 0, 0, 0, 0, time.UTC))
	}
	if schedule.Year != 0 && schedule.To.Before(c.Today.AddDate(-1, 0, 0)) {
		return nil, refusal.New(http.StatusInternalServerError, "An unexpected error occurred.") // as the live API does
	}
	i.Schedule = schedule
	return nil, nil
}

// applyTemplate applies the same template for any id. It replaces the costs and action items.
func applyTemplate(c *call, i *msp.Initiative) {
	i.Budget, i.Recurring = []msp.BudgetLine{{ID: c.NewID(), Label: "Project labour", Cents: 132_000, CostType: "Fixed"}}, nil
	for _, item := range linked(c, i.ID, c.ActionItems) {
		c.ActionItems = without(c.ActionItems, item)
		c.forget(item.ID)
	}
	item := &msp.ActionItem{Record: c.NewRecord(), Client: i.Client, Author: c.keyUser(), Title: "Plan the work", Description: msp.Paragraph("From the template.")}
	c.ActionItems, c.Links = append(c.ActionItems, item), append(c.Links, msp.Link{item.ID, i.ID})
}

func setInitiativeStatus(c *call, i *msp.Initiative) (any, error) {
	status := cmp.Or(c.Body.Get("initiative_status_id").Str, c.Body.Get("status").Str)
	if !slices.Contains([]string{"Draft", "New", "Proposed", "Approved", "InProgress", "OnHold", "Declined", "Completed"}, status) {
		return nil, refusal.NotFound("initiative status", status)
	}
	i.Status = status
	return nil, nil
}

func assignInitiative(c *call, i *msp.Initiative) (any, error) {
	owner, err := findBy(c.Members, "user", c.Body.Get("assigned_user_id").Str, userID)
	i.Owner = cmp.Or(owner, i.Owner)
	return nil, err
}

func uniqueKey(d *msp.Device) object {
	return object{"serial_number": d.Serial, "model": d.Model.Number, "manufacturer": d.Model.Manufacturer}
}

func assetKey(asset msp.Asset) object {
	if asset.BySerial {
		return object{"unique_key": uniqueKey(asset.Device)}
	}
	return idOnly(asset.Device)
}

// keyedDevices are the devices that the body names, all of which must be among the given ones.
func (c *call) keyedDevices(among []*msp.Device) ([]*msp.Device, error) {
	return resolve(c.Body.Get("hardware_keys"), func(key gjson.Result) (*msp.Device, error) { return hardware(among, key) })
}

func attachAssets(c *call, i *msp.Initiative) (any, error) {
	devices, err := c.keyedDevices(i.Client.Devices)
	role := c.Body.Get("budget_role").Str
	for _, device := range devices {
		if at := slices.IndexFunc(i.Assets, func(asset msp.Asset) bool { return asset.Device == device }); at >= 0 {
			i.Assets[at].Role = cmp.Or(role, i.Assets[at].Role)
		} else {
			i.Assets = append(i.Assets, msp.Asset{Device: device, Role: cmp.Or(role, "Replacement")})
		}
	}
	return nil, err
}

func detachAssets(c *call, i *msp.Initiative) (any, error) {
	devices, err := c.keyedDevices(i.Client.Devices)
	i.Assets = those(i.Assets, func(asset msp.Asset) bool { return !slices.Contains(devices, asset.Device) })
	return nil, err
}
