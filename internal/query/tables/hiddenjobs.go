package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
)

// Backup Radar's daily counts include every job. For a client's page, this file finds the part that is of hidden devices.

// hiddenRuns holds the history of the jobs whose device is hidden.
type hiddenRuns struct {
	owners map[string]string // client ids, by backup_id
	sets   []*load.Set
}

type runKey struct{ clientID, day, verdict string }

func backupID(job *row) string { return job.text("br_device_id") + "/" + job.text("br_job_name") }

// hiddenRuns finds none unless the load is for outsiders. It asks for the long history of the hidden devices alone.
func (l *loading) hiddenRuns(ctx context.Context, days int64) (hiddenRuns, error) {
	if !l.forOutsiders {
		return hiddenRuns{}, nil
	}
	l.dependsOn("for outsiders")
	jobs, err := l.draw(ctx, backupsTable(), Request{Columns: []string{ClientIDColumn, "backup_id", "device", hiddenColumn}})
	if err != nil {
		return hiddenRuns{}, err
	}
	type hiddenJobs struct {
		owners  map[string]string
		devices []string
	}
	hidden, _ := remember(l.memo, fmt.Sprint("hidden jobs ", l.scope.ids(), l.version()), nil, func() (hiddenJobs, error) {
		found := hiddenJobs{owners: map[string]string{}}
		for job := range jobs {
			if job.get(hiddenColumn) == true {
				found.owners[job.text("backup_id")] = strings.Clone(job.client.ID)
				found.devices = append(found.devices, strings.Clone(job.text("device")))
			}
		}
		found.devices = slices.Compact(slices.Sorted(slices.Values(found.devices)))
		return found, nil
	})

	const namesInOneRead = 40
	var reads []map[string]any
	for names := range slices.Chunk(hidden.devices, namesInOneRead) {
		if slices.ContainsFunc(names, func(name string) bool { return name == "" || !filter.Writable(name) }) {
			reads = []map[string]any{{"history_days": days}}
			break
		}
		reads = append(reads, map[string]any{"history_days": days, catalog.FilterArg: map[string]any{"device_name": anyOf(names)}})
	}
	runs := hiddenRuns{owners: hidden.owners, sets: make([]*load.Set, len(reads))}
	steps := make([]func(context.Context) error, len(reads))
	for i, arguments := range reads {
		steps[i] = func(ctx context.Context) (err error) {
			runs.sets[i], err = l.read(ctx, "scalepad_br_backups_list_devices", arguments)
			return err
		}
	}
	return runs, l.together(ctx, steps...)
}

func (h hiddenRuns) count() map[runKey]int64 {
	counts, readIn := map[runKey]int64{}, map[string]*load.Set{}
	for _, set := range h.sets {
		for record := range set.Records() {
			id := backupID(&row{record: record})
			owner, isHidden := h.owners[id]
			if !isHidden || readIn[id] != nil && readIn[id] != set { // two spellings of a name may find one job twice
				continue
			}
			readIn[id] = set
			for _, entry := range record.Get("history").Array() {
				day := &row{record: entry}
				counts[runKey{owner, day.date("date"), snakeCase(day.text("sla_status"))}]++
			}
		}
	}
	return counts
}
