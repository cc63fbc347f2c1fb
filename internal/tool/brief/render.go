package brief

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

const (
	maxListItems    = 5
	maxMessageRunes = 200
)

type document struct {
	Client     item                    `json:"client"`
	Period     item                    `json:"period"`
	Today      string                  `json:"today"`
	Zone       string                  `json:"time_zone"`
	AgeSeconds int                     `json:"age_seconds"` // of the oldest data
	Sections   map[string]shownSection `json:"sections"`
	DomainsOff []string                `json:"domains_off,omitempty"`
	Shortened  []string                `json:"shortened,omitempty"`
	Next       string                  `json:"next,omitempty"`
}

type shownSection struct {
	Status  string     `json:"status"`
	Kind    fault.Kind `json:"note,omitempty"`
	Message string     `json:"message,omitempty"`
	Notes   []string   `json:"notes,omitempty"`
	Data    item       `json:"data,omitempty"`
}

func newDocument(client item, period dates.Period, assumed string, today time.Time, off catalog.Domains) document {
	days := func(p dates.Period) item { return item{"from": dayText(p.From), "to": dayText(p.To)} }
	brief := document{Client: client, Period: days(period), Today: dayText(today), Zone: dates.ZoneName(today.Location()), DomainsOff: off.Names()}
	if brief.Period["previous"] = days(period.Previous()); assumed != "" {
		brief.Period["assumed"] = assumed
	}
	return brief
}

// render shortens the lists until the brief fits, and then leaves out sections, the last first.
func (d document) render(sections []section, limit int) ([]byte, error) {
	for _, next := range sections {
		d.AgeSeconds = max(d.AgeSeconds, int(next.age.Seconds()))
	}
	for items := maxListItems; items >= 0; items-- {
		if text := d.encode(sections, items); len(text) <= limit {
			return text, nil
		}
	}
	for i, last := range slices.Backward(sections) {
		if sections[i] = (section{name: last.name, status: last.status, kind: last.kind}); last.status == hasData {
			sections[i].status = leftOut
		}
		if text := d.encode(sections, 0); len(text) <= limit {
			return text, nil
		}
	}
	return nil, fault.New(fault.LimitExceeded, "Even the outline of the brief is over %d bytes.", limit)
}

// encode encodes the brief with at most so many items in each list.
func (d document) encode(sections []section, items int) []byte {
	d.Sections = map[string]shownSection{}
	for _, next := range sections {
		data := maps.Clone(next.counts)
		for _, name := range slices.Sorted(maps.Keys(next.lists)) {
			all := next.lists[name]
			if shown := all.first[:min(len(all.first), items)]; len(shown) > 0 {
				data[name] = shown
			}
			if all.total > items {
				d.Shortened = append(d.Shortened, fmt.Sprintf("%s.%s: %d of %d", next.name, name, items, all.total))
			}
		}
		if next.status == leftOut || len(d.Shortened) > 0 {
			d.Next = "Counts cover every record, except as notes say. For what was shortened or left out, use scalepad_query with this client's id."
		}
		d.Sections[next.name] = shownSection{Status: next.status, Kind: next.kind, Message: clipTo(next.message, maxMessageRunes), Notes: next.notes, Data: data}
	}
	return jsonvalue.Encode(d)
}
