package msp

import (
	"fmt"
	"strings"
	"time"
)

// The types of device, as Core spells them.
const (
	Workstation = "WORKSTATION"
	Server      = "SERVER"
	Virtual     = "VIRTUAL"
	Network     = "NETWORK"
	Imaging     = "IMAGING"
	Mobile      = "MOBILE"
)

// The fillers that unbranded machines report as their serial numbers.
const (
	PlaceholderSerial = "To be filled by O.E.M."
	DefaultSerial     = "Default string"
)

// Device is one piece of hardware.
type Device struct {
	Record
	LifecycleID string  // its id in Lifecycle Manager's hardware list, which is not Core's
	Client      *Client // nil only for one that AddDevice was told to give none
	Site        *Site
	User        *Contact
	Name        string // not unique: several clients have a DC01
	Type        string
	Model       *Model
	Serial      string // empty for a virtual machine
	MAC         string
	OS          string // such as "Windows 10 Pro"
	RAMBytes    int64
	DiskBytes   int64
	UsedBytes   int64
	Antivirus   string
	Definitions string

	PurchasedAt    time.Time
	WarrantyEndsAt time.Time
	CheckedInAt    time.Time
	Renewal        *Renewal // nil where no warranty is on offer

	// What users have set in Lifecycle Manager.
	Hidden           bool
	ReplacementDueAt time.Time // zero where it follows from PurchasedAt
	ReplacementCost  *int      // in whole units; nil where it is the model's price
	Synced           *Dates    // the dates as they were before the first override of one
}

// Dates are a device's dates that a user can override.
type Dates struct{ PurchasedAt, WarrantyEndsAt time.Time }

// Model is a make of device.
type Model struct {
	Manufacturer, Number, Description string
	CPU                               string
	PriceCents                        int
}

// Renewal is an offer to extend a device's warranty.
type Renewal struct {
	ID           string
	MonthlyCents int  // of the preferred option
	PremiumCents int  // of the other option
	Unlinked     bool // the offer lacks the device's id, so only its serial number leads there
}

// AgeYears is the device's age on a day, or 0 where its purchase date is not known.
func (d *Device) AgeYears(on time.Time) float64 {
	if d.PurchasedAt.IsZero() {
		return 0
	}
	return on.Sub(d.PurchasedAt).Hours() / 24 / 365.25
}

// kind is what devices of one type have in common.
type kind struct {
	name, tag string
	models    []*Model
	systems   []string
	memory    []int64 // GiB
}

func deviceKinds() []kind {
	servers := []string{"Windows Server 2022 Standard", "Windows Server 2019 Standard", "Windows Server 2016 Standard", "Ubuntu 24.04 LTS"}
	workstation := kind{Workstation, "WS", []*Model{
		{"Norvane", "NV-5440", "Norvane Stride 14 laptop", "Corelight i5-1335", 125_000},
		{"Norvane", "NV-7010", "Norvane Deskmate small form factor", "Corelight i7-10700", 98_000},
		{"Tessellate", "T14-G3", "Tessellate Folio 14 laptop", "Corelight i7-1260", 149_000},
		{"Quillon Systems", "QS-400", "Quillon Tower 400 desktop", "Corelight i5-7500", 84_000},
	}, []string{"Windows 11 Pro", "Windows 11 Pro", "Windows 11 Enterprise", "macOS 15"}, []int64{8, 16, 16, 32}}
	server := kind{Server, "SRV", []*Model{
		{"Norvane", "NV-R650", "Norvane Rackline 650 server", "Corelight Xe-4314", 780_000},
		{"Quillon Systems", "QS-ML350", "Quillon Keep 350 tower server", "Corelight Xe-4210", 560_000},
	}, servers, []int64{32, 64, 128}}
	virtual := kind{Virtual, "VM", []*Model{{"Hollowbox", "VM-8", "Hollowbox virtual machine", "Corelight Xe-4314", 0}}, servers, []int64{8, 16, 32}}
	network := kind{Network, "NET", []*Model{
		{"Meshwright", "MW-48P", "Meshwright 48-port switch", "", 210_000},
		{"Meshwright", "MW-FW60", "Meshwright Gate 60 firewall", "", 135_000},
	}, []string{""}, []int64{0}}
	imaging := kind{Imaging, "PRN", []*Model{{"Inkmoor", "IM-480", "Inkmoor 480 colour printer", "", 72_000}}, []string{""}, []int64{0}}
	mobile := kind{Mobile, "MOB", []*Model{{"Tessellate", "TS-10", "Tessellate Slate 10 tablet", "", 52_000}}, []string{"Android 15"}, []int64{4, 8}}

	// One round of a client's devices, in the order in which it gets them.
	w := workstation
	return []kind{server, w, w, network, w, w, virtual, w, w, imaging, w, w, w, mobile, w, w, w, network, w, w}
}

func (m *MSP) addDevices(client *Client, count int) {
	kinds := deviceKinds()
	for n := range count {
		kind := inTurn(n, kinds...)
		device := &Device{
			Record: m.pastRecord(1200), LifecycleID: m.NewID(), Client: client, Site: pick(m, client.Sites...),
			Name: fmt.Sprintf("%s-%s-%03d", client.code, kind.tag, n+1), Type: kind.name, Model: pick(m, kind.models...),
			OS: pick(m, kind.systems...), RAMBytes: pick(m, kind.memory...) << 30,
			MAC:         fmt.Sprintf("02:%02X:%02X:%02X:%02X:%02X", m.dice.IntN(256), m.dice.IntN(256), m.dice.IntN(256), m.dice.IntN(256), m.dice.IntN(256)),
			CheckedInAt: orMissing(m, m.moment(-pick(m, 1, 1, 1, 1, 2, 3, 9, 75)), 3),
		}
		if n == 0 && client.index%4 == 1 {
			device.Name = "DC01"
		}
		if device.Type != Virtual {
			m.purchase(device)
		}
		if device.Model.CPU != "" {
			m.install(device)
		}
		client.Devices = append(client.Devices, device)
	}
	m.Devices = append(m.Devices, client.Devices...)
}

func (m *MSP) purchase(device *Device) {
	device.Serial = strings.ToUpper(m.dice.hex(2)) + device.SourceID
	if device.Model.Number == "QS-400" && m.dice.percent(3) {
		device.Serial = PlaceholderSerial
		return
	}
	age := m.dice.between(20, pick(m, 4, 5, 6, 8)*365)
	device.PurchasedAt = orMissing(m, m.day(-age), 4)
	device.WarrantyEndsAt = orMissing(m, m.day(-age).AddDate(pick(m, 3, 3, 4, 5), 0, 0), 6)

	base := map[string]int{Workstation: 450, Server: 3800, Network: 1200}[device.Type]
	if base > 0 && age < 7*365 && !m.dice.percent(5) {
		monthly := base + base*(age/365)/10
		device.Renewal = &Renewal{ID: m.NewID(), MonthlyCents: monthly, PremiumCents: monthly * 3 / 2, Unlinked: m.dice.percent(3)}
	}
}

func (m *MSP) install(device *Device) {
	device.DiskBytes = pick[int64](m, 256, 512, 1024) << 30
	device.UsedBytes = device.DiskBytes / 100 * int64(m.dice.between(12, 97))
	device.Antivirus = orMissing(m, pick(m, "RUNNING", "RUNNING", "RUNNING", "RUNNING", "RUNNING", "RUNNING", "UNKNOWN", "DISABLED"), 2)
	device.Definitions = pick(m, "UPTODATE", "UPTODATE", "UPTODATE", "UPTODATE", "OUTOFDATE", "UNKNOWN")
	if device.Type != Workstation {
		return
	}
	device.User = orMissing(m, pick(m, device.Client.Contacts...), 15)
	// Every third client has finished moving to Windows 11.
	if device.Client.index%3 != 2 && device.AgeYears(m.Today) > 3 && m.dice.percent(70) {
		device.OS = pick(m, "Windows 10 Pro", "Windows 10 Pro", "Windows 10 Enterprise")
	}
	device.OS = orMissing(m, device.OS, 1)
}
