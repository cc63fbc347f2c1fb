package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/query/tables"
)

// Snapshots holds the days on which a history was recorded, in order.
type Snapshots struct {
	Days    []string
	ByTable map[string][]string // for each table that it tracks, the days whose last snapshot read all of that
	Lacking []string            // the tables of products that the account or the caller lacks
}

// IsBehind reports whether the latest snapshot missed some of a table.
func (s Snapshots) IsBehind(table string) bool {
	days, isTracked := s.ByTable[table]
	return isTracked && (len(days) == 0 || days[len(days)-1] != s.Days[len(s.Days)-1])
}

// addSnapshots says which days a history covers, so that a time without snapshots is not taken for one without changes.
func (s *Session) addSnapshots(ctx context.Context, result *Result, named []*tables.Table) error {
	for _, extra := range s.engine.extras {
		if extra.Snapshots == nil || !slices.Contains(named, extra.Table) {
			continue
		}
		found, err := extra.Snapshots(ctx, s.caller, s.clientID)
		if err != nil || len(found.Days) == 0 {
			return err
		}
		result.Snapshots = found
		result.Notes = append(result.Notes, extra.Table.Name+" knows nothing "+found.limits())
	}
	return nil
}

// limits ends a sentence with the first and last day, and names each table that is not covered on all of them.
func (s Snapshots) limits() string {
	first, last := s.Days[0], s.Days[len(s.Days)-1]
	sentences := []string{fmt.Sprintf("before its first snapshot, on %s, or since its latest, on %s.", first, last)}
	bySpan := map[string][]string{}
	for _, table := range slices.Sorted(maps.Keys(s.ByTable)) {
		var span string
		switch days := s.ByTable[table]; {
		case len(days) == len(s.Days):
			continue
		case len(days) == 0:
			span = "On no day did the last snapshot read all of"
		case days[0] == first && days[len(days)-1] == last:
			span = "A change may show on a later day than it should, as some snapshots did not read all of"
		default:
			span = fmt.Sprintf("It is whole only from %s to %s for", days[0], days[len(days)-1])
		}
		bySpan[span] = append(bySpan[span], table)
	}
	for _, span := range slices.Sorted(maps.Keys(bySpan)) {
		sentences = append(sentences, span+" "+strings.Join(bySpan[span], ", ")+".")
	}
	if len(s.Lacking) > 0 {
		sentences = append(sentences, "It does not cover "+strings.Join(s.Lacking, ", ")+", nor other tables' columns from their products, which the account or the caller lacks.")
	}
	return strings.Join(sentences, " ")
}
