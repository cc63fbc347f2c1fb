package history

import (
	"strings"

	"scalepad-mcp/internal/query/tables"
)

// The tables add a city or an id to a name that two clients share. This file keeps that from showing as a rename.

// givenName is the stored field of a client that holds its name as ScalePad has it.
const givenName = "given_name"

// givenNames returns a client's names in ScalePad, at the last snapshot and now.
func givenNames(id string, was, now map[string]*string) (before, after *string) {
	before, after = was[givenName], now[givenName]
	shown := was[tables.ClientColumn]
	switch {
	case after == nil || shown == nil:
		return shown, now[tables.ClientColumn]
	case before != nil:
		return before, after
	case *shown == *after:
		return shown, after
	}
	// Earlier releases stored only the name that was shown.
	name := strings.TrimSuffix(*shown, " ("+id+")")
	if city := was["city"]; city != nil && name == *shown {
		name = strings.TrimSuffix(name, " ("+strings.TrimSpace(*city)+")")
	}
	return &name, after
}
