package writes_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/test/harness"
)

// linked is a list that links change. Its members are the letters A to E: a capital names one by its id, and a small letter by its email or serial number.
type linked struct {
	name        string
	add, remove func(letters string) object
	replace     func(letters string) object // nil if no update sets the list
	set         func(letters string)
	holds       func() string
}

const allMembers = "ABCDE"

func lettered[T any](letters string, one func(n int, byID bool) T) (all []T) {
	for _, letter := range letters {
		n := strings.Index(allMembers, strings.ToUpper(string(letter)))
		all = append(all, one(n, letter < 'a'))
	}
	return all
}

func (r *rig) lettersOf(holds func(n int) bool) (letters string) {
	r.Edit(func(*msp.MSP) {
		for n := range len(allMembers) {
			if holds(n) {
				letters += allMembers[n : n+1]
			}
		}
	})
	return letters
}

// linkedLists returns a meeting's users and contacts, and an initiative's devices.
func (r *rig) linkedLists() (users, contacts, devices linked) {
	data := r.Data()
	meeting := data.Meetings[slices.IndexFunc(data.Meetings, func(m *msp.Meeting) bool { return len(m.Client.Contacts) >= len(allMembers) })]
	initiative := data.Initiatives[slices.IndexFunc(data.Initiatives, func(i *msp.Initiative) bool { return len(i.Client.Devices) >= len(allMembers) })]
	staff, people, hardware := data.Members, meeting.Client.Contacts, initiative.Client.Devices
	steps := func(target object, key func(int, bool) object) func(tool, argument string) func(string) object {
		return func(tool, argument string) func(string) object {
			return func(letters string) object {
				arguments := object{argument: lettered(letters, key)}
				maps.Copy(arguments, target)
				return step(tool, arguments)
			}
		}
	}
	either := func(byID bool, id string, other object) object {
		if byID {
			return object{"id": id}
		}
		return other
	}
	ofUsers := steps(object{"id": meeting.ID}, func(n int, byID bool) object { return either(byID, staff[n].UserID, object{"email": staff[n].Email}) })
	ofContacts := steps(object{"id": meeting.ID}, func(n int, byID bool) object { return either(byID, people[n].ID, byEmail(meeting, people[n])[0]) })
	ofDevices := steps(object{"initiative_id": initiative.ID}, func(n int, byID bool) object {
		d := hardware[n]
		return either(byID, d.ID, object{"unique_key": object{"serial_number": d.Serial, "model": d.Model.Number, "manufacturer": d.Model.Manufacturer}})
	})
	users = linked{
		"users", ofUsers("lm_meetings_user_attendees_add", "user_keys"), ofUsers("lm_meetings_user_attendees_remove", "user_keys"),
		ofUsers("lm_meetings_update", "user_attendee_keys"),
		func(letters string) {
			r.Edit(func(*msp.MSP) { meeting.Users = lettered(letters, func(n int, _ bool) *msp.Member { return staff[n] }) })
		},
		func() string {
			return r.lettersOf(func(n int) bool { return slices.Contains(meeting.Users, staff[n]) })
		},
	}
	contacts = linked{
		"contacts", ofContacts("lm_meetings_contact_attendees_add", "contact_keys"), ofContacts("lm_meetings_contact_attendees_remove", "contact_keys"),
		ofContacts("lm_meetings_update", "contact_attendee_keys"),
		func(letters string) {
			r.Edit(func(*msp.MSP) {
				meeting.Contacts = lettered(letters, func(n int, _ bool) *msp.Contact { return people[n] })
			})
		},
		func() string {
			return r.lettersOf(func(n int) bool { return slices.Contains(meeting.Contacts, people[n]) })
		},
	}
	devices = linked{
		"devices", ofDevices("lm_initiatives_assets_attach", "hardware_keys"), ofDevices("lm_initiatives_assets_detach", "hardware_keys"), nil,
		func(letters string) {
			r.Edit(func(*msp.MSP) {
				initiative.Assets = lettered(letters, func(n int, byID bool) msp.Asset {
					return msp.Asset{Device: hardware[n], Role: "Replacement", BySerial: !byID}
				})
			})
		},
		func() string {
			return r.lettersOf(func(n int) bool {
				return slices.ContainsFunc(initiative.Assets, func(asset msp.Asset) bool { return asset.Device == hardware[n] })
			})
		},
	}
	return users, contacts, devices
}

func (l linked) expect(t *testing.T, when, want string) {
	t.Helper()
	if got := l.holds(); got != want {
		t.Errorf("%s: the %s are %q, want %q", when, l.name, got, want)
	}
}

// lose makes a batch whose step at this place gets a 502. With blind, the reads fail from then on, so the call cannot find out what happened.
func (r *rig) lose(s session, steps []object, at int, isApplied, blind bool) (id string) {
	tool, _ := catalog.Load().Lookup("scalepad_" + steps[at]["tool"].(string))
	lost := sandbox.Fault{Method: tool.Method, Route: tool.Path, Times: 1, Status: http.StatusBadGateway, Applied: isApplied}
	for _, earlier := range steps[:at] {
		if earlier["tool"] == steps[at]["tool"] {
			lost.Skip++
		}
	}
	unblind := make(chan func(), 1)
	if blind {
		lost.Edit = func(*msp.MSP) {
			unblind <- r.Inject(sandbox.Fault{Method: http.MethodGet, Status: http.StatusForbidden})
		}
	}
	defer r.Inject(lost)()
	result := gjson.Parse(s.Call(r.t, "scalepad_write", object{"steps": steps, "again": true}).Text)
	if len(unblind) > 0 {
		(<-unblind)()
	}
	if id = cmp.Or(result.Get("write_id").Str, result.Get("details.write_id").Str); id == "" {
		r.t.Fatalf("%s\n%s", encode(steps), result.Raw)
	}
	return id
}

func TestUndoOfAResumedLinkLeavesWhatAColleagueMovedMeanwhile(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, contacts, devices := r.linkedLists()
	for _, l := range []linked{users, contacts, devices} {
		for _, c := range []struct {
			link                   object
			start, meanwhile, want string
		}{
			{l.add("c"), "AB", "ABD", "ABD"}, {l.add("C"), "AB", "ABD", "ABD"}, {l.remove("a"), "AB", "A", "A"},
			{l.remove("AB"), "A", "AB", "AB"}, {l.add("ab"), "A", "", ""}, // the colleague moves a member that the link names
		} {
			l.set(c.start)
			id := r.lose(s, []object{c.link}, 0, false, false)
			l.set(c.meanwhile)
			// A list that the record itself shows has changed since the plan, so the link is held back.
			if resumed := s.Call(t, "scalepad_write", object{"resume": id}); resumed.Note != fault.NotConfirmed {
				s.undo(gjson.Parse(resumed.Text))
			}
			l.expect(t, encode(c.link), c.want)
		}
	}
}

func TestALostLinkByEmailOrSerialIsSettled(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, contacts, devices := r.linkedLists()
	for _, l := range []linked{users, contacts, devices} {
		for _, link := range []object{l.add("bc"), l.remove("ac")} {
			l.set("AB")
			id := r.lose(s, []object{link}, 0, true, true)
			contains(t, s.ok("write", object{"resume": id}).Raw, "the change was made")
			s.ok("write", object{"undo": id})
			l.expect(t, encode(link), "AB")
		}
	}

	// A colleague adds one of two members, which is not what the lost link would have left.
	users.set("A")
	id := r.lose(s, []object{users.add("bc")}, 0, false, true)
	users.set("AB")
	s.fails("write", object{"undo": id}, fault.InvalidArguments, "it is not known whether")
}

func TestUndoNamesAMemberThatItCannotLookUp(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, _, _ := r.linkedLists()
	users.set("A")
	lost := r.lose(s, []object{users.add("b")}, 0, true, true)
	receipt := s.ok("write", batch(users.add("c")))
	r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: "users", Status: http.StatusForbidden})
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "not known whether", r.Data().Members[2].Email)
	s.fails("write", object{"undo": lost}, fault.InvalidArguments, "not known whether lm_meetings_user_attendees_add was applied")
	users.expect(t, "in the end", "ABC")
}

func TestUndoFollowsAMemberThroughAllStepsAndRows(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, _, devices := r.linkedLists()
	devices.set("ABC")
	s.undo(s.ok("write", batch(devices.remove("ABC"), devices.add("ABD"))))
	devices.expect(t, "detach, attach", "ABC")

	users.set("A")
	receipt := s.ok("write", batch(users.add("bc"), users.remove("B")))
	users.set("ABC")
	s.undo(receipt)
	users.expect(t, "add, remove, and a colleague adds again", "AB")

	for range 3 {
		users.set("AB")
		first, second, third := users.add("cD"), users.remove("aCd"), users.replace("BE")
		first["when"], second["when"], third["when"] = "{{row.a}}", "{{row.b}}", "{{row.c}}"
		s.undo(s.ok("write", forEach("SELECT 1 AS a, 0 AS b, 0 AS c UNION ALL SELECT 0, 1, 0 UNION ALL SELECT 0, 0, 1", first, second, third)))
		users.expect(t, "three rows", "AB")
	}

	link := object{"meeting_id": r.Data().Meetings[0].ID, "goal_id": r.Data().Goals[0].ID}
	s.ok("lm_meetings_goals_detach", link)
	receipt = s.ok("write", batch(step("lm_meetings_goals_attach", link), step("lm_goals_meetings_detach", link)))
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "changed nothing")
}

func TestAMeetingThatIsMadeAgainGetsItsFirstAttendees(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, contacts, _ := r.linkedLists()
	users.set("A")
	contacts.set("A")
	id := users.add("A")["arguments"].(object)["id"].(string)
	r.Edit(func(data *msp.MSP) {
		data.Links = slices.DeleteFunc(data.Links, func(link msp.Link) bool { return slices.Contains(link[:], id) })
	})
	start := snapshot(r.Data())
	undone := s.undo(s.ok("write", batch(users.replace("b"), users.add("c"), contacts.add("b"), contacts.remove("a"), step("lm_meetings_delete", object{"id": id}))))
	expectSame(t, undone.Raw, start, snapshot(r.Data()))
}

func TestAWritesOwnLinksDoNotStopItsUpdateOfTheList(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	_, contacts, _ := r.linkedLists()
	steps := []object{contacts.add("b"), contacts.add("c"), contacts.replace("d")}
	contacts.set("A")
	s.ok("write", object{"resume": r.lose(s, steps, 1, false, false)})
	contacts.expect(t, "resumed", "D")

	contacts.set("A")
	id := r.lose(s, steps, 1, false, false)
	contacts.set("ABE")
	s.fails("write", object{"resume": id}, fault.NotConfirmed, "was changed")
}

func TestRandomLinksAreUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, contacts, devices := r.linkedLists()
	for seed := range harness.Volume(80) {
		dice := rand.New(rand.NewPCG(uint64(seed), 7))
		some := func() (letters string) { // E is the colleague's
			for _, n := range dice.Perm(4)[:1+dice.IntN(3)] {
				letters += choose(dice.IntN, []string{allMembers, "abcde"})[n : n+1]
			}
			return letters
		}
		l := choose(dice.IntN, []linked{users, contacts, devices})
		l.set(some()[dice.IntN(2):])
		start := l.holds()
		var steps []object
		for range 1 + dice.IntN(4) {
			steps = append(steps, choose(dice.IntN, []func(string) object{l.add, l.remove})(some()))
		}
		replaces := l.replace != nil && dice.IntN(2) == 0
		if replaces {
			steps = slices.Insert(steps, dice.IntN(len(steps)+1), l.replace(some()))
		}
		at, isApplied, blind := dice.IntN(len(steps)), dice.IntN(2) == 0, dice.IntN(2) == 0
		story, id := fmt.Sprintf("seed %d: from %q, %s", seed, start, encode(steps)), ""
		if dice.IntN(4) == 0 {
			id = s.ok("write", object{"steps": steps, "again": true}).Get("write_id").Str
		} else {
			id = r.lose(s, steps, at, isApplied, blind)
			story += fmt.Sprintf("\nstep %d is lost: applied %t, blind %t", at+1, isApplied, blind)
		}
		want, joinsAt := start, dice.IntN(3)
		join := func(now int) {
			if now == joinsAt {
				l.set(l.holds() + "E")
				want, story = start+"E", story+"\na colleague adds E"
			}
		}
		if join(0); dice.IntN(2) == 0 {
			resumed := s.Call(t, "scalepad_write", object{"resume": id})
			// Only an update of the whole list must stop at a colleague's change.
			if story += "\nresume: " + resumed.Text; resumed.Note != fault.OK && (!replaces || joinsAt != 0) {
				t.Fatal(story)
			}
		}
		join(1)
		undone := s.Call(t, "scalepad_write", object{"undo": id})
		story += "\nundo: " + undone.Text
		// An update with a lost answer stays unknown beside a colleague's change, and one alone is not undone over it.
		isLeft := replaces && want != start && (strings.Contains(undone.Text, "whether lm_meetings_update was applied") || strings.Contains(undone.Text, "someone has since changed"))
		if got := l.holds(); got != want && (!isLeft || !strings.Contains(got, "E")) {
			t.Fatalf("%s\nthe %s are %q, want %q", story, l.name, got, want)
		}
	}
}

func TestTwoFormsOfAScheduleAreUndoneTogether(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	initiative := r.Data().Initiatives[0]
	dates := step("lm_initiatives_schedule_update", object{"id": initiative.ID, "target_start_date": "2100-08-02", "target_end_date": "2100-08-06", "target_precision": "Day"})
	quarter := step("lm_initiatives_schedule_update", object{"id": initiative.ID, "fiscal_quarter": object{"year": 2101, "quarter": 1}})
	start := snapshot(r.Data())
	for _, s := range []session{r.unasked(), r.asked(harness.Eras()[0], func(string) bool { return true })} {
		for _, steps := range []object{batch(dates, quarter), batch(quarter, dates)} {
			undone := s.undo(s.ok("write", steps))
			if expectSame(t, undone.Raw, start, snapshot(r.Data())); undone.Get("notes").Exists() {
				t.Errorf("the undo says %s", undone.Get("notes").Raw)
			}
		}
	}
}

func TestUndoDropsAnOverrideThatEqualsTheSyncedValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, devices := r.unasked(), r.Data().Clients[0].Devices
	device := devices[slices.IndexFunc(devices, func(d *msp.Device) bool { return !d.PurchasedAt.IsZero() })]
	receipt := s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": device.ID, "purchase_date": device.PurchasedAt.Format("2006-01-02")})
	r.requests()
	s.undo(receipt)
	if !slices.ContainsFunc(r.Requests(), func(sent sandbox.Request) bool { return string(sent.Body) == `{"purchase_date":null}` }) {
		t.Error("the override was not dropped")
	}
	r.expectWrites(1)
}

func TestALostAnswerIsSettledBeforeAnotherRowHidesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	users, _, devices := r.linkedLists()
	for _, c := range []struct {
		linked
		lost object
	}{{devices, devices.add("B")}, {users, users.add("b")}, {users, users.replace("Ab")}} {
		c.set("A")
		tool, _ := catalog.Load().Lookup("scalepad_" + c.lost["tool"].(string))
		wait, remove := step("lm_goals_update", object{"id": r.Data().Goals[0].ID, "title": "Wait"}), c.remove("b")
		c.lost["when"], wait["when"], remove["when"] = "{{row.a}}", "{{row.b}}", "{{row.b}}"
		r.Inject(sandbox.Fault{Method: tool.Method, Route: tool.Path, Times: 1, Status: http.StatusBadGateway, Applied: true})
		r.Inject(sandbox.Fault{Method: http.MethodPut, PathContains: "/goals/", Times: 1, Delay: 300 * time.Millisecond})
		receipt := s.ok("write", forEach("SELECT 1 AS a, 0 AS b UNION ALL SELECT 0, 1", c.lost, wait, remove))
		s.Call(t, "scalepad_write", object{"undo": receipt.Get("write_id").Str})
		c.expect(t, encode(c.lost), "A")
	}
}

func TestALinkWaitsForAnotherCallsEditOfItsList(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	users, _, _ := r.linkedLists()
	users.set("A")
	// The edit has made its last read, and its PUT is on its way.
	sending, front := make(chan struct{}), r.front
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPut {
			close(sending)
			time.Sleep(500 * time.Millisecond)
		}
		front.ServeHTTP(w, request)
	}))
	defer slow.Close()
	editor, linker := r.start(harness.Env{"SCALEPAD_BASE_URL": slow.URL}, harness.Client{}), r.unasked()
	edit := users.replace("B")["arguments"].(object)
	edit["user_attendee_keys"] = object{"add": edit["user_attendee_keys"]}
	edited := make(chan struct{})
	go func() {
		defer close(edited)
		editor.Call(t, "scalepad_lm_meetings_update", edit)
	}()
	select {
	case <-sending:
	case <-edited:
	}
	linker.ok("write", batch(users.add("C")))
	<-edited
	users.expect(t, "after both", "ABC")
}

func TestUndoPinsOnlyTheDateThatHadAnOverride(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, devices := r.unasked(), r.Data().Clients[0].Devices
	id := devices[slices.IndexFunc(devices, func(d *msp.Device) bool { return !d.PurchasedAt.IsZero() })].ID
	s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": id, "warranty_expiry_date": "2040-01-01"})
	receipt := s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": id, "purchase_date": "2001-01-01", "warranty_expiry_date": "2041-01-01"})
	r.requests()
	s.undo(receipt)
	if !slices.ContainsFunc(r.Requests(), func(sent sandbox.Request) bool { return string(sent.Body) == `{"warranty_expiry_date":"2040-01-01"}` }) {
		t.Error("the old override was not set again by itself")
	}
	r.expectWrites(3)
}

func TestALinkThatMayReplaceAnotherNeedsApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	meeting, note, initiative := r.Data().Meetings[0].ID, r.Data().Notes[0].ID, r.Data().Initiatives[0].ID
	var notes atomic.Value
	holds := func(id string) { notes.Store(`{"data":[{"note_id":"` + id + `","title":"Minutes"}]}`) }
	r.answerWith("GET /cs/v1/meetings/{id}/notes", func() string { return notes.Load().(string) })
	s, link := r.plain(), object{"meeting_id": meeting, "note_id": note}
	attach := step("lm_meetings_notes_attach", link)

	holds("first")
	offer := s.ok("lm_meetings_notes_attach", link)
	contains(t, offer.Get("plan").Str, "apart from the meeting's link to its note", "Erases the meeting's link", `"Minutes" (id first)`)
	holds("second")
	s.fails("write", object{"confirm": offer.Get("confirm").Str}, fault.NotConfirmed, "(id second), which was not in the plan")
	r.expectWrites(0)
	receipt := s.ok("write", object{"confirm": s.ok("lm_meetings_notes_attach", link).Get("confirm").Str})
	holds(note)
	contains(t, s.undo(receipt).Raw, "does not bring back", "(id second)")

	same := s.planOf(attach)
	holds("first")
	if plans := same + s.planOf(step("lm_meetings_notes_detach", object{"meeting_id": meeting, "note_id": "first"}), attach); strings.Contains(plans, "Erases") {
		t.Errorf("no link is replaced, but the plans say:\n%s", plans)
	}

	r.answer("GET /cs/v1/notes/{id}", `{"note_id":"`+note+`","title":"Minutes","linked_item":{"id":"other","title":"Kickoff"}}`)
	r.answer("GET /app/v1/tasks/{id}", `{"title":"Call","ticket_link_state":{"status":"Created"}}`)
	contains(t, r.plain().planOf(attach,
		step("lm_initiatives_opportunity_attach", object{"initiative_id": initiative, "opportunity_id": "new"}),
		step("lm_action_items_ticket_attach", object{"action_item_id": r.Data().ActionItems[0].ID, "ticket_id": "new"})),
		`may replace the note's link to another record "Kickoff"`, "may replace the initiative's link", "may replace the action item's link")
}

func TestACreateThatMayReplaceALinkSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	var linked atomic.Bool
	r.answerWith("GET /cs/v1/initiatives/{id}/opportunity", func() string {
		if linked.Load() {
			return `{"opportunity":{"opportunity_id":"old"}}`
		}
		return `{"opportunity":null}`
	})
	s := r.plain()
	create := step("lm_initiatives_opportunity_create", object{"initiative_id": r.Data().Initiatives[0].ID, "field_values": []object{{"key": "title", "value": "New"}}})
	if plan := s.planOf(create); strings.Contains(plan, "Erases") {
		t.Errorf("no link is replaced, but the plan says:\n%s", plan)
	}
	linked.Store(true)
	contains(t, s.planOf(create), "Erases the initiative's link to its opportunity", "(id old)")
}
