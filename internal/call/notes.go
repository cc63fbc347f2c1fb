package call

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Notes is what a caller must know to read an answer rightly. The names begin with "_", which none of ScalePad's do.
type Notes struct {
	Client   *clients.Client `json:"_client,omitempty"`    // whom the client argument named
	TimeZone string          `json:"_time_zone,omitempty"` // in which a date or a time without a zone was read
	LeftOut  string          `json:"_left_out,omitempty"`  // the records that ScalePad does not list unless asked
	NoMatch  string          `json:"_no_match,omitempty"`  // a filter's value that no record has, and those that some do
}

// Notes returns what the call's result must say beside ScalePad's answer.
func (c *Call) Notes() Notes {
	notes := Notes{Client: c.client, NoMatch: c.noMatch}
	if c.zone != nil {
		notes.TimeZone = dates.ZoneName(c.zone)
	}
	leavesOut := c.tool.Operation().LeavesOut
	for _, name := range slices.Sorted(maps.Keys(leavesOut)) {
		if c.arguments[name] == nil && len(c.conditionsOn(name)) == 0 {
			notes.LeftOut = strings.TrimSpace(notes.LeftOut + " " + leavesOut[name])
		}
	}
	return notes
}

// size is the most that AddTo adds.
func (n Notes) size() int {
	if n == (Notes{}) {
		return 0
	}
	return len(jsonvalue.Encode(n)) + len(`,"data":`)
}

// AddTo puts the notes at the start of a compact JSON object. Any other value goes beside them, as data.
func (n Notes) AddTo(answer []byte) []byte {
	if n == (Notes{}) {
		return answer
	}
	return Prepend(n, answer)
}

// Prepend puts the fields of a struct, which must have one to show, at the start of a compact JSON object.
// Any other value goes beside them, as data.
func Prepend(fields any, answer []byte) []byte {
	notes := jsonvalue.Encode(fields)
	switch open := notes[:len(notes)-1]; {
	case string(answer) == "{}":
		return notes
	case answer[0] == '{':
		return slices.Concat(open, []byte(","), answer[1:])
	default:
		return slices.Concat(open, []byte(`,"data":`), answer, []byte("}"))
	}
}
