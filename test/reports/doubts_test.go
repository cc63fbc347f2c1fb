package reports_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestOnlyASuccessorSettlesARenewal(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		ends, otherStarts  int // days from today
		isSettled, isNoted bool
	}{
		"renewed ahead": {27, 28, true, false}, "renewed lately": {-7, -6, true, false},
		"a namesake that ran alongside": {-7, -500, false, false}, "one that began two weeks early": {-7, -21, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
			client := inEveryProduct(box.Data())
			box.Edit(func(data *msp.MSP) {
				first := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Client == client })]
				first.Name, first.Status, first.AutoRenews, first.Hidden = "Firewall care", "Active", false, false
				first.StartsAt, first.EndsAt = data.Today.AddDate(-2, 0, 0), data.Today.AddDate(0, 0, test.ends)
				other := *first
				other.ID, other.StartsAt, other.EndsAt = data.NewRecord().ID, data.Today.AddDate(0, 0, test.otherStarts), data.Today.AddDate(2, 0, 0)
				data.Agreements = append(data.Agreements, &other)
			})
			session, arguments := harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID}
			result, words := report(t, session, arguments)
			if strings.Contains(words, "Firewall care") == test.isSettled {
				t.Errorf("settled is %v, but the review says:\n%s", test.isSettled, words)
			}
			if notes := result.Get("notes").Raw; strings.Contains(notes, "end Firewall care, but Firewall care") != test.isNoted {
				t.Errorf("noted is %v, but the notes are %s", test.isNoted, notes)
			}
			if test.ends > 0 {
				wantAll(t, session.OK(t, "scalepad_client_brief", arguments), `"has_successor":true`)
			}
		})
	}
}

func TestAReviewShowsAContractThatNoAgreementStandsFor(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		status   string
		isSynced bool
	}{"beside an old one by hand": {"ACTIVE", false}, "signed": {"SIGNED", false}, "beside an old synced one": {"ACTIVE", true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
			client := inEveryProduct(box.Data())
			box.Edit(func(data *msp.MSP) {
				contract := client.Contracts[0]
				contract.Name, contract.Status, contract.EndsAt = "Firewall care", test.status, data.Today.AddDate(0, 0, 27)
				old := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Client == client })]
				old.Name, old.Status, old.Contract, old.Hidden, old.EndsAt = contract.Name, "Inactive", nil, false, data.Today.AddDate(-1, 0, 0)
				if data.Agreements = []*msp.Agreement{old}; test.isSynced {
					old.Contract = contract
				}
			})
			_, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
			wantAll(t, words, "Firewall care")
		})
	}
}

func TestAnAdministratorsOtherAccountIsNoOpenAdministrator(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		for i, seat := range data.Seats { // one person's, and only those without rights lack two-step sign-in
			seat.Contact, seat.Admin, seat.MFA = seat.Licence.Client.Contacts[0], i%2 == 0, i%2 == 0
		}
	})
	_, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	if wantAll(t, words, "only a password"); strings.Contains(words, "Require two-step sign-in for one administrator") {
		t.Errorf("the review says:\n%s", words)
	}
}

func TestAnotherContractsCopyStandsForNoContract(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		other := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Contract == client.Contracts[0] })]
		uncopied, ends := client.Contracts[1], data.Today.AddDate(0, 0, 27)
		uncopied.Name, uncopied.Status, uncopied.StartsAt, uncopied.EndsAt = "Firewall care", "ACTIVE", other.StartsAt, ends
		other.Status, other.Hidden, other.EndsAt, other.Contract.Status = "Active", false, ends, "EXPIRED"
		data.Agreements = []*msp.Agreement{other}
	})
	result, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, words, "Firewall care")
	wantAll(t, result.Get("notes").Raw, "no active copy")
}

func TestAHiddenAgreementHidesItsContractUnderAnyNameButNoLaterTerm(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		contract := client.Contracts[0]
		contract.Name, contract.Status, contract.EndsAt = "Firewall care", "ACTIVE", data.Today.AddDate(0, 0, 27)
		copied := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Contract == contract })]
		copied.Name, copied.Hidden = "IT", true

		later := client.Contracts[1]
		later.Name, later.Status, later.EndsAt = "Phone care", "ACTIVE", contract.EndsAt
		old := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Contract == later })]
		old.Name, old.Status, old.Hidden, old.SourceID, old.StartsAt = later.Name, "Inactive", true, "77", later.StartsAt.AddDate(-1, 0, 0)
	})
	if _, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID}); strings.Contains(words, "Firewall care") || !strings.Contains(words, "Phone care") {
		t.Errorf("the review says:\n%s", words)
	}
}

func TestAReviewTellsOfSeatsThatBelongToNobody(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		for _, seat := range data.Seats {
			seat.Contact = nil
		}
	})
	result, _ := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, result.Get("notes").Raw, "one person may hold several")
}

func TestAReviewTellsOfTicketsWithNoOpenedDate(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80, Tickets: 100})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		for _, ticket := range data.Tickets[:3] {
			ticket.Client, ticket.OpenedAt = client, time.Time{}
		}
	})
	result, _ := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, result.Get("notes").Raw, "Support may count too few requests.", " 3.")
}

func TestADeviceThatComesBackUnderANewIDIsNoChange(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	h.snapshots(t, h.addDevice, func(data *msp.MSP) {
		old := h.client.Devices[len(h.client.Devices)-1]
		again := data.AddDevice(h.client, data.Today)
		again.Name, again.Serial, again.Hidden = old.Name, old.Serial, false
		data.RemoveDevice(old)
		h.addDevice(data)
		h.client.Contacts[0].ID = data.NewRecord().ID
	})
	h.backdate(t, 10, 0)
	result, words := report(t, harness.StartStdio(t, h.env, harness.Client{}), object{"client": h.client.ID, "from": h.ago(60), "to": h.ago(1)})
	wantAll(t, words, "Devices added 1")
	wantAll(t, result.Get("notes").Raw, "leaves out 1 device that came back", "leaves out 1 contact that came back", "a duplicate device or person")
	if strings.Contains(words, "Devices removed") {
		t.Errorf("a device counts as removed:\n%s", words)
	}
}
