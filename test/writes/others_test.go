package writes_test

import (
	"cmp"
	"net/http"
	"slices"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// emptyMeeting returns a meeting without contacts, and three of its client's contacts.
func (r *rig) emptyMeeting() (*msp.Meeting, []*msp.Contact) {
	meeting := r.Data().Meetings[0]
	r.Edit(func(*msp.MSP) { meeting.Contacts = nil })
	return meeting, meeting.Client.Contacts[:3]
}

func byEmail(meeting *msp.Meeting, contact *msp.Contact) []object {
	return []object{{"email": contact.Email, "client_key": object{"id": meeting.Client.LifecycleID}}}
}

func TestUndoLeavesAContactWhoReplacedOneGivenByEmail(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	meeting, contacts := r.emptyMeeting()
	invite := object{"id": meeting.ID, "contact_attendee_keys": byEmail(meeting, contacts[0])}
	if s.undo(s.ok("lm_meetings_update", invite)); len(meeting.Contacts) != 0 {
		t.Error("the contact was not removed")
	}
	receipt := s.ok("lm_meetings_update", invite)
	r.Edit(func(*msp.MSP) { meeting.Contacts = contacts[1:2] })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its contact_attendee_keys")
}

func TestUndoLeavesAValueThatItCannotCompare(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, task, members := r.unasked(), r.Data().ActionItems[0], r.Data().Members
	r.Edit(func(*msp.MSP) { task.Assignees = members[:1] })
	receipt := s.ok("lm_action_items_update", object{"id": task.ID, "assigned_user_keys": members[1].Email})
	r.Edit(func(*msp.MSP) { task.Assignees = members[2:3] })
	r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: "users", Status: http.StatusForbidden})
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "not known whether someone has since changed")
}

func TestUndoOfALinkByEmailOrSerialLeavesOtherPeoplesLinks(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, members, initiative := r.unasked(), r.Data().Members, r.Data().Initiatives[0]
	meeting, contacts := r.emptyMeeting()
	devices := initiative.Client.Devices
	r.Edit(func(*msp.MSP) { meeting.Users, initiative.Assets = slices.Clone(members[:3]), nil })
	receipt := s.ok("write", batch(
		step("lm_meetings_contact_attendees_add", object{"id": meeting.ID, "contact_keys": byEmail(meeting, contacts[0])}),
		step("lm_meetings_user_attendees_remove", object{"id": meeting.ID, "user_keys": members[0].Email}),
		step("lm_initiatives_assets_attach", object{"initiative_id": initiative.ID, "hardware_keys": []object{{
			"unique_key": object{"serial_number": devices[0].Serial, "model": devices[0].Model.Number, "manufacturer": devices[0].Model.Manufacturer},
		}}})))
	s.ok("write", batch(
		step("lm_meetings_contact_attendees_add", object{"id": meeting.ID, "contact_keys": object{"id": contacts[1].ID}}),
		step("lm_meetings_user_attendees_remove", object{"id": meeting.ID, "user_keys": members[1].UserID}),
		step("lm_initiatives_assets_attach", object{"initiative_id": initiative.ID, "hardware_keys": devices[1].ID})))
	s.undo(receipt)
	if !slices.Equal(meeting.Contacts, contacts[1:2]) || !slices.Equal(meeting.Users, []*msp.Member{members[2], members[0]}) || len(initiative.Assets) != 1 {
		t.Errorf("%d contacts, %d users and %d assets are left", len(meeting.Contacts), len(meeting.Users), len(initiative.Assets))
	}
}

func TestUndoLeavesWhatSomeoneHasAddedToAValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, initiative, buyer := r.unasked(), r.Data().Initiatives[0].ID, r.Data().Quoter["contacts"][0]["id"]
	for tool, writes := range map[string][2]object{
		"lm_initiatives_schedule_update": {
			{"id": initiative, "fiscal_quarter": object{"year": 2100, "quarter": 3}},
			{"id": initiative, "target_start_date": "2100-08-02", "target_end_date": "2100-08-06", "target_precision": "Day"},
		},
		"quoter_contacts_update": {
			{"id": buyer, "billing_address": object{"city": "Lyon"}},
			{"id": buyer, "billing_address": object{"address_line_2": "Third floor"}},
		},
	} {
		receipt := s.ok(tool, writes[0])
		s.ok(tool, writes[1])
		contains(t, s.Call(t, "scalepad_write", object{"undo": receipt.Get("write_id").Str}).Text, "nothing of", "someone has since changed")
	}
}

func TestUndoSeesLaterWorkOnACreateWhoseAnswerWasLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	r.Inject(sandbox.Fault{Method: http.MethodPost, Drop: true, Times: 1})
	made := s.ok("quoter_items_create", object{"name": "Ours", "category_id": r.Data().Quoter["categories"][0]["id"]})
	s.ok("quoter_items_update", object{"id": made.Get("id").Value(), "description": "Their work"})
	s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "since changed its description")
}

func TestADeleteOfManySeesAnEditThatTheirListLacks(t *testing.T) {
	t.Parallel()
	for _, n := range []int{6, 21} {
		r := newRig(t, 3)
		s, ids := r.plain(), r.unasked().ok("write", r.creates("Old", n)).Get("created")
		offer := s.ok("write", forEach("SELECT value AS id FROM json_each('"+ids.Raw+"')", step("lm_initiatives_delete", object{"id": "{{row.id}}"})))
		r.Edit(func(data *msp.MSP) {
			edited := data.Initiatives[len(data.Initiatives)-1]
			if edited.Summary = "Keep this"; n > 20 { // a few records are read one by one, and need no date
				edited.UpdatedAt = edited.UpdatedAt.AddDate(0, 0, 1)
			}
		})
		contains(t, s.Call(t, "scalepad_write", object{"confirm": offer.Get("confirm").Str}).Text, `"changed":1`)
		r.expectMadeOnce("Old", 1)
	}
}

func TestUndoOfAControlMapCreateNamesWhatItCannotCheck(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, client := r.plain(), complianceClient(r.Data()).ClientID
	for tool, arguments := range map[string]object{"cm_risks_create": {"name": "Ours"}, "cm_action_items_create": {"weakness_name": "Ours"}, "cm_controls_create": {"name": "Ours"}} {
		arguments["client_id"] = client
		contains(t, s.undo(s.ok(tool, arguments)).Get("plan").Str, "mappings cannot be read, and any that there are go with the record")
	}
}

func TestUndoLeavesAControlMapActionItemThatHasGainedRequirements(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	r.answer("GET /controlmap/v1/clients/{client}/action-items/{id}", `{"weakness_name":"Ours","requirements":["CC6.1"]}`)
	s := r.unasked()
	made := s.ok("cm_action_items_create", object{"client_id": complianceClient(r.Data()).ClientID, "weakness_name": "Ours"})
	s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "since added requirements (1)")
}

func TestAnUndoThatIsSentAgainStillLeavesLaterWork(t *testing.T) {
	t.Parallel()
	for _, later := range []string{"", "Theirs"} {
		r := newRig(t, 5)
		s, goal := r.unasked(), r.Data().Goals[0]
		want := cmp.Or(later, goal.Title)
		receipt := s.ok("write", batch(step("lm_goals_update", object{"id": goal.ID, "title": "Ours"}), step("lm_notes_delete", object{"id": r.Data().Notes[0].ID})))
		r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusServiceUnavailable, Times: 1})
		id := s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.OutcomeUnknown).Get("details.resume").Str
		r.Edit(func(*msp.MSP) { goal.Title = cmp.Or(later, goal.Title) })
		if s.Call(t, "scalepad_write", object{"resume": id, "again": true}); goal.Title != want {
			t.Errorf("the title is %q, want %q", goal.Title, want)
		}
	}
}
