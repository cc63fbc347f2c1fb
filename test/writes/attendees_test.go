package writes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestUndoReversesAnUpdateAndALinkOfOneList(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, meeting, users := r.unasked(), r.Data().Meetings[0], r.Data().Members
	contacts := meeting.Client.Contacts
	update := func(field string, value any) object {
		return step("lm_meetings_update", object{"id": meeting.ID, field: value})
	}
	link := func(verb string, user int) object {
		return step("lm_meetings_user_attendees_"+verb, object{"id": meeting.ID, "user_keys": []string{users[user].Email}})
	}
	addOne, onlyOne := update("user_attendee_keys", object{"add": users[1].Email}), update("user_attendee_keys", []string{users[1].Email})
	contact := func(n int) []object {
		return []object{{"email": contacts[n].Email, "client_key": object{"id": meeting.Client.LifecycleID}}}
	}
	for name, steps := range map[string][]object{
		"update, add":    {addOne, link("add", 2)},
		"update, remove": {addOne, link("remove", 0)},
		"add, update":    {link("add", 2), onlyOne},
		"remove, update": {link("remove", 0), onlyOne},
		"contacts": {
			update("contact_attendee_keys", contact(1)),
			step("lm_meetings_contact_attendees_add", object{"id": meeting.ID, "contact_keys": contact(2)}),
		},
	} {
		r.Edit(func(*msp.MSP) { meeting.Users, meeting.Contacts = slices.Clone(users[:1]), slices.Clone(contacts[:1]) })
		undone := s.undo(s.ok("write", batch(steps...)))
		r.Edit(func(*msp.MSP) {
			if !slices.Equal(meeting.Users, users[:1]) || !slices.Equal(meeting.Contacts, contacts[:1]) {
				t.Errorf("%s: the attendees are not as before: %s", name, undone.Raw)
			}
		})
	}

	receipt := s.ok("write", batch(addOne, link("add", 2)))
	r.colleague().ok("write", batch(link("add", 3)))
	if s.undo(receipt); !slices.Equal(meeting.Users, []*msp.Member{users[0], users[3]}) {
		t.Errorf("%d users attend, want the first and the colleague's", len(meeting.Users))
	}
}

func TestAPlanSaysWhichAttendeeGoes(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, meeting, user := r.unasked(), r.Data().Meetings[0], r.Data().Members[0]
	contact := meeting.Client.Contacts[0]
	r.Edit(func(*msp.MSP) { meeting.Users, meeting.Contacts = []*msp.Member{user}, []*msp.Contact{contact} })
	contains(t, s.planOf(step("lm_meetings_update", object{"id": meeting.ID, "contact_attendee_keys": object{"remove": contact.Email}})), `["`+contact.Email+`"] → (erased)`)
	contains(t, s.planOf(step("lm_meetings_contact_attendees_remove", object{"id": meeting.ID, "contact_keys": []object{{"id": contact.ID}}})), contact.Email)
	contains(t, s.planOf(step("lm_meetings_user_attendees_remove", object{"id": meeting.ID, "user_keys": []object{{"id": user.UserID}}})), user.Email)
}

func TestAListByEmailRemovesOnlyThoseThatItLeavesOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.plain()
	users, contacts, _ := r.linkedLists()
	for _, l := range []linked{users, contacts} {
		l.set("AB")
		if plan := s.planOf(l.replace("abc")); strings.Contains(plan, "Erases") || strings.Contains(plan, "removes") {
			t.Errorf("all the %s stay, but the plan says:\n%s", l.name, plan)
		}
		if _, removed, _ := strings.Cut(s.planOf(l.replace("ac")), "removes"); strings.Count(removed, "@") != 1 {
			t.Errorf("one of the %s goes, but the plan removes %q", l.name, removed)
		}
	}
}

func TestUndoOfACreateTellsItsOwnMembersFromAColleagues(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, colleague := r.unasked(), r.colleague()
	users, contacts, devices := r.linkedLists()
	on := func(id string, link object) object {
		arguments := link["arguments"].(object)
		for _, name := range []string{"id", "initiative_id"} {
			if arguments[name] != nil {
				arguments[name] = id
			}
		}
		return link
	}
	data := r.Data()
	meeting := data.Meetings[slices.IndexFunc(data.Meetings, func(m *msp.Meeting) bool { return m.ID == users.add("A")["arguments"].(object)["id"] })]
	initiative := data.Initiatives[slices.IndexFunc(data.Initiatives, func(i *msp.Initiative) bool { return i.ID == devices.add("A")["arguments"].(object)["initiative_id"] })]
	meetingClient, initiativeClient := object{"id": meeting.Client.LifecycleID}, object{"id": initiative.Client.LifecycleID}
	for _, c := range []struct {
		linked
		create object
	}{
		{devices, step("lm_initiatives_create", object{"client_key": initiativeClient, "name": "New"})},
		{users, step("lm_meetings_create", object{"client_key": meetingClient, "title": "New"})},
		{users, step("lm_meetings_create", object{"client_key": meetingClient, "title": "New", "user_attendee_keys": []string{r.Data().Members[0].Email}})},
		{contacts, step("lm_meetings_create", object{"client_key": meetingClient, "title": "New"})},
	} {
		for _, stops := range []bool{false, true} {
			steps := []object{c.create, on("{{step1.id}}", c.add("bC"))}
			if stops {
				steps = append(steps, step("lm_goals_archive", object{"goal_id": "00000000-0000-4000-8000-000000000000"}))
			}
			result := gjson.Parse(s.Call(t, "scalepad_write", object{"steps": steps, "again": true}).Text)
			if stops {
				result = result.Get("details")
			}
			id := result.Get("steps.0.result.id").Str
			colleague.ok("write", batch(on(id, c.add("D"))))
			s.fails("write", object{"undo": result.Get("write_id").Str}, fault.InvalidArguments, "someone has since")
			colleague.ok("write", batch(on(id, c.remove("D"))))
			contains(t, s.undo(result).Raw, "delete 1 ")
		}
	}
}
