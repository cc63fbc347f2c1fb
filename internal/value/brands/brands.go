// Package brands compares the names of makers and operating systems, which each RMM and each BIOS spells its own way.
package brands

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

// otherNames returns the names that a maker has besides its Key.
func otherNames() map[string][]string {
	return map[string][]string{
		"hp":         {"hewlett-packard", "hewlett packard", "hewlett-packard company", "hewlett packard company"},
		"hpe":        {"hewlett packard enterprise", "hewlett-packard enterprise"},
		"dell":       {"dell computer", "dell technologies", "dell emc"},
		"lenovo":     {"lenovo group"},
		"apple":      {"apple computer"},
		"asus":       {"asustek", "asustek computer"},
		"cisco":      {"cisco systems"},
		"msi":        {"micro-star international"},
		"samsung":    {"samsung electronics"},
		"supermicro": {"super micro computer"},
		"ubiquiti":   {"ubiquiti networks"},
	}
}

// Key returns the form in which the spellings of one maker or system are equal:
// hp for Hewlett-Packard and HP Inc., and windows 10 pro for Microsoft® Windows 10 Pro.
func Key(name string) string {
	bare := strings.NewReplacer("®", "", "™", "", "(r)", "", "(tm)", "").Replace(strings.ToLower(name))
	key := names.Fold(bare)
	if !strings.ContainsAny(key, "0123456789") { // 8.1 is not 81
		key = clients.Key(key)
	}
	if system, isWindows := strings.CutPrefix(key, "microsoft windows"); isWindows {
		return "windows" + system
	}
	for maker, others := range otherNames() {
		if slices.Contains(others, key) {
			return maker
		}
	}
	return key
}

// Spellings returns the folded names by which a person may search for this maker or system.
func Spellings(name string) []string {
	key := Key(name)
	spellings := append([]string{names.Fold(name), key}, otherNames()[key]...)
	if strings.HasPrefix(key, "windows") {
		spellings = append(spellings, "microsoft "+key)
	}
	return spellings
}
