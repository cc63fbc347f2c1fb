package recipes_test

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// The answers below are worked out from the sandbox's own data, with no SQL and no JSON.

type row = []any

// oracle returns the rows that a recipe must give for one client.
type oracle func(data *msp.MSP, client *msp.Client) []row

func oracles() map[string]oracle {
	return map[string]oracle{
		"servers-without-backup": serversWithoutBackup, "backup-status": backupStatus,
		"warranties-ending": warrantiesEnding, "warranties-undated": warrantiesUndated, "old-machines": oldMachines,
		"windows-10": windows10, "antivirus": antivirus, "risks": risks, "compliance": compliance,
		"unused-seats": unusedSeats, "renewals": renewals, "missed-slas": missedSLAs, "overdue-actions": overdueActions,
	}
}

func those[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func count[T any](all []T, keep func(T) bool) int { return len(those(all, keep)) }

func rowIf(wanted bool, values ...any) []row {
	if !wanted {
		return nil
	}
	return []row{values}
}

func earliest[T any](all []T, date func(T) time.Time) any {
	if len(all) == 0 {
		return nil
	}
	return date(slices.MinFunc(all, func(a, b T) int { return date(a).Compare(date(b)) })).Format(time.DateOnly)
}

func within(moment, from, until time.Time) bool { return !moment.Before(from) && moment.Before(until) }

func past(moment, today time.Time) bool { return !moment.IsZero() && moment.Before(today) }

func ofType(client *msp.Client, types ...string) []*msp.Device {
	return those(client.Devices, func(d *msp.Device) bool { return slices.Contains(types, d.Type) })
}

// serversByState returns the names of a client's servers under protected, failing, by_name and none.
func serversByState(data *msp.MSP, client *msp.Client) map[string][]string {
	states := map[string][]string{}
	own := those(data.Backups, func(b *msp.Backup) bool { return b.Client == client })
	for _, server := range ofType(client, msp.Server, msp.Virtual) {
		matched := those(own, func(b *msp.Backup) bool { return b.Matched && b.Device == server })
		state := "none"
		switch {
		case slices.ContainsFunc(matched, func(b *msp.Backup) bool { return b.Verdict(data.Today) == msp.InCompliance }):
			state = "protected"
		case len(matched) > 0:
			state = "failing"
		case slices.ContainsFunc(own, func(b *msp.Backup) bool { return !b.Matched && strings.EqualFold(b.DeviceName, server.Name) }):
			state = "by_name"
		}
		states[state] = append(states[state], server.Name)
	}
	return states
}

func names(list []string) any {
	if len(list) == 0 {
		return nil
	}
	slices.SortFunc(list, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return strings.Join(list, " ")
}

func serversWithoutBackup(data *msp.MSP, client *msp.Client) []row {
	states := serversByState(data, client)
	bare := slices.Concat(states["none"], states["by_name"])
	return rowIf(len(bare) > 0, len(bare), len(states["by_name"]), names(bare))
}

func backupStatus(data *msp.MSP, client *msp.Client) []row {
	states := serversByState(data, client)
	return rowIf(len(states) > 0, len(states["protected"]), names(states["failing"]), names(states["by_name"]), names(states["none"]))
}

func warrantiesEnding(data *msp.MSP, client *msp.Client) []row {
	quarter := msp.QuarterOf(data.Today).From
	ending := those(client.Devices, func(d *msp.Device) bool { return within(d.WarrantyEndsAt, quarter, quarter.AddDate(0, 3, 0)) })
	var dollars any
	cents, unpriced := 0, len(ending)
	for _, device := range those(ending, func(d *msp.Device) bool { return d.Renewal != nil }) {
		cents += device.Renewal.MonthlyCents
		dollars = float64(cents) / 100
		unpriced--
	}
	return rowIf(len(ending) > 0, len(ending), unpriced, dollars, earliest(ending, func(d *msp.Device) time.Time { return d.WarrantyEndsAt }))
}

func warrantiesUndated(_ *msp.MSP, client *msp.Client) []row {
	undated := those(client.Devices, func(d *msp.Device) bool { return d.WarrantyEndsAt.IsZero() && d.Type != msp.Virtual })
	return rowIf(len(undated) > 0, len(undated), count(undated, func(d *msp.Device) bool { return d.Type == msp.Server }))
}

func oldMachines(data *msp.MSP, client *msp.Client) []row {
	planned := map[*msp.Device]bool{}
	for _, initiative := range those(data.Initiatives, (*msp.Initiative).Live) {
		for _, asset := range initiative.Assets {
			planned[asset.Device] = true
		}
	}
	machines := ofType(client, msp.Workstation, msp.Server)
	old := those(machines, func(d *msp.Device) bool { return past(d.PurchasedAt, data.Today.AddDate(-5, 0, 1)) && !planned[d] })
	unknown := count(machines, func(d *msp.Device) bool { return d.PurchasedAt.IsZero() })
	return rowIf(len(old)+unknown > 0, len(old), earliest(old, func(d *msp.Device) time.Time { return d.PurchasedAt }), unknown)
}

func windows10(_ *msp.MSP, client *msp.Client) []row {
	all := ofType(client, msp.Workstation)
	ten := count(all, func(d *msp.Device) bool { return strings.Contains(d.OS, "Windows 10") })
	unknown := count(all, func(d *msp.Device) bool { return d.OS == "" })
	return rowIf(ten+unknown > 0, len(all), ten, unknown)
}

func antivirus(_ *msp.MSP, client *msp.Client) []row {
	all := ofType(client, msp.Workstation)
	off := count(all, func(d *msp.Device) bool { return d.Antivirus == "DISABLED" })
	stale := count(all, func(d *msp.Device) bool { return d.Definitions == "OUTOFDATE" })
	unknown := count(all, func(d *msp.Device) bool { return d.Antivirus == "" || d.Antivirus == "UNKNOWN" })
	return rowIf(off+stale+unknown > 0, off, stale, unknown)
}

func atLevel(risks []*msp.Risk, level string) int {
	return count(risks, func(r *msp.Risk) bool { return msp.RiskLabel(r.Current) == level })
}

func risks(data *msp.MSP, client *msp.Client) []row {
	if client.ControlMap == nil {
		return nil
	}
	standing := those(client.ControlMap.Risks, (*msp.Risk).Open)
	severe, high := atLevel(standing, "Severe"), atLevel(standing, "High")
	open := those(client.ControlMap.Actions, (*msp.Remediation).Open)
	overdue := those(open, func(a *msp.Remediation) bool { return past(a.DueOn, data.Today) })
	return rowIf(severe+high > 0 && len(overdue) > 0, severe, high, len(overdue),
		count(open, func(a *msp.Remediation) bool { return a.DueOn.IsZero() }), earliest(overdue, func(a *msp.Remediation) time.Time { return a.DueOn }))
}

func compliance(_ *msp.MSP, client *msp.Client) []row {
	if client.ControlMap == nil {
		return nil
	}
	return []row{{client.ControlMap.Score, atLevel(client.ControlMap.Risks, "Severe"), atLevel(client.ControlMap.Risks, "High"),
		count(client.ControlMap.Actions, func(a *msp.Remediation) bool { return a.Status == "Completed" }), len(client.ControlMap.Actions)}}
}

func unusedSeats(data *msp.MSP, client *msp.Client) []row {
	unused, seats, unreported := 0, 0, 0
	for _, licence := range those(data.Licences, func(l *msp.Licence) bool {
		return l.Client == client && l.SKU.Paid() && !l.SKU.Unlimited && !l.Suspended
	}) {
		if licence.Unreported {
			unreported++
			continue
		}
		unused += max(licence.Capacity-licence.Used, 0)
		seats += licence.Capacity
	}
	return rowIf(unused+unreported > 0, unused, seats, unreported)
}

func renewals(data *msp.MSP, client *msp.Client) (rows []row) {
	for _, contract := range client.Contracts {
		cycle := map[bool]string{true: "Annually", false: "Monthly"}[contract.Annual]
		rows = append(rows, rowIf(contract.Status == "ACTIVE" && within(contract.EndsAt, data.Today, data.Today.AddDate(0, 0, 91)),
			contract.Name, contract.EndsAt.Format(time.DateOnly), contract.AutoRenews, cycle, contract.PriceCents(), "USD")...)
	}
	return rows
}

func lastQuartersTickets(data *msp.MSP, client *msp.Client) []*msp.Ticket {
	quarter := msp.QuarterOf(data.Today).From
	return those(data.Tickets, func(t *msp.Ticket) bool {
		return t.Client == client && within(t.OpenedAt, quarter.AddDate(0, -3, 0), quarter)
	})
}

func missedSLAs(data *msp.MSP, client *msp.Client) []row {
	missed := those(lastQuartersTickets(data, client), func(t *msp.Ticket) bool { return t.Late && !t.ClosedAt.IsZero() })
	return rowIf(len(missed) > 0, len(missed), count(missed, func(t *msp.Ticket) bool { return t.Priority == "1" || t.Priority == "2" }))
}

func overdueActions(data *msp.MSP, client *msp.Client) []row {
	overdue := those(data.ActionItems, func(a *msp.ActionItem) bool {
		return a.Client == client && a.CompletedAt.IsZero() && past(a.DueAt, data.Today)
	})
	return rowIf(len(overdue) > 0, len(overdue), count(overdue, func(a *msp.ActionItem) bool { return len(a.Assignees) == 0 }),
		earliest(overdue, func(a *msp.ActionItem) time.Time { return a.DueAt }))
}
