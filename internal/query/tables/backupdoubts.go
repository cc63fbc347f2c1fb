package tables

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// This file tells where the state of a backup may not be what it seems.

// noteStrayJobs names the clients that have both a server without a job, and a server's job without a server. The two may be one machine.
func (l *loading) noteStrayJobs(jobs *backupJobs, devices iter.Seq[*row], version string) {
	type strays struct {
		clients []string
		example string
	}
	found, _ := remember(l.memo, fmt.Sprint("stray jobs ", l.scope.ids(), version), []*load.Set{jobs.set, jobs.known.set}, func() (found strays, _ error) {
		servers, hasJob, stray := newFleet(rowsWhere(devices, isServer)), map[int]bool{}, map[string][]string{}
		unclassed := map[string][]string{}
		servers.place(jobs.rows(l), func(job *row, placed placement) {
			for _, device := range placed.perhaps {
				hasJob[device] = true
			}
			switch id, class := job.client.ID, job.word("br_backup_classification"); {
			case placed.by != none:
				hasJob[placed.device] = true
			case placed.perhaps != nil || id == "":
			case strings.Contains(class, "server"):
				stray[id] = append(stray[id], job.text("device_name", "br_device_name"))
			case class == "": // often of a cloud service, so it counts only if it holds a server's name
				unclassed[id] = append(unclassed[id], job.text("device_name", "br_device_name"))
			}
		})
		for device, client := range servers.owners {
			if hasJob[device] {
				continue
			}
			host, candidates := names.Host(servers.names[device]), slices.Concat(stray[client.ID], unclassed[client.ID])
			if at := slices.IndexFunc(candidates, func(name string) bool { return host != "" && strings.Contains(names.Fold(name), host) }); at >= 0 {
				found.example = strings.Clone(candidates[at])
			} else if stray[client.ID] == nil {
				continue
			}
			found.example = cmp.Or(found.example, strings.Clone(candidates[0]))
			if !slices.Contains(found.clients, client.Name) {
				found.clients = append(found.clients, strings.Clone(client.Name))
			}
		}
		return found, nil
	})
	l.noteByScope(func(wanted scope) string {
		clients, example := wanted.among(found.clients), ""
		if clients == nil {
			return ""
		}
		if found.example != "" && !l.forOutsiders && len(clients) == len(found.clients) { // its device may be hidden, or another client's
			example = ", such as " + jsonvalue.Quote(found.example)
		}
		return fmt.Sprintf("A server with no backup job may have one under another name: jobs at %s match no server%s.", firstNames(clients), example)
	})
}

// noteLongPending names the clients with a job whose last verdict is good, but old.
func (l *loading) noteLongPending(jobs *backupJobs) {
	const days = 7
	cutoff := l.now.UTC().AddDate(0, 0, -days).Format(time.DateOnly)
	clients, _ := remember(l.memo, fmt.Sprint("long pending ", l.scope.ids(), cutoff), []*load.Set{jobs.set, jobs.known.set}, func() (clients []string, _ error) {
		for job := range jobs.rows(l) {
			if l.scope.has(job.client) && lastVerdictOn(job) <= cutoff && healthOf(job).status == protected {
				clients = append(clients, strings.Clone(job.client.Name))
			}
		}
		return clients, nil
	})
	l.noteByScope(func(wanted scope) string {
		if own := wanted.among(clients); own != nil {
			return fmt.Sprintf("Jobs at %s count as protected, but have been pending or silent for %d days or more.", firstNames(own), days)
		}
		return ""
	})
}

// among returns those of the names that belong to a client in scope.
func (s scope) among(clients []string) (own []string) {
	for _, name := range clients {
		if s == nil || slices.ContainsFunc(s, func(c *Client) bool { return c.Name == name }) {
			own = append(own, name)
		}
	}
	return own
}

// lastVerdictOn is the latest day of a job's history that is not pending. The days after it may be pending, or missing.
func lastVerdictOn(job *row) (judgedOn string) {
	for _, entry := range job.record.Get("history").Array() {
		if day, verdict := verdictOf(entry); verdict != pending && verdict != "" {
			judgedOn = max(judgedOn, day)
		}
	}
	return judgedOn
}
