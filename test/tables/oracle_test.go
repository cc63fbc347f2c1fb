package tables_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// record is a row by column name. The functions in this file work each table out from the sandbox's typed data.
type record map[string]any

// anything stands for a value that the sandbox's data does not decide.
type anything struct{}

func pick(condition bool, yes, no any) any {
	if condition {
		return yes
	}
	return no
}

func text(value string) any { return pick(value == "", nil, value) }

func snake(label string) any {
	return text(strings.ToLower(strings.NewReplacer(" ", "_", "-", "_", "nProgress", "n_progress", "nHold", "n_hold", "nTrack", "n_track",
		"fTrack", "f_track", "tRisk", "t_risk", "sReview", "s_review", "TODATE", "_to_date", "OFDATE", "_of_date").Replace(label)))
}

func stamp(at time.Time) any { return pick(at.IsZero(), nil, at.UTC().Format(time.RFC3339)) }
func day(at time.Time) any   { return pick(at.IsZero(), nil, at.Format(time.DateOnly)) }

func (r *rig) localDay(at time.Time) any { return pick(at.IsZero(), nil, day(at.In(r.zone))) }

func (r *rig) daysSince(at time.Time) int {
	year, month, date := at.In(r.zone).Date()
	return int(r.data.Today.Sub(time.Date(year, month, date, 0, 0, 0, 0, time.UTC)).Hours() / 24)
}

func nameOf(member *msp.Member) any {
	if member == nil {
		return nil
	}
	return member.Name()
}

// staffName tells namesakes apart by their email address.
func (r *rig) staffName(member *msp.Member) any {
	if member != nil && len(those(r.data.Members, func(other *msp.Member) bool { return other.Name() == member.Name() })) > 1 {
		return member.Name() + " (" + member.Email + ")"
	}
	return nameOf(member)
}

func those[T any](items []T, keeps func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keeps(item) })
}

func each[T any](items []T, row func(T) record) (rows []record) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

func (r *rig) hasNamesake(client *msp.Client) bool {
	return slices.ContainsFunc(r.data.Clients, func(other *msp.Client) bool { return other != client && other.Name == client.Name })
}

func (r *rig) shownName(client *msp.Client) string {
	if r.hasNamesake(client) {
		return client.Name + " (" + client.Sites[0].City + ")"
	}
	return client.Name
}

func (r *rig) of(client *msp.Client, row record) record {
	row["client_id"], row["client"] = client.ID, r.shownName(client)
	return row
}

func monthly(c *msp.Contract, subunits int) float64 {
	return msp.Units(subunits, c.Client.Currency) / pick(c.Annual, 12.0, 1.0).(float64)
}

func revenueAndCost(c *msp.Contract) (revenue, cost float64) {
	if c.Status != "ACTIVE" {
		return 0, 0
	}
	return monthly(c, c.PriceCents()), monthly(c, c.Product.CostCents*c.Units())
}

func isOpen(ticket *msp.Ticket) any {
	return pick(ticket.Status == "" && ticket.ClosedAt.IsZero(), nil, ticket.ClosedAt.IsZero())
}

func (r *rig) clients() []record {
	return each(r.data.Clients, func(c *msp.Client) record {
		var revenue, cost, hours float64
		var open, recent, due, dueCents int
		for _, contract := range c.Contracts {
			earned, spent := revenueAndCost(contract)
			revenue, cost = revenue+earned, cost+spent
		}
		for _, ticket := range those(r.data.Tickets, func(t *msp.Ticket) bool { return t.Client == c }) {
			if isOpen(ticket) == true {
				open++
			}
			if r.daysSince(ticket.OpenedAt) <= 90 {
				recent, hours = recent+1, hours+float64(ticket.Minutes)/60
			}
		}
		for _, device := range c.Devices {
			if !device.PurchasedAt.IsZero() && device.PurchasedAt.AddDate(5, 0, 0).Before(r.data.Today) {
				due, dueCents = due+1, dueCents+device.Model.PriceCents
			}
		}
		row := record{
			"lifecycle": snake(c.Lifecycle), "account_owner": r.staffName(c.Owner), "segment": "Unassigned", "domain": c.Domain, "city": c.Sites[0].City,
			"device_count": len(c.Devices), "contact_count": len(c.Contacts), "last_meeting_on": nil, "next_meeting_on": nil,
			"open_tickets": open, "tickets_90_days": recent, "hours_90_days": hours, "monthly_revenue": revenue, "monthly_cost": cost,
			"currency": pick(revenue == 0, nil, c.Currency), "devices_due": due, "replacement_value": math.Floor(msp.Units(dueCents, c.Currency)), "lifecycle_manager_id": c.LifecycleID,
		}
		if c.Segment != nil {
			row["segment"] = c.Segment.Name
		}
		for _, meeting := range those(r.data.Meetings, func(m *msp.Meeting) bool { return m.Client == c && !c.Unlicensed }) {
			row[pick(meeting.StartsAt.After(r.data.Today), "next_meeting_on", "last_meeting_on").(string)] = r.localDay(meeting.StartsAt)
		}
		return r.of(c, row)
	})
}

// verdict is the job's latest that is not pending, and lastGood its last good day.
func (r *rig) standing(job *msp.Backup) (status, verdict string, lastGood any) {
	status, verdict = "pending", "pending"
	for ago := 29; ago >= 0; ago-- {
		switch on := r.data.Today.AddDate(0, 0, -ago); job.Verdict(on) {
		case msp.InCompliance:
			status, verdict, lastGood = "protected", "in_compliance", day(on)
		case msp.AtRisk:
			status, verdict = "failing", "at_risk"
		case msp.OutOfCompliance:
			status, verdict = "failing", "out_of_compliance"
		case msp.NoResults:
			status, verdict = "failing", "out_of_compliance_no_results"
		}
	}
	return status, verdict, pick(job.LastStatus == "Success", r.localDay(job.LastAt), lastGood)
}

// isFindable is false for a job under a name that leads nowhere.
func isFindable(job *msp.Backup) bool {
	return job.Device != nil && (job.Matched || !strings.HasPrefix(job.DeviceName, "agent-"))
}

// isOrphan is true for a job that only its company's name could place, where two clients have that name.
func (r *rig) isOrphan(job *msp.Backup) bool {
	return !job.Matched && slices.ContainsFunc(r.data.Backups, func(other *msp.Backup) bool {
		return other.Matched && other.Client != job.Client && strings.EqualFold(other.CompanyName, job.CompanyName)
	})
}

func (r *rig) backups() []record {
	return each(r.data.Backups, func(job *msp.Backup) record {
		status, verdict, lastGood := r.standing(job)
		row := r.of(job.Client, record{
			"backup_id": job.ID + "/" + job.Job, "job": job.Job, "device": job.DeviceName, "device_id": nil, "matched_by": "none",
			"status": status, "verdict": verdict, "last_good_on": lastGood, "last_result": snake(job.LastStatus), "last_result_at": stamp(job.LastAt),
			"hidden": anything{}, "days_failing": r.daysFailing(job),
		})
		if job.Matched {
			row["device"] = job.Device.Name
		}
		if r.isOrphan(job) {
			row["client_id"], row["client"] = nil, anything{}
		} else if isFindable(job) {
			row["hidden"] = job.Device.Hidden
			row["device_id"], row["matched_by"] = job.Device.ID, pick(job.Matched && job.DeviceID == job.Device.ID, "id", "name")
		}
		return row
	})
}

func (r *rig) protection(d *msp.Device) (state string, lastGood any) {
	statuses := []string{pick(slices.ContainsFunc(r.data.Backups, func(job *msp.Backup) bool { return job.Client == d.Client }), "none", "unknown").(string)}
	for _, job := range those(r.data.Backups, func(job *msp.Backup) bool { return job.Device == d && isFindable(job) }) {
		status, _, good := r.standing(job)
		if r.isOrphan(job) {
			status, good = "unknown", nil
		}
		if statuses = append(statuses, status); good != nil && (lastGood == nil || good.(string) > lastGood.(string)) {
			lastGood = good
		}
	}
	order := []string{"protected", "unknown", "failing", "pending", "none"}
	return slices.MinFunc(statuses, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) }), lastGood
}

func hasRealSerial(d *msp.Device) bool {
	return d.Serial != "" && d.Serial != msp.PlaceholderSerial && d.Serial != msp.DefaultSerial
}

func sharesSerial(d *msp.Device) bool {
	return hasRealSerial(d) && slices.ContainsFunc(d.Client.Devices, func(other *msp.Device) bool { return other != d && other.Serial == d.Serial })
}

func (r *rig) warranty(d *msp.Device) any {
	if d.WarrantyEndsAt.IsZero() {
		return pick(d.Type == msp.Virtual, "not_applicable", "unknown")
	}
	return pick(d.WarrantyEndsAt.Before(r.data.Today), "expired", "covered")
}

func (r *rig) devices() []record {
	return each(r.data.Devices, func(d *msp.Device) record {
		backup, lastGood := r.protection(d)
		row := record{
			"device_id": d.ID, "name": d.Name, "type": snake(d.Type), "serial": text(d.Serial), "manufacturer": d.Model.Manufacturer,
			"model": d.Model.Number, "model_name": d.Model.Description, "os": text(d.OS), "os_supported": pick(d.OS == "", nil, !strings.HasPrefix(d.OS, "Windows 10")),
			"user": pick(d.User == nil, nil, anything{}), "site": d.Site.Name, "cpu": text(d.Model.CPU), "ram_gb": pick(d.RAMBytes == 0, nil, d.RAMBytes>>30),
			"disk_used_percent": pick(d.DiskBytes == 0, nil, math.Round(100*float64(d.UsedBytes)/float64(max(d.DiskBytes, 1)))),
			"antivirus":         snake(d.Antivirus), "antivirus_definitions": snake(d.Definitions),
			"purchased_on": day(d.PurchasedAt), "age_years": pick(d.PurchasedAt.IsZero(), nil, d.AgeYears(r.data.Today)),
			"replace_on": pick(d.PurchasedAt.IsZero(), nil, day(d.PurchasedAt.AddDate(5, 0, 0))), "warranty_ends_on": day(d.WarrantyEndsAt),
			"warranty": r.warranty(d), "last_seen_at": stamp(d.CheckedInAt), "backup": backup, "last_good_backup_on": lastGood,
			"initiative": nil, "hidden": d.Hidden, "matched_by": pick(hasRealSerial(d) && !sharesSerial(d), "serial", "name"), "added_at": stamp(d.CreatedAt),
			"assigned_to": nil, "contact_id": nil,
		}
		if d.User != nil {
			row["assigned_to"], row["contact_id"] = d.User.Name(), d.User.ID
		}
		for _, initiative := range r.data.Initiatives {
			if initiative.Live() && slices.ContainsFunc(initiative.Assets, func(asset msp.Asset) bool { return asset.Device == d }) {
				row["initiative"] = initiative.Name
			}
		}
		return r.of(d.Client, row)
	})
}

func (r *rig) backupDays() (rows []record) {
	for _, client := range those(r.data.Clients, func(c *msp.Client) bool { return c.InBackupRadar }) {
		jobs := those(r.data.Backups, func(job *msp.Backup) bool { return job.Client == client })
		for ago := range 365 {
			on, counts := r.data.Today.AddDate(0, 0, -ago), map[string]int{}
			for _, job := range jobs {
				counts[job.Verdict(on)]++
			}
			rows = append(rows, r.of(client, record{
				"backup_day_id": fmt.Sprint(client.ID, "/", day(on)), "backed_up_on": day(on), "good_jobs": counts[msp.InCompliance],
				"pending_jobs": counts[msp.Pending], "failed_jobs": len(jobs) - counts[msp.InCompliance] - counts[msp.Pending],
			}))
		}
	}
	return rows
}

func (r *rig) warrantyOffers() []record {
	return each(those(r.data.Devices, func(d *msp.Device) bool { return d.Renewal != nil }), func(d *msp.Device) record {
		return r.of(d.Client, record{
			"offer_id": d.Renewal.ID, "device_id": pick(d.Renewal.Unlinked, nil, d.ID), "device": d.Name, "type": snake(d.Type), "serial": text(d.Serial),
			"warranty_ends_on": day(d.WarrantyEndsAt), "monthly_price": float64(d.Renewal.MonthlyCents) / 100, "currency": "USD",
			"service_level": "Next business day", "other_prices": fmt.Sprintf("Four-hour response: %.2f", float64(d.Renewal.PremiumCents)/100),
			"highest_price": float64(d.Renewal.PremiumCents) / 100,
		})
	})
}

func (r *rig) tickets() []record {
	return each(r.data.Tickets, func(t *msp.Ticket) record {
		hoursTo := func(at time.Time) any { return pick(at.IsZero(), nil, at.Sub(t.OpenedAt).Hours()) }
		priority, err := strconv.Atoi(t.Priority)
		row := record{
			"ticket_id": t.ID, "number": t.SourceID, "summary": t.Summary, "status": snake(t.Status), "is_open": isOpen(t), "priority": pick(err == nil, priority, nil),
			"category": snake(t.Category), "board": t.Board, "source": pick(t.Contact == nil, "Monitoring", "Email"), "technician": r.staffName(t.Owner),
			"contact": nil, "contract_id": nil, "opened_at": stamp(t.OpenedAt), "closed_at": stamp(t.ClosedAt), "age_days": r.daysSince(t.OpenedAt),
			"updated_at": stamp(cmp.Or(t.ClosedAt, t.RespondedAt, t.OpenedAt)), "hours_worked": float64(t.Minutes) / 60,
			"hours_to_respond": hoursTo(t.RespondedAt), "hours_to_resolve": hoursTo(t.ClosedAt),
			"response_in_sla":   pick(t.RespondedAt.IsZero(), nil, t.RespondedAt.Sub(t.OpenedAt) <= 2*time.Hour),
			"resolution_in_sla": pick(t.ClosedAt.IsZero(), nil, !t.Late),
		}
		if t.Contact != nil {
			row["contact"] = t.Contact.Name()
		}
		if t.Contract != nil {
			row["contract_id"] = t.Contract.ID
		}
		return r.of(t.Client, row)
	})
}

func (r *rig) contracts() []record {
	return each(r.data.Contracts, func(c *msp.Contract) record {
		revenue, cost := revenueAndCost(c)
		return r.of(c.Client, record{
			"contract_id": c.ID, "name": c.Name, "type": snake(c.Type), "status": snake(c.Status), "is_active": c.Status == "ACTIVE",
			"starts_on": day(c.StartsAt), "ends_on": day(c.EndsAt), "auto_renews": c.AutoRenews, "has_successor": false, "billing_period": pick(c.Annual, "annual", "monthly"),
			"price": msp.Units(c.PriceCents(), c.Client.Currency), "monthly_price": monthly(c, c.PriceCents()),
			"monthly_line_price": pick(c.Status == "ACTIVE", monthly(c, c.PriceCents()), nil),
			"monthly_revenue":    revenue, "monthly_cost": cost, "monthly_margin": revenue - cost, "hidden": slices.ContainsFunc(r.data.Agreements, func(a *msp.Agreement) bool { return a.Contract == c && a.Hidden }),
			"currency": c.Client.Currency,
		})
	})
}

func (r *rig) agreements() []record {
	return each(r.data.Agreements, func(a *msp.Agreement) record {
		return r.of(a.Client, record{
			"agreement_id": a.ID, "name": a.Name, "status": snake(a.Status), "is_active": a.Status == "Active", "is_third_party": a.ThirdParty, "source": "psa_sync",
			"starts_on": day(a.StartsAt), "ends_on": day(a.EndsAt), "auto_renews": a.AutoRenews, "has_successor": false, "billing_period": snake(a.Cycle),
			"price": msp.Units(a.CostCents, a.Currency), "monthly_price": monthly(a.Contract, a.CostCents), "currency": a.Currency, "hidden": a.Hidden,
		})
	})
}

func (r *rig) licenses() []record {
	return each(r.data.Licences, func(l *msp.Licence) record {
		isWasted := l.SKU.Paid() && !l.SKU.Unlimited && !l.Suspended
		row := r.of(l.Client, record{
			"license_id": l.LifecycleID, "product": l.SKU.Name, "status": pick(l.Suspended, "suspended", "enabled"), "is_paid": l.SKU.Paid(),
			"seats": pick(l.Unreported || l.SKU.Unlimited, nil, l.Capacity), "used_seats": pick(l.Unreported, nil, l.Used),
			"unused_seats": pick(isWasted, pick(l.Unreported, nil, max(l.Capacity-l.Used, 0)), 0), "ends_on": day(l.EndsAt), "auto_renews": l.AutoRenews, "has_successor": false,
		})
		if l.Client.Unlicensed {
			row["license_id"], row["is_paid"], row["unused_seats"] = l.ID, nil, pick(l.Suspended || l.SKU.Unlimited && !l.Unreported, 0, nil)
		}
		return row
	})
}

func (r *rig) saasUsers() []record {
	return each(r.data.Seats, func(s *msp.Seat) record {
		row := record{
			"seat_id": s.ID, "contact_id": nil, "name": nil, "email": nil, "product": s.Licence.SKU.Name,
			"has_mfa": s.MFA, "is_admin": s.Admin, "last_active_at": stamp(s.LastActiveAt), "hidden": s.Contact != nil && s.Contact.Hidden,
		}
		if s.Contact != nil {
			row["contact_id"], row["name"], row["email"] = s.Contact.ID, s.Contact.Name(), text(s.Contact.Email)
		}
		return r.of(s.Licence.Client, row)
	})
}

func (r *rig) contacts() []record {
	return each(r.data.Contacts, func(c *msp.Contact) record {
		return r.of(c.Client, record{"contact_id": c.ID, "name": c.Name(), "title": text(c.Title), "email": text(c.Email), "phone": text(c.Phone), "hidden": c.Hidden})
	})
}

func (r *rig) staff() []record {
	return each(r.data.Members, func(m *msp.Member) record {
		return record{
			"staff_id": m.ID, "name": r.staffName(m), "title": m.Title, "email": m.Email, "manager": r.staffName(m.Manager), "hired_on": day(m.HiredAt),
			"daily_hours": 8, "hourly_cost": float64(m.HourlyCents) / 100, "currency": "USD",
		}
	})
}
