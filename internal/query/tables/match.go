package tables

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/value/names"
)

// keys are the ways to recognise a record, the surest first. An empty one matches nothing.
type keys [4]string

// identity is what matching knows about a record.
type identity struct {
	group  *Client // records match only within their group
	keys   keys
	serial string // two records with different serial numbers are different things, whatever their names
}

// match is the record on the other side, and the position of the key that found it.
type match struct{ index, by int }

func (m match) found() bool { return m.index >= 0 }

// pair returns the match of each of ours among theirs. Each key in turn matches
// the records that are still free, and only where one record on each side has it.
func pair(ours, theirs []identity) []match {
	matches := slices.Repeat([]match{{index: -1}}, len(ours))
	taken := make([]bool, len(theirs))
	for by := range len(keys{}) {
		mine := soleOwners(ours, by, func(i int) bool { return !matches[i].found() })
		for key, j := range soleOwners(theirs, by, func(j int) bool { return !taken[j] }) {
			i, found := mine[key]
			if !found || i == shared || j == shared {
				continue
			}
			if by == byHostName && names.DifferInDomain(ours[i].keys[byFullName], theirs[j].keys[byFullName]) {
				continue
			}
			if a, b := ours[i].serial, theirs[j].serial; by == 0 || a == b || a == "" || b == "" {
				matches[i], taken[j] = match{j, by}, true
			}
		}
	}
	return matches
}

type groupedKey struct {
	group *Client
	key   string
}

// shared stands for the owner of a key that several records have.
const shared = -1

func soleOwners(records []identity, by int, isFree func(int) bool) map[groupedKey]int {
	owners := map[groupedKey]int{}
	for i, record := range records {
		if record.keys[by] != "" && isFree(i) {
			claim(owners, groupedKey{record.group, record.keys[by]}, i)
		}
	}
	return owners
}

func claim(owners map[groupedKey]int, key groupedKey, index int) {
	if _, owned := owners[key]; owned {
		index = shared
	}
	owners[key] = index
}

// The positions of a device's keys.
const (
	byDeviceID = iota
	bySerial
	byFullName
	byHostName
)

// deviceIdentity reads a device of Core's or of Lifecycle Manager's.
func deviceIdentity(r *row) identity {
	if r.client.isStranger { // nothing says that two such records are one client's, so only an id will do
		return identity{keys: keys{strings.Clone(r.text("id"))}}
	}
	serial, name := names.SerialKey(r.text("serial_number")), names.Fold(r.text("name"))
	return identity{group: r.client, serial: serial, keys: keys{strings.Clone(r.text("id")), serial, name, names.Host(name)}}
}
