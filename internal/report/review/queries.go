package review

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/value/dates"
)

// topic is one section of the review: the SQL behind it, and how the answers are put into words.
// The SQL sees only the client's rows, without those that are internal, hidden or drafts.
// In it, :from and :to bound the period, and :earlier is the first day of the one before.
type topic struct {
	heading string
	sql     []string
	write   func(*reportQueries, []answer) finding

	isOptional bool // if its SQL is refused, it is left out
}

// topics returns the sections in the order of the page.
func topics() []topic {
	return []topic{
		changesTopic(), devicesTopic(), replacementsTopic(), supportTopic(), backupsTopic(),
		securityTopic(), complianceTopic(), roadmapTopic(), renewalsTopic(),
	}
}

// finding is a topic's section, with its part of the summary. It has no Lead if the client lacks its product, and is then left out.
type finding struct {
	page.Section
	headline    *page.Figure // its main figure, which the summary may show
	decisions   []decision
	hasUnknowns bool     // some of what it checks has no result, so it may miss a decision
	failure     string   // why it could not be read, or not all of it; for the MSP, and not on the page
	doubts      []string // for the MSP to check, and not on the page
	listed      []string // the records in its table, which the result names for the assistant
}

func (f *finding) add(parts ...page.Part) { f.Parts = append(f.Parts, parts...) }

// reportQueries runs the SQL of one report, and holds its day and period.
type reportQueries struct {
	engine  *query.Engine
	session *query.Session
	today   time.Time
	period  dates.Period

	mu  sync.Mutex
	age time.Duration // of the oldest data so far
}

// run answers a statement, and notes the age of its data.
func (q *reportQueries) run(ctx context.Context, session *query.Session, sql string) (*query.Result, error) {
	result, err := session.Select(ctx, sql)
	if err == nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.age = max(q.age, result.Age)
	}
	return result, err
}

// runTopic runs a topic's SQL and writes its section. A product's failure becomes a section that says so.
// It returns an error only if the whole call should be made again.
func (q *reportQueries) runTopic(ctx context.Context, subject topic) (finding, error) {
	bounds := strings.NewReplacer(":from", literal(q.period.From), ":to", literal(q.period.To), ":earlier", literal(q.period.Previous().From))
	answers, steps := make([]answer, len(subject.sql)), make([]func() error, len(subject.sql))
	for i, sql := range subject.sql {
		steps[i] = func() (err error) { answers[i], err = q.ask(ctx, bounds.Replace(sql)); return err }
	}
	if err := q.runAll(ctx, steps); err != nil {
		switch failure := fault.From(err); {
		// With a deadline, a page that lacks a section is better than none. A command can afford to try again.
		case ctx.Err() != nil, failure.Resumable && (failure.Status == 0 || isCommand(ctx)):
			return finding{}, err
		case subject.isOptional && failure.Kind.Blame() == fault.Caller, subject.isOptional && failure.Kind == fault.NotConfigured:
			return finding{}, nil
		default:
			warning := page.Part{Warning: "These figures could not be read when this review was prepared. That says nothing about how things stand."}
			return finding{Section: page.Section{Heading: subject.heading, Parts: []page.Part{warning}}, failure: failure.Message}, nil
		}
	}

	found := subject.write(q, answers)
	found.Heading = subject.heading
	for _, next := range answers {
		if gap, isFailed := failedGap(next.gaps); isFailed {
			found.failure = query.GapText(gap)
			found.add(page.Part{Warning: "Some of these figures could not be read when this review was prepared, and are left out."})
			break
		}
	}
	return found, nil
}

// failedGap returns the first gap that comes from a read which ScalePad refused.
func failedGap(gaps []tables.Gap) (tables.Gap, bool) {
	if at := slices.IndexFunc(gaps, func(gap tables.Gap) bool { return gap.Reason == tables.Failed }); at >= 0 {
		return gaps[at], true
	}
	return tables.Gap{}, false
}

func literal(day time.Time) string { return day.Format("'2006-01-02'") }

// answer is the result of one statement. It has no rows if the account lacks the table's product.
type answer struct {
	rows  []row
	gaps  []tables.Gap
	notes []string

	snapshots query.Snapshots // the days of the history, if it was read

	isCovered bool // the product knows this client, so an empty result means that there are no such records
}

func (q *reportQueries) ask(ctx context.Context, sql string) (answer, error) {
	result, err := q.run(ctx, q.session, sql)
	if kind := fault.KindOf(err); kind == fault.NotSubscribed || kind == fault.DomainDisabled {
		return answer{}, nil
	}
	if err != nil {
		return answer{}, err
	}
	if result.Total > len(result.Rows) { // the rows were cut short, so their sums would be too low
		return answer{}, fault.New(fault.LimitExceeded, "It has %d rows to add up; the limit is %d.", result.Total, query.MaxRows)
	}
	found := answer{gaps: result.Gaps, notes: result.Notes, snapshots: result.Snapshots, isCovered: !slices.ContainsFunc(result.Gaps, func(gap tables.Gap) bool { return len(gap.Columns) == 0 })}
	for _, values := range result.Rows {
		next := row{}
		for i, column := range result.Columns {
			next[column.Name] = values[i]
		}
		found.rows = append(found.rows, next)
	}
	return found, nil
}

// first returns the first row, or one that is all nulls.
func (a answer) first() row {
	if len(a.rows) == 0 {
		return nil
	}
	return a.rows[0]
}

// where keeps the rows whose column has one of the values.
func (a answer) where(column string, values ...string) answer {
	a.rows = slices.DeleteFunc(slices.Clone(a.rows), func(r row) bool { return !slices.Contains(values, r.text(column)) })
	return a
}

func (a answer) sum(column string) (total int) {
	for _, r := range a.rows {
		total += r.count(column)
	}
	return total
}

func (a answer) texts(column string) (texts []string) {
	for _, r := range a.rows {
		texts = append(texts, r.text(column))
	}
	return texts
}

// row holds values by their column's name. A null reads as zero.
type row map[string]any

func (r row) has(column string) bool { return r[column] != nil }

func (r row) text(column string) string { return fault.Clip(asText(r[column]), maxCellBytes) }

func (r row) number(column string) float64 {
	value, _ := numeric(r[column])
	return value
}

func (r row) count(column string) int { return int(r.number(column)) }

// asText writes any value of a result as text. True and false are 1 and 0, as in SQL.
func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case json.RawMessage:
		return string(value)
	case bool:
		return either(value, "1", "0")
	default:
		return ""
	}
}

func numeric(value any) (float64, bool) {
	if _, isText := value.(string); isText {
		return 0, false
	}
	number, err := json.Number(asText(value)).Float64()
	return number, err == nil
}
