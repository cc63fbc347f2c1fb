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

func TestAReviewSaysWhatItsFiguresLeaveOut(t *testing.T) {
	t.Parallel()
	// secure gives a client computers on which all is well.
	secure := func(data *msp.MSP, client *msp.Client) {
		for _, device := range client.Devices {
			device.Type, device.OS, device.Hidden, device.Antivirus, device.Definitions = "WORKSTATION", "Windows 11 Pro", false, "RUNNING", "UPTODATE"
		}
		for _, seat := range data.Seats {
			seat.MFA = true
		}
	}
	// requests gives a client only tickets of last week, which have no status, answer or category but for the first two.
	requests := func(data *msp.MSP, client *msp.Client) {
		data.Tickets = data.Tickets[:20]
		for i, ticket := range data.Tickets {
			ticket.Client, ticket.Contact, ticket.Contract, ticket.OpenedAt, ticket.ClosedAt = client, nil, nil, data.Today.AddDate(0, 0, -7), time.Time{}
			ticket.Status, ticket.Category, ticket.RespondedAt = "", "", time.Time{}
			if i < 2 {
				ticket.Status, ticket.Category, ticket.RespondedAt = "CLOSED", []string{"MALWARE", "USER_CREATION"}[i], ticket.OpenedAt
			}
		}
	}
	for name, test := range map[string]struct {
		edit       func(*msp.MSP, *msp.Client)
		text, with string // replaced in ScalePad's answers
		from, to   string
		want       []string
		inBrief    string
	}{
		"computers that report no antivirus": {
			edit: func(data *msp.MSP, client *msp.Client) {
				secure(data, client)
				client.Devices[0].Antivirus, client.Devices[1].Antivirus = "", ""
			},
			want: []string{"devices; not known for 2 more", "could not be checked"},
		},
		"no user's sign-in is known": {edit: secure, text: `"is_mfa_enabled":true`, with: `"is_mfa_enabled":null`, want: []string{"could not be checked"}},
		"antivirus that is off": {
			edit: func(data *msp.MSP, client *msp.Client) {
				secure(data, client)
				client.Devices[0].Antivirus = "DISABLED"
			},
			want: []string{"switch antivirus on for one device"},
		},
		"tickets that tell little": {edit: requests, inBrief: `"not_known_if_open_in_both_periods":18`, want: []string{
			"None on record for the period before", "no result for 18", "requests; not known for 18", "Leaves out 18 requests with no reason on record.",
		}},
		"servers with no result": {
			edit: func(data *msp.MSP, client *msp.Client) {
				secure(data, client)
				healthy := *data.Backups[0]
				data.Backups = nil
				for i, device := range client.Devices[:3] {
					job := healthy
					job.ID, job.Client, job.Device, job.DeviceID, job.DeviceName, job.Matched = "br-"+device.ID, client, device, device.ID, device.Name, true
					job.LastStatus = []string{"Success", "", ""}[i]
					device.Type, data.Backups = msp.Server, append(data.Backups, &job)
				}
			},
			want: []string{"Servers backed up 1 of 1 Not known for 2 more"},
		},
		"a failing job that matches no device": {
			edit: func(data *msp.MSP, client *msp.Client) {
				job := *data.Backups[slices.IndexFunc(data.Backups, func(job *msp.Backup) bool { return job.Client == client })]
				job.ID, job.Device, job.Matched, job.DeviceName, job.Job = "br-cloud", nil, false, "Microsoft 365", "Mail"
				job.LastStatus, job.LastAt, job.TroubleDays = "Failure", data.Today, 9
				secure(data, client)
				data.Backups = []*msp.Backup{&job}
			},
			want: []string{"1 backup is failing.", "Agree on a fix for one failing backup", "Microsoft 365 (Mail) Failing"},
		},
		"a failing job beside one that works": {
			edit: func(data *msp.MSP, client *msp.Client) {
				secure(data, client)
				server, good := client.Devices[0], *data.Backups[0]
				good.ID, good.Client, good.Device, good.DeviceID, good.DeviceName, good.Matched = "br-good", client, server, server.ID, server.Name, true
				good.LastStatus, good.LastAt, good.TroubleDays = "Success", data.Today, 0
				bad := good
				bad.ID, bad.Job, bad.LastStatus, bad.TroubleDays = "br-bad", "Off-site copy", "Failure", 9
				server.Type, data.Backups = msp.Server, []*msp.Backup{&good, &bad}
			},
			want: []string{"1 other backup is failing.", "Agree on a fix for one failing backup", "(Off-site copy) Failing"},
		},
		"no tickets at all": {edit: func(data *msp.MSP, _ *msp.Client) { data.Tickets = nil }, want: []string{"We have no support requests on record"}},
		"a year that begins within a quarter": {
			from: "2025-02-01", to: "2026-01-31", want: []string{"so not every quarter is whole"},
			edit: func(data *msp.MSP, client *msp.Client) {
				requests(data, client)
				for _, ticket := range data.Tickets {
					ticket.OpenedAt = time.Date(2025, 6, 2, 12, 0, 0, 0, time.UTC)
				}
			},
		},
		"an empty register of risks": {edit: func(_ *msp.MSP, client *msp.Client) { client.ControlMap.Risks = nil }, want: []string{"We have no open risks on record."}},
		"contracts that are not synced": {
			edit: func(data *msp.MSP, client *msp.Client) {
				data.Agreements = nil
				contract := client.Contracts[0]
				contract.Name, contract.Status, contract.AutoRenews, contract.EndsAt = "Care", "ACTIVE", false, data.Today.AddDate(0, 0, 20)
			},
			want: []string{"Care", "not set to renew"},
		},
		"a contract whose status is unknown": {
			edit: func(data *msp.MSP, client *msp.Client) {
				data.Agreements = nil
				contract := client.Contracts[0]
				contract.Name, contract.Status, contract.AutoRenews, contract.EndsAt = "Care", "", false, data.Today.AddDate(0, 0, 20)
			},
			want: []string{"Care", "not set to renew"},
		},
		"an agreement that has ended but is still active": {
			edit: func(data *msp.MSP, client *msp.Client) {
				agreement := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Client == client })]
				agreement.Name, agreement.Status, agreement.AutoRenews, agreement.EndsAt = "Care", "Active", false, data.Today.AddDate(0, 0, -4)
			},
			want: []string{"The term of Care ended on", "Ended; renewal to be confirmed", "Care is not set to renew"}, inBrief: `"past_end_date":1`,
		},
		"a licence in its grace period": {
			edit: func(data *msp.MSP, client *msp.Client) {
				licence := data.Licences[slices.IndexFunc(data.Licences, func(l *msp.Licence) bool { return l.Client == client })]
				licence.AutoRenews, licence.EndsAt = false, data.Today.AddDate(0, 0, -15)
			},
			want: []string{"The term of Microsoft 365 Business Premium ended on"},
		},
		"a licence whose status is unknown": {
			edit: func(data *msp.MSP, client *msp.Client) {
				licence := data.Licences[slices.IndexFunc(data.Licences, func(l *msp.Licence) bool { return l.Client == client })]
				licence.AutoRenews, licence.EndsAt = false, data.Today.AddDate(0, 0, 1)
			},
			text: `"enabled"`, with: `"unknown"`, want: []string{"Microsoft 365 Business Premium"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, env := start(t, sandbox.Options{Clients: 4, Devices: 80, Tickets: 100})
			client, today := inEveryProduct(box.Data()), box.Data().Today
			box.Edit(func(data *msp.MSP) { test.edit(data, client) })
			if test.text != "" {
				env = env.With(harness.Env{"SCALEPAD_BASE_URL": replacing(t, box, test.text, test.with)})
			}
			if test.from == "" {
				test.from, test.to = today.AddDate(0, 0, -20).Format(time.DateOnly), today.Format(time.DateOnly)
			}
			session, arguments := harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID, "from": test.from, "to": test.to}
			_, words := report(t, session, arguments)
			for _, want := range test.want {
				wantAll(t, strings.ToLower(words), strings.ToLower(want))
			}
			if test.inBrief != "" {
				wantAll(t, session.OK(t, "scalepad_client_brief", arguments), test.inBrief)
			}
		})
	}
}
