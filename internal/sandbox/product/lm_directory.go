package product

import (
	"slices"
	"time"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
)

// licenceTier is null for a client that has no Lifecycle Manager licence.
func licenceTier(client *msp.Client) any { return either[any](client.Unlicensed, nil, "lmx") }

// directoryRoutes are Lifecycle Manager's own views of what Core holds.
func directoryRoutes() routes {
	return routes{
		"GET " + app + "/clients":             listClients,
		"GET " + app + "/clients/lookup":      lookUpClients,
		"GET " + app + "/clients/{client_id}": on(pathClient, clientDetail),
		"GET " + app + "/users":               func(c *call) (any, error) { return object{"data": each(c.Members, user)}, nil },
		"GET " + cs + "/tickets":              listTickets,
		"GET " + cs + "/opportunities":        listOpportunities,
	}
}

func pathClient(c *call) (*msp.Client, error) { return c.client(c.idAt(0)) }

func clientName(client *msp.Client) any { return client.Name }

func listClients(c *call) (any, error) {
	daysUntil := func(m *msp.Meeting) int { return c.daysUntil(m.StartsAt) }
	return list(c, c.Clients, c.clientRow, listing.Fields[*msp.Client]{
		"search": clientName, "name": clientName, "display_name": clientName, "assigned_user_id": accountOwner,
		"segment_id":             func(client *msp.Client) any { return labelID(client.Segment) },
		"client_access_group_id": func(*msp.Client) any { return accessGroup },
		"source":                 func(*msp.Client) any { return psa().id },
		"tag_id":                 func(*msp.Client) any { return nil },
		"hardware_count":         func(client *msp.Client) any { return len(client.Devices) },
		"upcoming_meeting_days":  func(client *msp.Client) any { return ifAny(c.nearestMeeting(client, true), daysUntil) },
		"last_meeting_starts_at": func(client *msp.Client) any {
			return ifAny(c.nearestMeeting(client, false), func(m *msp.Meeting) any { return day(m.StartsAt) })
		},
	})
}

// nearestMeeting is the client's next meeting, or its last; nil if it has none, or no licence.
func (c *call) nearestMeeting(client *msp.Client, upcoming bool) *msp.Meeting {
	meetings := those(c.Meetings, func(m *msp.Meeting) bool {
		return m.Client == client && !m.StartsAt.IsZero() && m.StartsAt.After(c.Today) == upcoming
	})
	if len(meetings) == 0 || client.Unlicensed {
		return nil
	}
	distance := func(m *msp.Meeting) time.Duration { return m.StartsAt.Sub(c.Today).Abs() }
	return slices.MinFunc(meetings, func(a, b *msp.Meeting) int { return int(distance(a) - distance(b)) })
}

func segment(client *msp.Client) object {
	if client.Segment == nil {
		return object{"segment_id": nil, "segment_label": "Unassigned"}
	}
	return object{"segment_id": client.Segment.ID, "segment_label": client.Segment.Name}
}

func (c *call) clientRow(client *msp.Client) object {
	statuses, dueCents := map[string]int{"In": 0, "Out": 0, "Soon": 0, "Unknown": 0}, 0
	for _, device := range client.Devices {
		status := c.dueStatus(replacementDue(device), "Unknown", "Out", "Soon", "In")
		statuses[status]++
		dueCents += either(status == "Out", device.Model.PriceCents, 0)
	}
	brief := func(m *msp.Meeting) object { return object{"meeting_id": m.ID, "starts_at": stamp(m.StartsAt)} }
	team := []object{}
	if client.Owner != nil {
		team = append(team, object{"account_team_member_id": client.Owner.SourceID, "account_team_member_role_id": ownerRole})
	}
	return object{
		"client":                     object{"client_id": client.LifecycleID, "display_name": client.Name},
		"hardware_lifecycle_summary": object{"count": len(client.Devices), "count_by_status": statuses, "total_replacement_opportunity": dueCents / msp.SubunitRatio(client.Currency)},
		"software_version_lifecycle_summary": object{
			"count": 0, "version_status": object{}, "is_latest_count": 0, "percentage_is_latest": 0, "percentage_is_not_latest": 0,
		},
		"upcoming_meeting_summary": ifAny(c.nearestMeeting(client, true), brief), "last_meeting_summary": ifAny(c.nearestMeeting(client, false), brief),
		"segment": segment(client), "vertical_id": labelID(client.Vertical), "account_team_members": team, "license": licenceTier(client),
		"client_group":            object{"client_group_id": accessGroup, "client_group_label": "All clients"},
		"fiscal_year_start_month": 1, "is_starred": false, "linked_client_count": 0,
		"sources": []object{{"integration_configuration_id": psa().id, "vendor_brand_name": psa().brand}},
	}
}

func lookUpClients(c *call) (any, error) {
	if len(c.List.Sort) == 0 {
		c.List.Sort = []listing.SortKey{{Field: "label"}}
	}
	return list(c, c.Clients, func(client *msp.Client) object {
		return with(labelled(client), object{"is_starred": false, "is_recently_visited": false, "license": licenceTier(client)})
	}, listing.Fields[*msp.Client]{"search": clientName, "name": clientName})
}

func clientDetail(_ *call, client *msp.Client) (any, error) {
	site := client.Sites[0]
	return object{"client": object{
		"client_id": client.LifecycleID, "display_name": client.Name, "website": "https://" + client.Domain, "segment": segment(client),
		"client_access_group_id": accessGroup, "vertical_id": labelID(client.Vertical),
		"location":             object{"line_1": site.Street, "city": site.City, "state": "OH", "postal_code": site.PostalCode, "country": "US"},
		"account_team_members": []any{}, "key_contacts": []any{}, "tags": []any{},
		"regional": object{
			"settings_key": object{"configurable_id": "regional", "scope_key": object{"id": "client", "value": client.LifecycleID}}, "is_enabled": true,
			"value": object{"type": "RegionalSettings", "value": object{
				"date_format": "MySqlDate", "display_currency": client.Currency, "fiscal_year_starting_month": 1,
				"first_day_of_week": "Sunday", "currency_number_format": "CurrencyDefault",
			}},
		},
	}}, nil
}

func user(m *msp.Member) object {
	return object{"user_id": m.UserID, "first_name": m.First, "last_name": m.Last, "email": m.Email, "is_email_bouncing": false, "status": "Confirmed"}
}

func listTickets(c *call) (any, error) {
	c.filterBy("client_id", "client.id")
	return list(c, c.Tickets, func(t *msp.Ticket) object {
		return object{
			"ticket_id": t.LifecycleID, "external_id": t.SourceID, "summary": t.Summary, "board": t.Board,
			"status": t.Status, "priority": t.Priority, "record_updated_at": stamp(t.UpdatedAt),
		}
	}, listing.Fields[*msp.Ticket]{
		"client.id": func(t *msp.Ticket) any {
			return ifAny(t.Client, func(client *msp.Client) string { return client.LifecycleID })
		},
		"board_name": func(t *msp.Ticket) any { return t.Board },
	})
}

func listOpportunities(c *call) (any, error) {
	clientID := c.Values.Get("client_id")
	wanted := those(c.Opportunities, func(o *msp.Opportunity) bool {
		return o.Client.LifecycleID == clientID && (o.Active() || c.Values.Get("include_inactive") == "true")
	})
	return object{"data": each(wanted, func(o *msp.Opportunity) object {
		return object{"opportunity_id": o.ID, "title": o.Title, "status": o.Stage, "is_linked": false}
	})}, nil
}
