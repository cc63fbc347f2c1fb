package writes_test

import (
	"slices"
	"testing"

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
