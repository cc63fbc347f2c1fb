package tables

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
)

// The statuses of a backup job or a device.
const (
	protected = "protected"
	failing   = "failing"
	pending   = "pending"
	none      = "none"
	unknown   = "unknown"
)

const jobHistoryDays = 30

// jobHealth is a job's status and last good day, as worked out from its history.
type jobHealth struct {
	status, verdict string
	lastGood        string
}

// healthOf uses the latest day that is not Pending, since a day whose results are not in yet is no failure.
func healthOf(r *row) jobHealth {
	found := jobHealth{}
	var judgedOn string
	r.record.Get("history").ForEach(func(_, entry gjson.Result) bool {
		day, verdict := verdictOf(entry)
		switch {
		case verdict == pending:
			if judgedOn == "" {
				found.verdict = pending
			}
			return true
		case verdict != "" && day > judgedOn:
			judgedOn, found.verdict = day, verdict
		}
		if day > found.lastGood && verdict == "in_compliance" {
			found.lastGood = day
		}
		return true
	})
	found.status = statusOf(found.verdict)
	if last := lastResult(r); r.calendar != nil && last.word("status") == "success" && last.dueDay("date") != "" {
		found.lastGood = last.dueDay("date")
	}
	found.lastGood = strings.Clone(found.lastGood)
	return found
}

func verdictOf(entry gjson.Result) (day, verdict string) {
	day = entry.Get("date").Str
	return day[:min(len(day), len(time.DateOnly))], snakeCase(entry.Get("sla_status").Str)
}

func statusOf(verdict string) string {
	switch verdict {
	case "in_compliance":
		return protected
	case "at_risk", "out_of_compliance", "out_of_compliance_no_results":
		return failing
	case pending:
		return pending
	default:
		return unknown
	}
}

// daysFailing counts the failed days since the job's last good one. It is null for a job that is pending or unknown.
func daysFailing(r *row) any {
	health := healthOf(r)
	if health.status != failing && health.status != protected {
		return nil
	}
	var lastGood, first string
	failed := map[string]bool{}
	for _, entry := range r.record.Get("history").Array() {
		day, verdict := verdictOf(entry)
		if first = min(cmp.Or(first, day), cmp.Or(day, first)); statusOf(verdict) == protected {
			lastGood = max(lastGood, day)
		} else if statusOf(verdict) == failing {
			failed[day] = true
		}
	}
	maps.DeleteFunc(failed, func(day string, _ bool) bool { return day <= lastGood })
	// Where the whole history is bad, a success from before it tells how much longer the job has failed.
	succeeded, isDated := dates.ParseLayouts(health.lastGood, time.DateOnly)
	if begins, _ := dates.ParseLayouts(first, time.DateOnly); lastGood == "" && isDated && succeeded.Before(begins) {
		return int64(len(failed)) + int64(begins.Sub(succeeded)/(24*time.Hour)) - 1
	}
	return int64(len(failed))
}

func lastResult(r *row) *row {
	latest := &row{calendar: r.calendar}
	for _, result := range r.record.Get("last_result").Array() {
		if next := (&row{record: result, calendar: r.calendar}); !next.moment("date").Before(latest.moment("date")) {
			latest = next
		}
	}
	return latest
}

func backupsTable() *Table {
	devices := jobDeviceLink()
	ofDevice := func(value func(placement) any) func(*row) any {
		return func(r *row) any { return value(r.extra.(placement)) }
	}
	return &Table{
		Name: "backups", Row: "backup job", Key: "backup_id", Label: "job", Strays: true, rows: jobRows,
		products: catalog.Domains(catalog.BackupRadar),
		Note:     "A device can have several jobs. For devices without a backup, use devices.backup.",
		Columns: ofClients(
			computed("backup_id", ID, "Backup Radar's id of the device, with the job's name", func(r *row) any { return backupID(r) }),
			text("job", "br_job_name", "Its name").main(),
			computed("device_id", ID, "Core's id of the device; null if it matches none", ofDevice(func(p placement) any { return orNull(p.deviceID) })).via(devices).mayBeUnmatched().main(),
			computed("device", Text, "The device's name, as Backup Radar has it", func(r *row) any { return orNull(r.text("device_name", "br_device_name")) }).hosts().main(),
			state("matched_by", "How its device was found in Core", ofDevice(func(p placement) any { return p.by }), "id", "name", none).via(devices).main(),
			state("status", "By its latest day that is not pending. failing includes at risk, and no results",
				func(r *row) any { return healthOf(r).status }, protected, failing, pending, unknown).main(),
			Column{
				Name: "verdict", Type: Text, Meaning: "Backup Radar's own word for that day", Open: true,
				Values: []string{"in_compliance", "at_risk", "out_of_compliance", "out_of_compliance_no_results", pending},
				value:  func(r *row) any { return orNull(healthOf(r).verdict) },
			},
			computed("last_good_on", Day, "Its last success, or else its last day in compliance; null if neither is known",
				func(r *row) any { return orNull(healthOf(r).lastGood) }).nullIs(Never).inZone().drifts().main(),
			computed("days_failing", Integer, "Days in a row that it has failed, without pending days; stops at 30 if last_good_on is null", daysFailing).inZone().drifts().main(),
			computed("last_result", Text, "Such as success, warning or failure", func(r *row) any { return orNull(snakeCase(lastResult(r).text("status"))) }).drifts().main(),
			computed("last_result_at", Moment, "When that came", func(r *row) any { return momentText(lastResult(r).moment("date")) }).nullIs(Never).drifts().main(),
			hiddenJobColumn(),
		),
	}
}

func backupDaysTable() *Table {
	sum := func(name, meaning string, verdicts ...string) Column {
		return computed(name, Integer, meaning, func(r *row) any {
			var jobs int64
			for _, verdict := range verdicts {
				count := r.record.Get("compliance." + verdict + "_count").Int()
				if hidden := r.extra.(*backupHistory).hidden; len(hidden) > 0 {
					count -= hidden[runKey{r.client.ID, r.date("date"), verdict}]
				}
				jobs += max(count, 0)
			}
			return jobs
		}).main()
	}
	return &Table{
		Name: "backup_days", Row: "client and day, for up to a year", Key: "backup_day_id", Label: "backed_up_on", Derived: true, rows: backupDayRows,
		products: catalog.Domains(catalog.BackupRadar),
		Note:     "The success rate of a period is sum(good_jobs) / sum(good_jobs + failed_jobs). Give backed_up_on a lower bound, to load less.",
		Columns: ofClients(
			computed("backup_day_id", ID, "The client with the day", func(r *row) any { return r.extra.(*backupHistory).id + "/" + r.date("date") }),
			date("backed_up_on", "date", "The day, in Backup Radar's time zone").main(),
			sum("good_jobs", "Jobs in compliance", "in_compliance"),
			sum("failed_jobs", "Jobs at risk, out of compliance or without results", "at_risk", "out_of_compliance", "out_of_compliance_no_results"),
			sum("pending_jobs", "Jobs whose results were not in yet", "pending"),
		),
	}
}

// maxHistoryDays is as far back as Backup Radar goes.
const maxHistoryDays = 365

// historyDays is one of a few lengths, so that questions about similar periods share a read.
func (l *loading) historyDays() int64 {
	const onlyAYear = "backup_days holds only the last year, so the days before that are missing."
	lengths := []int64{10, 35, 100, 190, 285, maxHistoryDays}
	for _, filter := range l.filters {
		if filter.Column == "backed_up_on" && !filter.From.IsZero() {
			const zoneSlack = 3
			needed := int64(l.now.Sub(filter.From).Hours()/24) + zoneSlack
			at, _ := slices.BinarySearch(lengths, needed)
			if needed > lengths[len(lengths)-1]+zoneSlack+1 {
				l.note(onlyAYear)
			}
			return lengths[min(at, len(lengths)-1)]
		}
	}
	l.note(onlyAYear)
	return lengths[len(lengths)-1]
}

// backupHistory is what the rows of one client's days share.
type backupHistory struct {
	id     string           // Backup Radar's id of the client
	hidden map[runKey]int64 // the runs to leave out
}

func backupDayRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	from, days := backupClients(), l.historyDays()
	from.arguments = map[string]any{"history_days": days}
	known, err := l.backupRoster(ctx, from)
	if err != nil {
		return nil, err
	}
	runs, err := l.hiddenRuns(ctx, days)
	if err != nil {
		return nil, err
	}
	return func(yield func(*row) bool) {
		hidden := runs.count()
		for _, next := range known {
			history := &backupHistory{next.id, hidden}
			for _, day := range next.record.Get("history").Array() {
				if !yield(&row{record: day, client: next.client, extra: history}) {
					return
				}
			}
		}
	}, nil
}

// backupRoster asks for one client alone where it can, as a year of every client's history is large.
func (l *loading) backupRoster(ctx context.Context, from list) ([]member, error) {
	if len(l.scope) == 1 && !l.account.Loaded(ctx, from.tool, from.arguments) {
		client := l.scope[0]
		set, err := l.read(ctx, "scalepad_br_backups_get_health", map[string]any{"id": client.ID, "history_days": from.arguments["history_days"]})
		if err == nil {
			for record := range set.Records() {
				if record.Get("history").IsArray() {
					return []member{{id: client.ID, client: client, record: record}}, nil
				}
			}
		} else if outOfReach(err) != Failed {
			return nil, err
		}
	}
	known, err := l.readRoster(ctx, from)
	if err != nil {
		return nil, err
	}
	l.useRoster(known)
	l.notEnrolled(known.product, known.absent)
	l.noteLookalikeMembers(known, "histories")
	return known.members, nil
}

// protection sums up a device's backup jobs.
type protection struct {
	statuses []string
	lastGood string
}

// state is the best of the jobs' statuses, as one good backup is enough to restore from.
func (p *protection) state() string {
	for _, status := range []string{protected, unknown, failing, pending} {
		if slices.Contains(p.statuses, status) {
			return status
		}
	}
	return none
}

// protections sums up the jobs of each device that has or may have one.
func (f *fleet) protections(jobs iter.Seq[*row]) map[int]*protection {
	found := map[int]*protection{}
	add := func(device int, job jobHealth) {
		if found[device] == nil {
			found[device] = &protection{}
		}
		found[device].statuses = append(found[device].statuses, job.status)
		found[device].lastGood = max(found[device].lastGood, job.lastGood)
	}
	f.place(jobs, func(job *row, placed placement) {
		if placed.by != none {
			add(placed.device, healthOf(job))
		}
		for _, device := range placed.perhaps {
			add(device, jobHealth{status: unknown})
		}
	})
	f.doubtTwins(found)
	return found
}

// protectionLink gives each device the state of its backup jobs.
func protectionLink() *link {
	return &link{
		product: catalog.BackupRadar, withinClient: true,
		// Jobs are matched to servers before other devices, so a question about servers need not load the others.
		allows: func(filters []Filter) []Filter {
			if slices.ContainsFunc(filters, func(f Filter) bool { return f.Column == "type" && len(f.OneOf) > 0 && allAmong(f.OneOf, serverTypes()) }) {
				return []Filter{{Column: "type", OneOf: serverTypes()}}
			}
			return nil
		},
		load: func(ctx context.Context, l *loading) (indexer, error) {
			jobs, err := l.backupJobs(ctx)
			if err == nil && l.uses("backup") {
				l.noteLongPending(jobs)
				l.afterReads(func(own iter.Seq[*row], version string) { l.noteStrayJobs(jobs, own, version) })
			}
			return func(own iter.Seq[*row], columns linked) finder {
				found := newFleet(own).protections(jobs.rows(l))
				uncovered, bare := columns.of(&row{extra: &protection{statuses: []string{unknown}}}), columns.of(&row{extra: &protection{}})
				return func(r *row) []any {
					switch {
					case found[r.index] != nil:
						return columns.of(&row{extra: found[r.index]})
					case jobs.enrolled[r.client.ID]:
						return bare
					default:
						return uncovered
					}
				}
			}, err
		},
	}
}

// jobDeviceLink gives each job its device in Core.
func jobDeviceLink() *link {
	return &link{product: catalog.Core, withinClient: true, load: func(ctx context.Context, l *loading) (indexer, error) {
		devices, err := l.list(ctx, coreHardware(), nil)
		return func(own iter.Seq[*row], columns linked) finder {
			var values [][]any
			newFleet(devices).place(own, func(_ *row, placed placement) { values = append(values, columns.of(&row{extra: placed})) })
			return func(r *row) []any { return values[r.index] }
		}, err
	}}
}
