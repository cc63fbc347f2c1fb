package tables

import (
	"fmt"
	"slices"
	"strings"
)

// This file holds the rules that the brief, the recipes, the prompts and the review share, most of them as pieces of SQL.

// OldYears is the age from which a device counts as old.
const OldYears = 5

// How many days ahead an end counts as near.
const (
	WarrantyDays       = 90
	RenewalDays        = 90  // a contract's end needs a decision
	RenewalOutlookDays = 180 // the brief lists it
	lapsingDays        = 60  // attention lists it, unless it renews by itself or has a successor
	soonLapsingDays    = 14  // and there ranks it high
)

// urgentTicketRank is the last priority that counts as urgent.
const urgentTicketRank = 2

const (
	hiddenColumn = "hidden"
	draft        = "draft"
)

// IsShown is true of a device or agreement that the MSP has not hidden from reports.
const IsShown = hiddenColumn + " IS NOT true"

// BackupRuns is what a success rate of backup_days divides good_jobs by.
const BackupRuns = "good_jobs + failed_jobs"

// serverTypes are the devices that are expected to have a backup.
func serverTypes() []string { return []string{"server", "virtual"} }

// SevereLevels has the usual other words for a risk's top level too, as those of ControlMap's labels are not documented.
func SevereLevels() []string { return []string{"severe", "critical", "extreme", "very_high"} }

// IsServer is true of a physical or virtual server.
func IsServer() string { return "type IN ('" + strings.Join(serverTypes(), "', '") + "')" }

// IsOld is true of a device from the day that it is OldYears old.
func IsOld() string { return fmt.Sprint("age_years >= ", OldYears) }

// IsUrgent is true of a ticket with one of the top priorities.
func IsUrgent() string { return fmt.Sprint("priority <= ", urgentTicketRank) }

// WarrantyEndsSoon is true of a warranty that has at most WarrantyDays left.
func WarrantyEndsSoon() string { return withinDays("warranty_ends_on", WarrantyDays) }

// EndsWithin is true of a contract, agreement or licence whose term has at most so many days left.
func EndsWithin(days int) string { return withinDays("ends_on", days) }

func withinDays(column string, days int) string {
	return fmt.Sprintf("%s BETWEEN today() AND date(today(), '+%d days')", column, days)
}

// Mark is one value of one column.
type Mark struct {
	Column string
	Value  any
}

// Withheld returns the marks that keep a row from its client's eyes: it is internal, hidden or a draft.
func (t *Table) Withheld() []Mark {
	return slices.DeleteFunc([]Mark{{PrivateColumn, true}, {hiddenColumn, true}, {"status", draft}, {"stage", draft}}, func(mark Mark) bool {
		column := t.Column(mark.Column)
		return column == nil || mark.Value == draft && !slices.Contains(column.Values, draft)
	})
}
