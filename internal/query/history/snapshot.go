package history

import (
	"context"
	"crypto/rand"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
)

// tracked names the tables that a snapshot reads. Tickets are left out, as they carry their own dates,
// and so are the tables that are worked out from others.
func tracked() map[catalog.Domain][]string {
	return map[catalog.Domain][]string{
		catalog.Core:             {"clients", "devices", "contracts", "contacts", "staff", "saas_users", "opportunities"},
		catalog.LifecycleManager: {"agreements", "licenses", "initiatives", "goals", "meetings", "tasks"},
		catalog.ControlMap:       {"compliance", "risks", "compliance_actions"},
		catalog.BackupRadar:      {"backups"},
		catalog.Quoter:           {"quotes", "catalog_items"},
	}
}

// Summary says what a snapshot found.
type Summary struct {
	Records int               `json:"records"`
	Added   int               `json:"added"`
	Removed int               `json:"removed"`
	Changed int               `json:"changed_fields"`
	Started []string          `json:"started,omitempty"` // tables that had no history yet
	Absent  []string          `json:"absent,omitempty"`  // tables of a product that the account or the caller lacks
	Failed  map[string]string `json:"failed,omitempty"`  // tables that could not be read, and stay as they were
	Partial map[string]string `json:"partial,omitempty"` // tables of which a part was refused, and stays as it was
}

// reading is all that a snapshot read, before any of it is stored.
type reading struct {
	takenAt time.Time // in the user's zone
	clients clientNames
	tables  []*tableReading
}

// Snapshot reads the tables afresh, and records how they differ from the last snapshot. It stores all of that or nothing.
func (h *History) Snapshot(ctx context.Context, caller access.Caller, progress query.Progress) (*Summary, error) {
	summary := &Summary{Failed: map[string]string{}, Partial: map[string]string{}}
	read, err := h.read(ctx, caller, progress, summary)
	if err == nil {
		err = h.confirmRemovals(ctx, caller, read, summary)
	}
	if err != nil {
		return nil, err
	}
	return summary, h.store(ctx, read, summary)
}

func (h *History) read(ctx context.Context, caller access.Caller, progress query.Progress, summary *Summary) (*reading, error) {
	var unread []*tableReading
	for product := range catalog.AllDomains.All() {
		for _, name := range tracked()[product] {
			unread = append(unread, &tableReading{Table: tables.Find(h.engine.Tables(), name), product: product})
		}
	}
	read := &reading{}
	var failure error
	options := query.Options{Refresh: true, Progress: progress, Key: "snapshot " + rand.Text()}
	err := h.engine.InSession(ctx, caller, options, func(session *query.Session) (err error) {
		if read.takenAt.IsZero() {
			today := session.Today(ctx)
			if read.clients, err = readClients(ctx, session); err != nil {
				return err
			}
			read.takenAt = today
		}
		for ; len(unread) > 0; unread = unread[1:] {
			table := unread[0]
			switch err := table.read(ctx, session); {
			case ctx.Err() != nil:
				return ctx.Err()
			case err == nil:
				read.tables = append(read.tables, table)
				if refused := table.refusals(); refused != "" {
					summary.Partial[table.Name] = refused
				}
			case fault.From(err).Resumable: // the next session starts with this table
				return err
			case fault.KindOf(err) == fault.NotSubscribed, fault.KindOf(err) == fault.DomainDisabled:
				summary.Absent = append(summary.Absent, table.Name)
			default:
				summary.Failed[table.Name], failure = fault.From(err).Message, err
			}
		}
		return nil
	})
	if err == nil && len(read.tables) == 0 {
		err = failure
	}
	return read, err
}
