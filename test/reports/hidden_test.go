package reports_test

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// everyColumn returns blocks that together read all that a client's block may read, with one column of the answer for each.
func everyColumn() (blocks []object) {
	for _, table := range tables.All() {
		if table.Internal || !table.IsAboutClients() {
			continue
		}
		var selects []string
		for _, column := range table.Columns {
			// The sandbox makes a ticket's source and a device's last login up from their contact.
			if !column.Internal && !slices.Contains([]string{"tickets.source", "devices.user"}, table.Name+"."+column.Name) {
				selects = append(selects, fmt.Sprintf(`SELECT '%[1]s.%[2]s', count(*), count("%[2]s"), count(DISTINCT "%[2]s"), sum(length(CAST("%[2]s" AS TEXT))), `+
					`sum(unicode(substr(CAST("%[2]s" AS TEXT), -1))) FROM %[1]s`, table.Name, column.Name))
			}
		}
		blocks = append(blocks, object{"heading": table.Name, "show": "table", "sql": strings.Join(selects, " UNION ALL ")})
	}
	return blocks
}

func TestAPageIsTheSameWhetherRecordsAreHiddenOrGone(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	page := func() (all []string) {
		const maxBlocks = 20
		session := harness.StartStdio(t, env, harness.Client{})
		for blocks := range slices.Chunk(everyColumn(), maxBlocks) {
			_, words := report(t, session, object{"client": client.ID, "blocks": blocks})
			all = append(all, strings.Fields(words)...)
		}
		return all
	}
	box.Edit(func(data *msp.MSP) {
		for i, job := range slices.DeleteFunc(slices.Clone(data.Backups), func(job *msp.Backup) bool { return job.Client != client || job.Device == nil })[:2] {
			job.Device.Hidden, job.Matched, job.DeviceName = true, i == 0, job.Device.Name
			job.LastStatus, job.LastAt, job.TroubleDays = "Failure", data.Today, 120
		}
		for i, contact := range client.Contacts {
			contact.Hidden = i%2 == 0
		}
		data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Client == client && a.Contract != nil })].Hidden = true
		for i, initiative := range data.Initiatives {
			// A budget is what the client would pay, whichever devices it is for.
			initiative.Client, initiative.Internal, initiative.Recurring = client, i%2 == 0, nil
			initiative.Budget, initiative.Assets = []msp.BudgetLine{{CostType: "Fixed", Cents: 10000}}, nil
			for _, device := range client.Devices {
				if device.Hidden {
					initiative.Assets = append(initiative.Assets, msp.Asset{Device: device, Role: "Related"})
				}
			}
		}
	})
	hidden := page()
	box.Edit(func(data *msp.MSP) { removeHidden(data, client) })
	gone := page()
	for i := range min(len(hidden), len(gone)) {
		if hidden[i] != gone[i] {
			t.Fatalf("hidden: %v\ngone:   %v", hidden[max(i-12, 0):i+1], gone[max(i-12, 0):i+1])
		}
	}
	wantAll(t, strings.Join(hidden, " "), "backup_days.failed_jobs 365", "tickets.contact ", "devices.assigned_to ", "saas_users.has_mfa ")
}

func removeHidden(data *msp.MSP, client *msp.Client) {
	isHiddenDevice := func(device *msp.Device) bool { return device != nil && device.Hidden }
	isHiddenContact := func(contact *msp.Contact) bool { return contact != nil && contact.Hidden }
	isHiddenContract := func(contract *msp.Contract) bool {
		return slices.ContainsFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Hidden && a.Contract == contract })
	}
	data.Devices, client.Devices = slices.DeleteFunc(data.Devices, isHiddenDevice), slices.DeleteFunc(client.Devices, isHiddenDevice)
	data.Contacts, client.Contacts = slices.DeleteFunc(data.Contacts, isHiddenContact), slices.DeleteFunc(client.Contacts, isHiddenContact)
	data.Contracts, client.Contracts = slices.DeleteFunc(data.Contracts, isHiddenContract), slices.DeleteFunc(client.Contracts, isHiddenContract)
	data.Backups = slices.DeleteFunc(data.Backups, func(job *msp.Backup) bool { return isHiddenDevice(job.Device) })
	data.Seats = slices.DeleteFunc(data.Seats, func(seat *msp.Seat) bool { return isHiddenContact(seat.Contact) })
	for _, device := range data.Devices {
		if isHiddenContact(device.User) {
			device.User = nil
		}
	}
	for _, ticket := range data.Tickets {
		if isHiddenContact(ticket.Contact) {
			ticket.Contact = nil
		}
		if isHiddenContract(ticket.Contract) {
			ticket.Contract = nil
		}
	}
	for _, initiative := range data.Initiatives {
		initiative.Assets = nil
		data.ActionItems = slices.DeleteFunc(data.ActionItems, func(task *msp.ActionItem) bool { return initiative.Internal && data.Linked(initiative.ID, task.ID) })
	}
	data.Agreements = slices.DeleteFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Hidden })
	data.Initiatives = slices.DeleteFunc(data.Initiatives, func(i *msp.Initiative) bool { return i.Internal })
}

func TestHistoryLeavesOutWhatWasHiddenSinceTheLastSnapshot(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 2, Devices: 20})
	env = env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})
	client := box.Data().Clients[0]
	for _, title := range []string{"Clerk", "Secret agent"} {
		box.Edit(func(*msp.MSP) { client.Contacts[0].Title = title })
		if exit := harness.Run(t, env, "", "snapshot"); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
	for _, isHidden := range []bool{false, true} {
		box.Edit(func(*msp.MSP) { client.Contacts[0].Hidden = isHidden })
		blocks := []object{{"heading": "New", "sql": "SELECT field, after FROM changes"}}
		if _, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID, "blocks": blocks}); strings.Contains(words, "Secret") == isHidden {
			t.Errorf("hidden: %t, and the page says: %s", isHidden, words)
		}
	}
}

func TestHistoryLeavesOutAColumnThatWasStoredAsNotInternal(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 2, Devices: 20})
	env = env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})
	client := box.Data().Clients[0]
	for range 2 {
		box.Edit(func(data *msp.MSP) { data.AddDevice(client, data.Today).Hidden = false })
		if exit := harness.Run(t, env, "", "snapshot"); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
	db, err := driver.Open(filepath.Join(env["MCP_STATE_DIR"], "history.db"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.ExecContext(t.Context(), "UPDATE changes SET is_internal = false")
	if err = errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	const sql = "SELECT after FROM changes WHERE field = 'device_count'"
	session := harness.StartStdio(t, env, harness.Client{})
	result, _ := report(t, session, object{"client": client.ID, "blocks": []object{{"heading": "Size", "sql": sql}}})
	if rows := queryRows(t, session, sql); len(rows) != 1 || result.Get("blocks.0.total_rows").Raw != "0" {
		t.Errorf("of %v, the client sees %s", rows, result.Get("blocks"))
	}
}

func TestBackupDaysLeaveOutAHiddenDeviceOnlyForItsClient(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 40})
	client := inEveryProduct(box.Data())
	const sql = "SELECT max(good_jobs + failed_jobs + pending_jobs) AS jobs FROM backup_days"
	jobs := func(session *harness.Session) (inPage, inAll int64, words string) {
		result, words := report(t, session, object{"client": client.ID, "blocks": []object{{"heading": "Jobs", "sql": sql}}})
		return result.Get("blocks.0.rows.0.0").Int(), queryRows(t, session, sql+" WHERE client_id = '"+client.ID+"'")[0].Get("0").Int(), words
	}
	for _, name := range []string{"Ng, Zoë's PC", `HOST\SQL`} { // ScalePad's filters cannot hold the second
		box.Edit(func(data *msp.MSP) {
			for _, device := range client.Devices {
				device.Hidden = false
			}
			device := data.AddDevice(client, data.Today)
			device.Name, device.Hidden = name, true
			data.Backups = slices.DeleteFunc(data.Backups, func(job *msp.Backup) bool { return job.ID == "added" })
			data.Backups = append(data.Backups, &msp.Backup{ID: "added", Client: client, Device: device, Matched: true, DeviceID: device.ID})
		})
		if inPage, inAll, _ := jobs(harness.StartStdio(t, env, harness.Client{})); inPage != inAll-1 {
			t.Errorf("with %s hidden, the page counts %d of %d jobs", name, inPage, inAll)
		}
	}

	// An account that has no Lifecycle Manager hides nothing, and its page lacks nothing for that.
	box.Inject(sandbox.Unsubscribed("lifecycle-manager"))
	if inPage, inAll, words := jobs(harness.StartStdio(t, env, harness.Client{})); inPage != inAll || strings.Contains(words, "do not cover") {
		t.Errorf("the page counts %d of %d jobs, and says: %s", inPage, inAll, words)
	}
}

func TestOnlyAPageThatLacksNothingIsCalledComplete(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 40})
	arguments := object{"blocks": []object{{"heading": "Backups", "sql": "SELECT backup, count(*) AS n FROM devices GROUP BY backup"}}}
	for refused, want := range map[string]string{"nothing": "is complete", "logo": "what notes says", "settings": "what notes says", "backup-radar": "what failed"} {
		remove := box.Inject(sandbox.Fault{PathContains: refused, Status: http.StatusForbidden})
		result, _ := report(t, harness.StartStdio(t, env, harness.Client{}), arguments)
		wantAll(t, result.Get("next").Str, want)
		remove()
	}
}
