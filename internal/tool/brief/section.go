package brief

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
)

// The statuses of a section.
const (
	hasData       = "data"
	notSubscribed = "not_subscribed"
	notEnrolled   = "not_enrolled"
	unmatched     = "unmatched"
	failed        = "error"
	leftOut       = "left_out"
)

// topic declares one section of a brief.
type topic struct {
	name    string
	product catalog.Domain
	parts   []part

	// records is SQL that counts the client's records in the product. A client that has some counts as enrolled,
	// even if the product's list of clients lacks it.
	records string
	// ifNone, if set, is the message of a section that has no records. Its status is then unmatched.
	ifNone string

	// secondary is another product that the section reads, and can do without. withoutSecondary says what is lost then.
	secondary        catalog.Domain
	withoutSecondary string
}

// part is one statement of a section. Its SQL may name the days :from and :to, and :previous_from and :previous_to.
type part struct {
	shape  shape
	name   string
	sql    string
	adjust []func(item) // applied to each row
}

// shape says how a statement's rows are shown.
type shape uint8

const (
	figures shape = iota // one row, whose columns become fields; "a.b" is the field b of the object a
	tally                // rows of label and count
	listing              // example rows, which are cut first when the brief is too long
)

// section is what was found on one topic.
type section struct {
	name, status string
	kind         fault.Kind // of a failure
	unfinished   error      // set if it ran out of time, and the same call goes on
	message      string
	notes        []string
	age          time.Duration

	counts item // figures that cover every record, not only the examples
	lists  map[string]list
}

// list is the first rows of a statement, and how many it had.
type list struct {
	first []item
	total int
}

// clientQueries runs statements about one client and period.
type clientQueries struct {
	session *query.Session
	days    *strings.Replacer
}

func newClientQueries(session *query.Session, period dates.Period) clientQueries {
	quoted := func(day time.Time) string { return "'" + dayText(day) + "'" }
	previous := period.Previous()
	return clientQueries{session, strings.NewReplacer(
		":from", quoted(period.From), ":to", quoted(period.To), ":previous_from", quoted(previous.From), ":previous_to", quoted(previous.To))}
}

func dayText(day time.Time) string { return day.Format(time.DateOnly) }

// ask returns a statement's rows without their nulls.
func (q clientQueries) ask(ctx context.Context, sql string) ([]item, *query.Result, error) {
	result, err := q.session.Select(ctx, q.days.Replace(sql))
	if err != nil {
		return nil, nil, err
	}
	rows := make([]item, len(result.Rows))
	for i, values := range result.Rows {
		rows[i] = item{}
		for j, value := range values {
			if text, isText := value.(string); isText {
				value = clip(text)
			}
			if value != nil {
				rows[i][result.Columns[j].Name] = value
			}
		}
	}
	return rows, result, nil
}

// buildSection runs a topic's statements in turn, so that the later ones find loaded what the first has read.
func (q clientQueries) buildSection(ctx context.Context, subject topic) (section, error) {
	found := section{status: hasData, counts: item{}, lists: map[string]list{}}
	mayBeAbsent, ifNone := subject.ifNone != "", subject.ifNone
	for _, next := range subject.parts {
		rows, result, err := q.ask(ctx, next.sql)
		if err != nil {
			return found, err
		}
		for _, gap := range result.Gaps {
			switch {
			case gap.Product == subject.product && gap.Reason == tables.NotEnrolled:
				if mayBeAbsent = true; gap.HasLookalikes {
					ifNone = "Nothing in " + subject.product.Title() + " is matched to this client, but some of its records may be this client's."
				}
			case gap.Product == subject.product && gap.Reason == tables.NotSubscribed:
				return section{status: notSubscribed}, nil
			case gap.Product == subject.product:
				return found, fault.New(fault.Upstream, "%s", query.GapText(gap))
			case gap.Reason == tables.Failed:
				found.notes = append(found.notes, query.GapText(gap))
			}
		}
		found.notes, found.age = append(found.notes, result.Notes...), max(found.age, result.Age)
		found.add(next, rows, result.Total)
	}
	found.notes = slices.Compact(slices.Sorted(slices.Values(found.notes)))
	if !mayBeAbsent {
		return found, nil
	}

	_, count, err := q.ask(ctx, subject.records)
	switch {
	case err != nil || count.Rows[0][0] != json.Number("0"):
		return found, err
	case ifNone != "":
		return section{status: unmatched, message: ifNone, notes: found.notes, age: found.age}, nil
	default:
		return section{status: notEnrolled, age: found.age}, nil
	}
}

func (s *section) add(from part, rows []item, total int) {
	if from.shape == listing {
		rows = rows[:min(len(rows), maxListItems)]
	}
	for _, row := range rows {
		for _, adjust := range from.adjust {
			adjust(row)
		}
	}
	switch from.shape {
	case figures:
		for _, row := range rows {
			s.counts.merge(row)
		}
	case tally:
		s.counts[from.name] = commonest(rows)
	case listing:
		s.lists[from.name] = list{rows, total}
	}
}

func failure(err error) section {
	switch cause := cmp.Or(query.Outage(err), fault.From(err)); {
	case cause.Kind == fault.NotSubscribed:
		return section{status: notSubscribed}
	case query.RanOutOfTime(err):
		return section{status: failed, kind: cause.Kind, unfinished: err, message: "The same call again goes on from where this stopped. " + cause.Message}
	default:
		return section{status: failed, kind: cause.Kind, message: cause.Message}
	}
}
