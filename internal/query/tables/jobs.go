package tables

import (
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// backupJobs is Backup Radar's list of jobs, which cannot be narrowed by client.
type backupJobs struct {
	set   *load.Set
	known *directory
	jobOwners
}

// jobOwners says which client each job belongs to.
type jobOwners struct {
	byOwnID   map[string]string // client ids, by the id that Backup Radar gives the client
	byCompany map[string]string // client ids, by Backup Radar's folded name of the company; empty where its jobs disagree
	enrolled  map[string]bool   // the ids of the clients that have a job
}

func (l *loading) backupJobs(ctx context.Context) (*backupJobs, error) {
	jobs := &backupJobs{}
	err := l.together(ctx,
		func(ctx context.Context) (err error) {
			jobs.set, err = l.read(ctx, "scalepad_br_backups_list_devices", map[string]any{"history_days": int64(jobHistoryDays)})
			return err
		},
		func(ctx context.Context) (err error) {
			jobs.known, err = l.useDirectory(ctx)
			return err
		})
	if err != nil {
		return nil, err
	}
	jobs.jobOwners, _ = remember(l.memo, "owners of jobs", []*load.Set{jobs.set, jobs.known.set}, jobs.findOwners)
	l.foundEmpty(catalog.BackupRadar, slices.DeleteFunc(slices.Clone(jobs.known.clients), func(c *Client) bool { return jobs.enrolled[c.ID] }))
	l.noteLookalikes(catalog.BackupRadar, "jobs", []*load.Set{jobs.set, jobs.known.set}, ownersOfUnmatched(jobs.rows(l), func(job *row) unmatchedOwner {
		return unmatchedOwner{name: job.text("client.name"), otherName: job.text("client.br_company_name")}
	}))
	return jobs, nil
}

func (j *backupJobs) findOwners() (jobOwners, error) {
	found := jobOwners{byOwnID: j.matchClients(), byCompany: map[string]string{}, enrolled: map[string]bool{}}
	unclaimed := map[string]bool{}
	for record := range j.set.Records() {
		r := &row{record: record}
		company, client := names.Fold(r.text("client.br_company_name")), found.stated(r, j.known)
		if client == nil {
			if r.text("client.client_id") == "" {
				unclaimed[company] = true
			}
			continue
		}
		id := strings.Clone(client.ID)
		found.enrolled[id] = true
		if earlier, seen := found.byCompany[company]; seen && earlier != id || company == "" {
			id = ""
		}
		found.byCompany[company] = id
	}
	for company := range unclaimed {
		if _, seen := found.byCompany[company]; !seen {
			if client := j.known.named(company); client != nil {
				id := strings.Clone(client.ID)
				found.byCompany[company], found.enrolled[id] = id, true
			}
		}
	}
	return found, nil
}

// matchClients matches Backup Radar's clients to ours. A name must be unique on both sides,
// or a former client's jobs could be credited to a current client of the same name.
func (j *backupJobs) matchClients() map[string]string {
	var theirs []identity
	seen := map[string]bool{"": true}
	for record := range j.set.Records() {
		r := &row{record: record}
		if id := strings.Clone(r.text("client.client_id")); !seen[id] {
			seen[id], theirs = true, append(theirs, clientIdentity(id, r.text("client.name")))
		}
	}
	byOwnID := map[string]string{}
	for i, match := range j.known.match(theirs) {
		if match.found() {
			byOwnID[theirs[match.index].keys[0]] = strings.Clone(j.known.clients[i].ID)
		}
	}
	return byOwnID
}

// stated returns the client that Backup Radar itself has matched the job to.
func (o jobOwners) stated(r *row, known *directory) *Client {
	if id := r.text("client.client_id"); id != "" {
		return known.byID[o.byOwnID[id]]
	}
	return known.named(r.text("client.name"))
}

// rows yields the jobs. One without a client gets the client of its company's other jobs, or else the client named like its company.
func (j *backupJobs) rows(l *loading) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		r := &row{calendar: l.calendar}
		for r.record = range j.set.Records() {
			if r.client = j.stated(r, j.known); r.client == nil && r.text("client.client_id") == "" {
				r.client = j.known.byID[j.byCompany[names.Fold(r.text("client.br_company_name"))]]
			}
			if r.client == nil {
				r.client = j.known.stranger(catalog.BackupRadar, "", r.text("client.name", "client.br_company_name"))
			}
			if !yield(r) {
				return
			}
		}
	}
}

func jobRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	jobs, err := l.backupJobs(ctx)
	if err != nil {
		return nil, err
	}
	if l.uses("status") {
		l.noteLongPending(jobs)
	}
	if l.uses("days_failing") {
		l.note("Where last_good_on is null, days_failing stops at %d, and the job may have failed for longer.", jobHistoryDays)
	}
	return jobs.rows(l), nil
}

// otherJobRows yields the jobs that no server's failing backup stands for: those of a server that has a better job,
// and those that match no server and that Backup Radar does not class as a workstation's.
// It reads only Core's servers, as the other devices are many.
func otherJobRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	var jobs, devices iter.Seq[*row]
	err := l.together(ctx,
		func(ctx context.Context) (err error) { jobs, err = jobRows(ctx, l); return err },
		func(ctx context.Context) (err error) {
			devices, err = l.coreDevicesIfAny(ctx, map[string]any{"type": anyOf(serverTypes())})
			return err
		})
	return func(yield func(*row) bool) {
		servers, isWanted := newFleet(rowsWhere(devices, isServer)), true
		protections := servers.protections(jobs)
		servers.place(jobs, func(job *row, placed placement) {
			if isWanted && (placed.by == none && !isOfWorkstation(job) || placed.by != none && protections[placed.device].state() != failing) {
				isWanted = yield(job)
			}
		})
	}, err
}

// coreDevicesIfAny reads Core's devices for an answer that can do without them.
func (l *loading) coreDevicesIfAny(ctx context.Context, filter map[string]any) (iter.Seq[*row], error) {
	devices, err := l.list(ctx, coreHardware(), filter)
	if err != nil {
		return concatRows(), l.doWithout(catalog.Core, err)
	}
	return devices, nil
}

func isOfWorkstation(job *row) bool { return job.word("br_backup_classification") == "workstation" }

// fleet is Core's devices, ready for jobs to be matched to. A device is known by its position among them.
type fleet struct {
	ids     []string
	names   []string // folded
	serials []string // empty for a filler
	owners  []*Client
	byID    map[string]int
	byHost  map[string][]int // at every client
	tiers   []uint8          // 0 for a server, 1 for any other device
}

func newFleet(devices iter.Seq[*row]) *fleet {
	f := &fleet{byID: map[string]int{}, byHost: map[string][]int{}}
	for r := range devices {
		device, id, name, tier := len(f.ids), strings.Clone(r.text("id")), names.Fold(r.text("name")), uint8(1)
		if isServer(r) {
			tier = 0
		}
		f.ids, f.owners, f.tiers, f.byID[id] = append(f.ids, id), append(f.owners, r.client), append(f.tiers, tier), device
		f.serials = append(f.serials, strings.Clone(names.SerialKey(r.text("serial_number"))))
		if f.names = append(f.names, name); name != "" {
			f.byHost[names.Host(name)] = append(f.byHost[names.Host(name)], device)
		}
	}
	delete(f.byID, "")
	return f
}

// placement is the device that a job backs up.
type placement struct {
	by       string // id, name or none
	device   int
	deviceID string
	perhaps  []int // devices that it may back up instead
}

// place finds each job's device. What it finds for a server never depends on which other kinds of device were loaded.
func (f *fleet) place(jobs iter.Seq[*row], each func(*row, placement)) {
	// Backup Radar's device ids may not be Core's. Where they are, a job that bears another device's id is not given to a server by name.
	sharesIDs := map[*Client]bool{}
	for job := range jobs {
		if device, found := f.withID(job); found && f.tiers[device] == 0 {
			sharesIDs[f.owners[device]] = true
		}
	}
	for job := range jobs {
		placed := f.locate(job, sharesIDs[job.client])
		if placed.by != none {
			placed.deviceID = f.ids[placed.device]
		}
		each(job, placed)
	}
}

func (f *fleet) withID(job *row) (int, bool) {
	device, found := f.byID[job.text("device_id")]
	return device, found && (f.owners[device] == job.client || job.client.ID == "")
}

func (f *fleet) locate(job *row, sharesIDs bool) placement {
	withID, hasID := f.withID(job)
	if hasID && f.tiers[withID] == 0 {
		return placement{by: "id", device: withID}
	}
	placed := placement{by: none}
	if job.client.ID == "" && job.text("device_id") == "" { // any client's machine of this name could be the one
		placed.perhaps = f.byHost[names.Host(names.Fold(job.text("device_name", "br_device_name")))]
	}
	isOthers := sharesIDs && job.text("device_id") != ""
	for tier := range uint8(2) {
		if tier > 0 && hasID {
			placed.by, placed.device = "id", withID
			break
		}
		if tier == 0 && isOfWorkstation(job) {
			continue
		}
		namesakes := f.named(job, tier)
		if len(namesakes) == 1 && !isOthers && !f.isElsewhere(job, namesakes[0]) {
			return placement{by: "name", device: namesakes[0]}
		}
		if placed.perhaps = slices.Concat(placed.perhaps, namesakes); len(namesakes) > 0 && !hasID {
			break
		}
	}
	return placed
}

// isElsewhere reports whether a job names a device's host, but in another domain.
func (f *fleet) isElsewhere(job *row, device int) bool {
	return names.DifferInDomain(f.names[device], names.Fold(job.text("device_name", "br_device_name")))
}

// named returns the client's devices of one tier that have the job's full name, or else its host name.
func (f *fleet) named(job *row, tier uint8) []int {
	for _, path := range []string{"device_name", "br_device_name"} {
		name := names.Fold(job.text(path))
		var sameName, sameHost []int
		for _, device := range f.byHost[names.Host(name)] {
			if f.owners[device] != job.client || f.tiers[device] != tier {
				continue
			}
			if sameHost = append(sameHost, device); f.names[device] == name {
				sameName = append(sameName, device)
			}
		}
		if len(sameName) > 0 {
			return sameName
		}
		if len(sameHost) > 0 {
			return sameHost
		}
	}
	return nil
}
