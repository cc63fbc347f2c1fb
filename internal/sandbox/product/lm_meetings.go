package product

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

func meetingRoutes() routes {
	const all, one = cs + "/meetings", cs + "/meetings/{id}"
	create, update := on((*call).keyedClient, createMeeting), on(pathMeeting, updateMeeting)
	return routes{
		"GET " + all:                                 listMeetings,
		"POST " + all:                                create,
		"POST " + cs2 + "/meetings":                  create,
		"GET " + one:                                 show(pathMeeting, meetingDetail),
		"PUT " + one:                                 update,
		"PUT " + cs2 + "/meetings/{id}":              update,
		"DELETE " + one:                              remove(pathMeeting, func(c *call) *[]*msp.Meeting { return &c.Meetings }),
		"PUT " + one + "/completion-status":          change(pathMeeting, func(c *call, m *msp.Meeting) { m.Complete = c.Body.Get("is_completed").Bool() }),
		"POST " + one + "/attendees/users":           on(pathMeeting, changeUsers),
		"POST " + one + "/attendees/users/delete":    on(pathMeeting, changeUsers),
		"POST " + one + "/attendees/contacts":        on(pathMeeting, changeContacts),
		"POST " + one + "/attendees/contacts/delete": on(pathMeeting, changeContacts),
		"GET " + cs + "/meeting-types": func(c *call) (any, error) {
			return list(c, meetingTypes(), func(name string) object { return meetingType(name, c.Members[0].Record) })
		},
	}
}

// meetingTypes are the built-in ones, whose names serve as their ids.
func meetingTypes() []string {
	return []string{"BusinessReview", "AnnualBusinessReview", "Discovery", "Onboarding", "CheckIn", "PhoneCall", "ProjectMeeting"}
}

func meetingType(name string, dates msp.Record) object {
	return object{"meeting_type_id": name, "label": name, "record_created_at": stamp(dates.CreatedAt), "record_updated_at": stamp(dates.CreatedAt)}
}

func pathMeeting(c *call) (*msp.Meeting, error) { return find(c.Meetings, "meeting", c.idAt(0)) }

func listMeetings(c *call) (any, error) {
	attendees := c.Values.Get("include_attendees")
	view := func(m *msp.Meeting) object {
		return with(meeting(m), either(attendees == "true", object{"attendees": meetingAttendees(m)}, nil))
	}
	return c.page(attendees, func() *listing.Table {
		return listing.NewTable(c.Meetings, view, clientFields(func(m *msp.Meeting) *msp.Client { return m.Client }), listing.Fields[*msp.Meeting]{
			"status": func(m *msp.Meeting) any {
				return either(m.Complete, "Completed", c.dueStatus(m.StartsAt, "Upcoming", "OverDue", "Upcoming", "Upcoming"))
			},
			"meeting_type.id":  func(m *msp.Meeting) any { return m.Type },
			"owned_by.id":      func(m *msp.Meeting) any { return ifAny(m.Owner, userID) },
			"assigned_user_id": func(m *msp.Meeting) any { return accountOwner(m.Client) },
			"account_owner":    func(m *msp.Meeting) any { return ifAny(m.Client.Owner, (*msp.Member).Name) },
			"search":           func(m *msp.Meeting) any { return []string{m.Title, m.Client.Name} },
		})
	})
}

func meeting(m *msp.Meeting) object {
	return dated(m.Record, object{
		"client": labelled(m.Client), "title": m.Title, "type": m.Type, "starts_at": stamp(m.StartsAt), "ends_at": stamp(m.EndsAt),
		"agenda_json": orNull(m.Agenda), "is_complete": m.Complete, "owned_by": ifAny(m.Owner, userID),
		"user_attendees_count": len(m.Users), "contact_attendees_count": len(m.Contacts), "external_attendees_count": len(m.Guests),
	})
}

func meetingAttendees(m *msp.Meeting) []object {
	attendee := func(kind, name string) object { return object{"attendee_type": kind, "display_name": name} }
	return slices.Concat(
		each(m.Users, func(u *msp.Member) object { return with(attendee("User", u.Name()), object{"user_id": u.UserID}) }),
		each(m.Contacts, func(p *msp.Contact) object { return with(attendee("Contact", p.Name()), object{"contact_id": p.ID}) }),
		each(m.Guests, func(email string) object { return attendee("External", email) }),
	)
}

func meetingDetail(m *msp.Meeting) object {
	return object{"meeting": with(meeting(m), object{
		"meeting_type": meetingType(m.Type, m.Record), "user_attendee_ids": each(m.Users, userID),
		"external_attendees": append([]string{}, m.Guests...),
		"contact_attendees": each(m.Contacts, func(p *msp.Contact) object {
			return object{"id": p.ID, "label": p.Name(), "email": p.Email, "is_deleted": false}
		}),
	})}
}

func createMeeting(c *call, client *msp.Client) (any, error) {
	made := &msp.Meeting{Record: c.NewRecord(), Client: client, Owner: c.keyUser(), Title: "Untitled Meeting", Type: "BusinessReview"}
	if _, err := updateMeeting(c, made); err != nil {
		return nil, err
	}
	c.Meetings = append(c.Meetings, made)
	return idOnly(made), nil
}

func updateMeeting(c *call, meeting *msp.Meeting) (any, error) {
	m := *meeting
	m.Title, m.Type, m.UpdatedAt = cmp.Or(c.Body.Get("title").Str, m.Title), cmp.Or(c.Body.Get("type").Str, m.Type), c.Today
	if !slices.Contains(meetingTypes(), m.Type) {
		return nil, refusal.NotFound("meeting type", m.Type)
	}
	set(&m.StartsAt, c.Body.Get("starts_at"), asTime)
	set(&m.EndsAt, c.Body.Get("ends_at"), asTime)
	set(&m.Agenda, c.Body.Get("agenda_json"), asText)
	if err := c.invite(&m); err != nil {
		return nil, err
	}
	*meeting = m
	return object{"anchor_meeting_deleted": false}, nil
}

func (c *call) invite(m *msp.Meeting) error {
	var ownerErr, usersErr, contactsErr error
	if owner := c.Body.Get("owned_by"); owner.IsObject() {
		m.Owner, ownerErr = c.user(owner)
	} else if owner.Exists() {
		m.Owner = nil
	}
	if keys := c.Body.Get("user_attendee_keys"); keys.IsArray() {
		m.Users, usersErr = resolve(keys, c.user)
	}
	if keys := c.Body.Get("contact_attendee_keys"); keys.IsArray() {
		m.Contacts, contactsErr = resolve(keys, contactOf(m.Client))
	}
	if guests := c.Body.Get("external_attendees"); guests.IsArray() {
		m.Guests = each(guests.Array(), asText)
	}
	return errors.Join(ownerErr, usersErr, contactsErr)
}

func contactOf(client *msp.Client) func(gjson.Result) (*msp.Contact, error) {
	return func(key gjson.Result) (*msp.Contact, error) {
		if id := key.Get("id").Str; id != "" {
			return find(client.Contacts, "contact", id)
		}
		return findBy(client.Contacts, "contact", key.Get("email").Str, func(p *msp.Contact) string { return p.Email })
	}
}

func changeUsers(c *call, m *msp.Meeting) (any, error) {
	users, err := resolve(c.Body.Get("user_keys"), c.user)
	return object{"user_ids": each(addOrRemove(c, &m.Users, users), userID)}, err
}

func changeContacts(c *call, m *msp.Meeting) (any, error) {
	contacts, err := resolve(c.Body.Get("contact_keys"), contactOf(m.Client))
	return object{"contact_ids": each(addOrRemove(c, &m.Contacts, contacts), (*msp.Contact).Key)}, err
}

// addOrRemove takes the items off the list on a route that ends in /delete. Otherwise it adds those that the list lacks.
func addOrRemove[T comparable](c *call, list *[]T, items []T) (added []T) {
	for _, item := range items {
		if strings.HasSuffix(c.Route, "/delete") {
			*list = without(*list, item)
		} else if !slices.Contains(*list, item) {
			*list, added = append(*list, item), append(added, item)
		}
	}
	return added
}
