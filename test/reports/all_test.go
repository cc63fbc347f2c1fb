package reports_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestAllReviewsLoadEachTableOnceAndKeepSecrets(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "it makes 150 reviews")
	box, env := start(t, sandbox.Options{Clients: 150, Devices: 1500})
	data := box.Data()
	box.Edit(func(data *msp.MSP) {
		// The sandbox's names contain each other, and its records' names repeat. These tell whose each is.
		for i, client := range data.Clients {
			client.Name = fmt.Sprintf("Client%03d", i)
		}
		for i, initiative := range data.Initiatives {
			initiative.Name = "Project of " + initiative.Client.Name
			if initiative.Internal = i%5 == 0; initiative.Internal {
				initiative.Name = "Secret"
			}
		}
		for _, agreement := range data.Agreements {
			if agreement.Name = "Agreement of " + agreement.Client.Name; agreement.Hidden {
				agreement.Name = "Secret"
			}
		}
		for _, device := range data.Devices {
			if device.Hidden {
				device.Name = "Secret"
			}
		}
	})

	output, err := harness.Command(t, env, "report", "--all").Output() // harness.Run would not wait for it on a busy machine
	paths := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(paths) != len(data.Clients) {
		t.Fatalf("%v: %s", err, output)
	}
	// The loader sends a list's first page again if it decides to split the list, which it does on a slow machine.
	const mostRepeats = 3
	sent := map[string]int{}
	for _, request := range box.Requests() {
		// Only ControlMap has no list of all clients' risks.
		isForOneClient := strings.Contains(request.Query.Encode(), "client.id") || request.Query.Has("client_id")
		address := fmt.Sprint(request.Path, request.Query, string(request.Body))
		if sent[address]++; sent[address] > mostRepeats || isForOneClient {
			t.Fatalf("%s was sent again and again, or for one client", address)
		}
	}
	t.Logf("%d reviews took %d requests", len(paths), box.RequestCount())

	session := harness.StartStdio(t, env, harness.Client{})
	secrets := queryRows(t, session, `SELECT client, currency, monthly_cost, monthly_margin FROM contracts WHERE monthly_cost > 0
		UNION ALL SELECT client, currency, sum(monthly_cost), sum(monthly_margin) FROM contracts WHERE monthly_cost > 0 GROUP BY client, currency`)
	names, telling := regexp.MustCompile(`Client\d{3}`), regexp.MustCompile(`(?i)secret|margin|profit|our cost`)
	amountsSought := 0
	for _, path := range paths {
		words, own := wordsOf(t, path), names.FindString(path)
		for _, name := range names.FindAllString(words, -1) {
			if name != own {
				t.Errorf("%s's review names %s", own, name)
			}
		}
		if found := telling.FindString(words); found != "" || !strings.Contains(words, own) {
			t.Errorf("%s's review holds %q, or lacks its own name", own, found)
		}
		for _, secret := range secrets {
			for _, amount := range secret.Array()[2:] {
				// A whole amount may equal a price by chance.
				text := page.Money(amount.Num, secret.Get("1").Str, false)
				if secret.Get("0").Str != own || !strings.Contains(text, ".") {
					continue
				}
				if amountsSought++; strings.Contains(words, text) {
					t.Errorf("%s's review holds the cost or margin %s", own, text)
				}
			}
		}
	}

	if amountsSought == 0 {
		t.Error("no cost or margin has cents, so none was looked for")
	}

	// --all loads the tables in another way than one review does. Both must say the same, also where a client's ids differ between products.
	for _, i := range []int{0, 4, 6, 7} {
		_, alone := report(t, session, object{"client": data.Clients[i].ID})
		swept := wordsOf(t, paths[slices.IndexFunc(paths, func(path string) bool { return strings.Contains(path, data.Clients[i].Name) })])
		if swept != alone {
			t.Errorf("alone:\n%s\namong all:\n%s", alone, swept)
		}
	}
}

func TestAllReviewsGiveTheNotesThatEachGivesAlone(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 200})
	box.Edit(func(data *msp.MSP) {
		client := inEveryProduct(data)
		client.Name = "Zenith"
		for _, job := range data.Backups {
			if job.Client == client && job.Device != nil {
				job.Matched, job.DeviceName, job.CompanyName = false, job.DeviceName+" (SQL)", client.Name
			}
		}
		lookalike, stranger := *data.Backups[0], *addClient(data, "Quill")
		stranger.Record, stranger.Name = data.NewRecord(), "Quill North"
		lookalike.ID, lookalike.Client, lookalike.Device, lookalike.Matched, lookalike.CompanyName = "lookalike", &stranger, nil, false, stranger.Name
		data.Backups = append(data.Backups, &lookalike)
	})
	var want []string
	for _, client := range box.Data().Clients {
		for note := range strings.Lines(harness.Run(t, env, "", "report", client.ID).Stderr) {
			want = append(want, client.Name+": "+note)
		}
	}
	got := harness.Run(t, env, "", "report", "--all").Stderr
	wantAll(t, got, "Zenith: A server with no backup job may have one under another name: jobs at Zenith match no server.",
		"Quill: Backup Radar jobs that match no client and are left out, but have a similar name or the same id: 1.")
	if !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("alone:\n%s\namong all:\n%s", strings.Join(want, ""), got)
	}
}

func TestTheCommandSavesOneReview(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	box.Edit(func(data *msp.MSP) { data.Clients[0].Name = "North/South Dental" })
	folder := t.TempDir()
	exit := harness.Run(t, env, "", "report", "north/south", "dental", "--dir", folder)
	if exit.Code != 0 || !strings.HasPrefix(exit.Stdout, folder) || !strings.Contains(exit.Stdout, "North-South Dental review ") {
		t.Errorf("%+v", exit)
	}
	for want, args := range map[int][]string{2: {"report"}, 1: {"report", "Nobody"}} {
		if exit := harness.Run(t, env, "", args...); exit.Code != want || exit.Stderr == "" {
			t.Errorf("%v: %+v", args, exit)
		}
	}
}
