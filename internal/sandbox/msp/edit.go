package msp

import (
	"slices"
	"time"
)

// AddDevice adds a workstation that ScalePad first saw at that moment. With a nil client, only Core lists it.
func (m *MSP) AddDevice(client *Client, at time.Time) *Device {
	record := m.recordAt(at)
	device := &Device{
		Record: record, LifecycleID: m.NewID(), Client: client, Site: m.Sites[0],
		Name: "NEW-" + record.SourceID, Type: Workstation, Serial: "SN" + record.SourceID, MAC: "02:00:00:00:00:01",
		Model: &Model{Manufacturer: "Norvane", Number: "NV-5440", Description: "Norvane Stride 14 laptop", PriceCents: 125_000},
	}
	if client != nil {
		device.Site, client.Devices = client.Sites[0], append(client.Devices, device)
	}
	m.Devices = append(m.Devices, device)
	return device
}

// RemoveDevice takes a device out of every list of devices.
func (m *MSP) RemoveDevice(device *Device) {
	m.Devices = without(m.Devices, device)
	if device.Client != nil {
		device.Client.Devices = without(device.Client.Devices, device)
	}
}

// AddTicket adds a ticket that was opened at that moment. The client may be nil.
func (m *MSP) AddTicket(client *Client, at time.Time) *Ticket {
	ticket := &Ticket{
		Record: m.recordAt(at), LifecycleID: m.NewID(), Client: client,
		Board: "Service Desk", Summary: "Printer offline", Status: "NEW", Priority: "3", OpenedAt: at,
	}
	m.Tickets = append(m.Tickets, ticket)
	return ticket
}

func (m *MSP) recordAt(at time.Time) Record {
	return Record{ID: m.NewID(), SourceID: m.dice.serial(), CreatedAt: at, UpdatedAt: at}
}

// without returns a new slice, since a test may still hold the old one.
func without[T comparable](items []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return item == unwanted })
}
