package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/value/spelling"
)

// CheckNames refuses a variable that looks like a misspelt setting, unless the real one is set too. For example,
// ignoring MCP_READONLY would leave writes on. Other programs use the prefix MCP_ as well, so names that differ
// more are ignored. environ is as os.Environ returns it.
func CheckNames(environ []string, source envconfig.Lookuper) error {
	var faults []error
	known := variableNames()
	for _, entry := range environ {
		given := variable(entry)
		if given.text() == "" || !hasOurPrefix(given.name()) || slices.Contains(known, given.name()) {
			continue
		}
		for _, name := range known {
			if !isNearMiss(given.name(), name) {
				continue
			}
			if text, _ := source.Lookup(name); text == "" {
				faults = append(faults, fmt.Errorf("%s: is not a setting. Did you mean %s? If it is another program's, set %[2]s as well", given.name(), name))
			}
			break
		}
	}
	return errors.Join(faults...)
}

func variableNames() (names []string) {
	for field := range reflect.TypeFor[environment]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
		names = append(names, name)
	}
	return names
}

func hasOurPrefix(name string) bool {
	folded := spelling.Fold(name)
	return slices.ContainsFunc([]string{"mcp", "scalepad", "quoter", "conduit", "authmode"}, func(prefix string) bool { return strings.HasPrefix(folded, prefix) })
}

// isNearMiss allows other separators and letter case, and then one wrong letter, two swapped ones, or SCALEPAD_ for MCP_.
func isNearMiss(given, name string) bool {
	given, name = spelling.Fold(given), spelling.Fold(name)
	if rest, found := strings.CutPrefix(given, "scalepad"); found && "mcp"+rest == name {
		return true
	}
	distance := levenshtein.ComputeDistance(given, name)
	return distance <= 1 || distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(given))), slices.Sorted(slices.Values([]byte(name))))
}
