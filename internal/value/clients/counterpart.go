package clients

import (
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// Counterpart translates a client's id from one product's list (ours) to another's (theirs). Clients whose id is not
// in both lists are matched by name. It returns the same id if no name matches, and an error if several do.
func Counterpart(ours, theirs []Client, id string) (string, error) {
	ours, theirs = without(ours, theirs), without(theirs, ours)
	at := slices.IndexFunc(ours, func(c Client) bool { return c.ID == id })
	if at < 0 || Key(ours[at].Name) == "" {
		return id, nil
	}
	client := ours[at]
	for _, keyOf := range []func(string) string{names.Fold, Key} {
		fits := func(c Client) bool { return keyOf(c.Name) == keyOf(client.Name) }
		switch found := matching(theirs, fits); {
		case len(found) == 1 && len(matching(ours, fits)) == 1:
			return found[0].ID, nil
		case len(found) > 0:
			return id, withCandidates(fault.Invalid("%s has another id here, and several clients have that name.", jsonvalue.Quote(client.Name)), found)
		}
	}
	return id, nil
}

func without(all, others []Client) []Client {
	isOthers := make(map[string]bool, len(others))
	for _, client := range others {
		isOthers[client.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(c Client) bool { return isOthers[c.ID] })
}
