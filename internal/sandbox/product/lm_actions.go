package product

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
)

func actionItemRoutes() routes {
	const all, one = app + "/tasks", app + "/tasks/{id}"
	return routes{
		"GET " + all:  listActionItems,
		"POST " + all: on((*call).keyedClient, createActionItem),
		"GET " + one:  on(pathActionItem, func(c *call, a *msp.ActionItem) (any, error) { return c.actionItem(a), nil }),
		"PUT " + one: on(pathActionItem, func(c *call, a *msp.ActionItem) (any, error) {
			return nil, c.writeActionItem(a, c.Body.Get("update_payload"), "assigned_user_keys")
		}),
		"DELETE " + one:       remove(pathActionItem, func(c *call) *[]*msp.ActionItem { return &c.ActionItems }),
		"PUT " + one + "/pin": change(pathActionItem, func(c *call, a *msp.ActionItem) { a.Pinned = c.Body.Get("is_pinned").Bool() }),
		"PUT " + one + "/completion-status": change(pathActionItem, func(c *call, a *msp.ActionItem) {
			a.CompletedAt = either(c.Body.Get("is_completed").Bool(), c.Today, time.Time{})
		}),
	}
}

func pathActionItem(c *call) (*msp.ActionItem, error) {
	return find(c.ActionItems, "action item", c.idAt(0))
}

func listActionItems(c *call) (any, error) {
	status := func(a *msp.ActionItem) any {
		return either(a.CompletedAt.IsZero(), c.dueStatus(a.DueAt, "Upcoming", "Overdue", "Upcoming", "Upcoming"), "Completed")
	}
	return list(c, c.ActionItems, c.actionItem, clientFields(func(a *msp.ActionItem) *msp.Client { return a.Client }), listing.Fields[*msp.ActionItem]{
		"status":        status,
		"is_overdue":    func(a *msp.ActionItem) any { return status(a) == "Overdue" },
		"is_completed":  func(a *msp.ActionItem) any { return !a.CompletedAt.IsZero() },
		"is_unassigned": func(a *msp.ActionItem) any { return len(a.Assignees) == 0 },
		"search":        func(a *msp.ActionItem) any { return []string{a.Title, a.Client.Name} },
	})
}

func (c *call) actionItem(a *msp.ActionItem) object {
	var initiativeLink any
	for _, i := range linked(c, a.ID, c.Initiatives) {
		initiativeLink = object{
			"initiative_link_id": "link-" + i.ID, "initiative_id": i.ID, "initiative_name": i.Name,
			"initiative_status": either[any](i.Status == "Draft", nil, i.Status), "initiative_fiscal_quarter": fiscalQuarter(i),
		}
	}
	return object{
		"engagement_action_id": a.ID, "client": labelled(a.Client), "title": a.Title, "description_json": a.Description,
		"due_at": stamp(a.DueAt), "is_completed": !a.CompletedAt.IsZero(), "completed_at": stamp(a.CompletedAt), "is_pinned": a.Pinned,
		"created_at": stamp(a.CreatedAt), "created_by_user_id": a.Author.UserID, "assigned_user_ids": each(a.Assignees, userID),
		"sort_rank": slices.Index(c.ActionItems, a), "ticket_link_state": nil, "initiative_links": initiativeLink,
		"meeting_links": each(linked(c, a.ID, c.Meetings), func(m *msp.Meeting) object {
			return object{"meeting_link_id": "link-" + m.ID, "meeting_id": m.ID, "meeting_title": m.Title}
		}),
		"goal_links": each(linked(c, a.ID, c.Goals), func(g *msp.Goal) object {
			status := object{"id": g.Status, "display_label": g.Status, "display_icon": "flag", "color": "Primary500"}
			return object{"link_id": "link-" + g.ID, "goal_id": g.ID, "title": g.Title, "period": period(g), "status": status}
		}),
	}
}

func createActionItem(c *call, client *msp.Client) (any, error) {
	made := &msp.ActionItem{Record: c.NewRecord(), Client: client, Author: c.keyUser()}
	if err := c.writeActionItem(made, c.Body, "assigned_user_ids"); err != nil {
		return nil, err
	}
	c.ActionItems = append(c.ActionItems, made)
	return idOnly(made), nil
}

func (c *call) writeActionItem(a *msp.ActionItem, fields gjson.Result, assigneesField string) error {
	assignees, err := resolve(fields.Get(assigneesField), c.user)
	if err != nil {
		return err
	}
	a.Title, a.Assignees, a.DueAt = fields.Get("title").Str, assignees, asTime(fields.Get("due_at"))
	a.Description = cmp.Or(fields.Get("description_json").Str, msp.Paragraph(""))
	return nil
}
