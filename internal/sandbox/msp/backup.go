package msp

import (
	"strings"
	"time"
)

// Backup Radar's verdicts on one day of one job.
const (
	InCompliance    = "In Compliance"
	AtRisk          = "At Risk"
	OutOfCompliance = "Out Of Compliance"
	NoResults       = "Out Of Compliance - No Results"
	Pending         = "Pending"
)

// Backup is one job of one device in Backup Radar.
type Backup struct {
	ID          string // Backup Radar's id of the device, shared by all its jobs
	Client      *Client
	Device      *Device // what it really backs up; nil for something that Core does not know
	Matched     bool    // else the API shows null for the device and the client
	DeviceName  string  // as the backup tool spells it
	CompanyName string  // likewise
	DeviceID    string  // the device_id that the API shows for a matched job: Core's, unless Plan.BackupIDsDiffer
	Job         string
	LastStatus  string    // Success, Warning or Failure; empty if no result ever came
	LastAt      time.Time // a stale job's last result is a success, but long ago
	TroubleDays int       // how many days, up to today, have had the last status, if it is not Success
	PendingOn   time.Time // a day whose result has yet to come, which is no failure
	OldestFirst bool      // the order of its history in the API
}

// Verdict is the job's compliance status on a day.
func (b *Backup) Verdict(day time.Time) string {
	const fullDay = 24 * time.Hour
	switch {
	case b.LastStatus == "", day.Equal(b.PendingOn):
		return Pending
	case day.Sub(b.LastAt) > fullDay:
		return NoResults
	case b.LastStatus == "Success", b.LastAt.Sub(day) >= time.Duration(b.TroubleDays-1)*fullDay:
		return InCompliance
	case b.LastStatus == "Warning":
		return AtRisk
	}
	return OutOfCompliance
}

// The situations that a server's backup can be in. The first servers take one each, in this order.
const (
	healthy = iota
	absent
	failing
	sameName // unmatched, but under the server's name
	twoJobs
	stale
	oneOfTwoFailing
	otherName // unmatched, and under a name that no device has
	warning
	neverRan
	situations
)

// situation picks the nth server's. It keeps the servers without a backup to a few dozen, however many servers there are.
func (m *MSP) situation(nth, devices int) int {
	if nth < situations {
		return nth
	}
	if m.dice.percent(min(1.2, 12_000/float64(devices))) {
		return pick(m, absent, absent, absent, otherName)
	}
	if m.dice.percent(78) {
		return healthy
	}
	return pick(m, failing, failing, sameName, twoJobs, twoJobs, twoJobs, twoJobs, stale, oneOfTwoFailing, warning, warning, neverRan)
}

func (m *MSP) addBackups() {
	servers := 0
	for _, client := range m.Clients {
		// Only a few of the smallest clients do without Backup Radar.
		fromEnd := len(m.Clients) - 1 - client.index
		if client.InBackupRadar = client.index == 0 || fromEnd > 8 || fromEnd%4 != 0; !client.InBackupRadar {
			continue
		}
		for _, device := range client.Devices {
			if device.Type == Server || device.Type == Virtual {
				m.protect(device, m.situation(servers, len(m.Devices)))
				servers++
			} else if device.Type == Workstation && m.dice.percent(1) {
				m.protect(device, healthy)
			}
		}
		if client.index%5 == 0 {
			m.Backups = append(m.Backups, m.job(client, "Microsoft 365 tenant"))
		}
	}
}

// job returns a healthy backup that is matched to nothing.
func (m *MSP) job(client *Client, deviceName string) *Backup {
	return &Backup{
		ID: "br-" + m.dice.serial(), Client: client, DeviceName: deviceName, Job: "Nightly image",
		CompanyName: inTurn(client.index, client.Name, client.Name, strings.ToUpper(client.Name), client.Name, client.Name+" Inc"),
		LastStatus:  "Success", LastAt: m.Today.Add(-time.Duration(m.dice.between(10, 180)) * time.Minute),
	}
}

func (m *MSP) protect(device *Device, situation int) {
	if situation == absent {
		return
	}
	backup := m.job(device.Client, device.Name)
	backup.Device, backup.DeviceID, backup.Matched = device, device.ID, true
	if m.plan.BackupIDsDiffer {
		backup.DeviceID = "asset-" + device.SourceID
	}
	m.Backups = append(m.Backups, backup)
	if situation == twoJobs || situation == oneOfTwoFailing {
		backup = new(*backup)
		backup.Job = "Off-site copy"
		m.Backups = append(m.Backups, backup)
	}
	switch situation {
	case failing, oneOfTwoFailing:
		backup.LastStatus, backup.TroubleDays = "Failure", m.dice.between(2, 12)
	case warning:
		backup.LastStatus, backup.TroubleDays = "Warning", m.dice.between(1, 3)
	case stale:
		backup.LastAt = backup.LastAt.AddDate(0, 0, -m.dice.between(9, 70))
	case neverRan:
		backup.LastStatus, backup.LastAt = "", time.Time{}
	case sameName:
		backup.Matched, backup.DeviceName = false, strings.ToLower(device.Name)
	case otherName:
		backup.Matched, backup.DeviceName = false, "agent-"+m.dice.hex(3)
	}
}
