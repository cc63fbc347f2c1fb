package tables

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/names"
)

// Twins are two devices of one client that share a real serial number or a host name.
// They are often one machine, recorded again when its agent was reinstalled, so what one lacks the other may have.

// machineKey is equal for twins that share both serial number and host name, and so are surely one machine.
// Its key is empty if either is missing.
func machineKey(device identity) groupedKey {
	if device.serial == "" || device.keys[byHostName] == "" {
		return groupedKey{}
	}
	return groupedKey{device.group, device.serial + " " + device.keys[byHostName]}
}

// twinFinder returns a function that yields the twins of a device, some of them twice.
func (f *fleet) twinFinder() func(device int) iter.Seq[int] {
	bySerial, byHost := map[groupedKey][]int{}, map[groupedKey][]int{}
	keysOf := func(device int) (serial, host groupedKey) {
		return groupedKey{f.owners[device], f.serials[device]}, groupedKey{f.owners[device], names.Host(f.names[device])}
	}
	for device, client := range f.owners {
		if client.isStranger { // nothing says that two such records are one client's
			continue
		}
		serial, host := keysOf(device)
		if serial.key != "" {
			bySerial[serial] = append(bySerial[serial], device)
		}
		if host.key != "" {
			byHost[host] = append(byHost[host], device)
		}
	}
	return func(device int) iter.Seq[int] {
		return func(yield func(int) bool) {
			serial, host := keysOf(device)
			for _, other := range bySerial[serial] {
				if other != device && !yield(other) {
					return
				}
			}
			for _, other := range byHost[host] {
				if other != device && !names.DifferInDomain(f.names[device], f.names[other]) && !yield(other) {
					return
				}
			}
		}
	}
}

// doubtTwins makes the backup of a device with no job unknown, if its twin has one. A twin never changes what a device's own jobs say.
// Servers count only each other, so that their state does not depend on whether other devices were loaded.
func (f *fleet) doubtTwins(found map[int]*protection) {
	twinsOf, doubted := f.twinFinder(), map[int]bool{}
	for device := range found {
		for twin := range twinsOf(device) {
			if found[twin] == nil && f.tiers[twin] == f.tiers[device] {
				doubted[twin] = true
			}
		}
	}
	for device := range doubted {
		found[device] = &protection{statuses: []string{unknown}}
	}
}

// noteTwins names the clients that have twins, where a statement reads a column that a leftover record can get wrong.
func (l *loading) noteTwins(devices iter.Seq[*row], version string) {
	mayMislead := []string{"backup", "last_good_backup_on", "warranty", "warranty_ends_on", "antivirus", "antivirus_definitions", "last_seen_at", initiativeColumn}
	if !l.isAttributed || !slices.ContainsFunc(mayMislead, l.uses) {
		return
	}
	clients, _ := remember(l.memo, fmt.Sprint("twins ", l.scope.ids(), version), nil, func() (clients []string, _ error) {
		all, isNamed := newFleet(devices), map[*Client]bool{}
		twinsOf := all.twinFinder()
		for device, client := range all.owners {
			for range twinsOf(device) {
				if !isNamed[client] {
					isNamed[client], clients = true, append(clients, strings.Clone(client.Name))
				}
				break
			}
		}
		return clients, nil
	})
	l.noteByScope(func(wanted scope) string {
		if own := wanted.among(clients); own != nil {
			return fmt.Sprintf("Devices at %s share a serial number or host name, so one machine may count twice, and one of its records may be out of date. "+
				"data_gaps lists them.", firstNames(own))
		}
		return ""
	})
}
