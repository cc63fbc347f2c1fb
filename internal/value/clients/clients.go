// Package clients finds the client that a person means by a name. It never guesses among several.
package clients

import (
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

const (
	maxCandidates = 10
	maxShownBytes = 200 // of a name or city
)

// Client is one entry of a product's list of clients.
type Client struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	City string `json:"city,omitempty"` // tells two clients of one name apart
}

// Clipped returns the client with its texts short enough to show in a result.
func (c Client) Clipped() Client {
	return Client{c.ID, fault.Clip(c.Name, maxShownBytes), fault.Clip(c.City, maxShownBytes)}
}

// Match says how much of a name must be given.
type Match uint8

// A write needs the Whole name. A read may give a Partial one, and should then say which client it chose.
const (
	Whole Match = iota
	Partial
)

// Choose returns the one client with this id or name. Otherwise its error lists the candidates:
// fault.InvalidArguments if the name fits several or only in part, and fault.NotFound if it fits none.
func Choose(all []Client, asked string, match Match) (Client, error) {
	wanted, key, part := names.Fold(asked), Key(asked), withoutPunctuation(asked)
	if wanted == "" {
		return Client{}, fault.Invalid("client is empty.").Then("Give a client's name or id.")
	}
	for _, rule := range []struct {
		needs Match
		fits  func(Client) bool
	}{
		{Whole, func(c Client) bool { return c.ID == strings.TrimSpace(asked) }},
		{Whole, func(c Client) bool { return names.Fold(c.ID) == wanted }},
		{Whole, func(c Client) bool { return names.Fold(c.Name) == wanted }},
		{Partial, func(c Client) bool { return key != "" && Key(c.Name) == key }},
		{Partial, func(c Client) bool { return part != "" && containsAtWordStart(withoutPunctuation(c.Name), part) }},
	} {
		switch found := matching(all, rule.fits); {
		case len(found) > 1:
			return Client{}, withCandidates(fault.Invalid("%d clients match %s.", len(found), jsonvalue.Quote(asked)), found)
		case len(found) == 1 && rule.needs > match:
			return Client{}, withCandidates(fault.Invalid("%s is not a client's whole name, which a change needs.", jsonvalue.Quote(asked)), found)
		case len(found) == 1:
			return found[0], nil
		}
	}
	return Client{}, withCandidates(fault.New(fault.NotFound, "No client has the id or name %s.", jsonvalue.Quote(asked)), nearest(all, wanted))
}

// withoutPunctuation folds a name and drops the marks that people leave out, so that "St Marys" finds "St. Mary's".
func withoutPunctuation(name string) string {
	marks := strings.NewReplacer("'", "", ".", "", `"`, "", ",", " ", "-", " ", "&", " and ")
	return strings.Join(strings.Fields(marks.Replace(names.Fold(name))), " ")
}

// containsAtWordStart reports whether part begins a word of a folded name: "ace" is in "ace dental", but not in "grace dental".
// In scripts without letter case, many of which put no space between words, it may begin anywhere.
func containsAtWordStart(name, part string) bool {
	var previous rune
	for i, r := range name {
		if !unicode.IsLower(previous) && !unicode.IsDigit(previous) && strings.HasPrefix(name[i:], part) {
			return true
		}
		previous = r
	}
	return false
}

// Key returns the form in which two products' names for one client are equal: folded, and without
// commas, full stops or a legal suffix such as LLC. Different clients can share a key, so check that it is unique.
func Key(name string) string {
	words := strings.Fields(strings.NewReplacer(",", " ", ".", "").Replace(names.Fold(name)))
	for len(words) > 1 && isLegalSuffix(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

func isLegalSuffix(word string) bool {
	switch word {
	case "llc", "llp", "lp", "pllc", "pc", "inc", "incorporated", "corp", "corporation", "co", "ltd", "limited", "plc",
		"pty", "gmbh", "ag", "bv", "nv", "sa", "sarl", "ltee":
		return true
	default:
		return false
	}
}

func nearest(all []Client, wanted string) (found []Client) {
	folded := make([]string, len(all))
	for i, client := range all {
		folded[i] = names.Fold(client.Name)
	}
	for _, name := range spelling.Nearest(wanted, folded) {
		for i, client := range all {
			if folded[i] == name {
				found = append(found, client)
			}
		}
	}
	return found
}

// matching returns the clients that fit. One that the list holds twice is returned once.
func matching(all []Client, fits func(Client) bool) (found []Client) {
	seen := map[string]bool{}
	for _, client := range all {
		if fits(client) && !seen[client.ID] {
			found, seen[client.ID] = append(found, client), true
		}
	}
	return found
}

func withCandidates(failure *fault.Error, found []Client) error {
	if len(found) == 0 {
		return failure
	}
	candidates := slices.Clone(found[:min(len(found), maxCandidates)])
	for i, client := range candidates {
		candidates[i] = client.Clipped()
	}
	failure.Details = map[string]any{"candidates": candidates}
	return failure.Then("Ask which is meant, and call again with its id. Candidates shown: %d.", len(candidates))
}
