package journal

import (
	"database/sql"
	"slices"
	"time"

	"scalepad-mcp/internal/value/jsonvalue"
)

// Listing is one write in brief.
type Listing struct {
	ID, Summary string
	Started     time.Time
	Tools       string // joined by commas
	Undoes      string
	UndoneBy    string
	WholeUndo   bool   // that undo is done, and left nothing
	CreatedIDs  string // a JSON array

	Rows                               int
	Done, Failed, Unknown, StepsToSend int
}

// Status is "undone", "partly_undone", "done", "unknown", "failed" or "unfinished".
func (l Listing) Status() string {
	switch {
	case l.WholeUndo:
		return "undone"
	case l.UndoneBy != "":
		return "partly_undone"
	case l.Unknown > 0:
		return string(Unknown)
	case l.Failed > 0:
		return string(Failed)
	case l.StepsToSend > 0:
		return string(Unfinished)
	default:
		return string(Done)
	}
}

const listWrites = `
SELECT w.id, w.summary, w.started, group_concat(DISTINCT s.tool), w.undoes,
	coalesce(u.id, ''),
	u.id IS NOT NULL AND u.detail ->> 'leaves' IS NULL AND NOT EXISTS (SELECT 1 FROM steps WHERE write_id = u.id AND status != 'done'),
	json_group_array(s.new_id) FILTER (WHERE s.new_id != ''), max(s.row) + 1,
	sum(s.status = 'done'), sum(s.status IN ('failed', 'changed')), sum(s.status = 'unknown'), sum(s.status = 'not_tried')
FROM writes w JOIN steps s ON s.write_id = w.id
LEFT JOIN writes u ON u.id = w.closed_by AND u.undoes = w.id AND u.closed_by = ''
	AND EXISTS (SELECT 1 FROM steps WHERE write_id = u.id AND status IN ('done', 'unknown'))
WHERE w.account = ? AND w.updated >= ? GROUP BY w.id ORDER BY w.started DESC`

// List returns the account's writes, the latest first. It does not make the file.
func (j *Journal) List() (list []Listing, err error) {
	if !j.Exists() {
		return nil, nil
	}
	err = j.transact(readOnly, func(tx *sql.Tx) error {
		rows, err := tx.Query(listWrites, j.account, time.Now().Add(-Lifetime).UnixNano())
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var l Listing
			var started int64
			if err := rows.Scan(&l.ID, &l.Summary, &started, &l.Tools, &l.Undoes, &l.UndoneBy, &l.WholeUndo, &l.CreatedIDs, &l.Rows, &l.Done, &l.Failed, &l.Unknown, &l.StepsToSend); err != nil {
				return err
			}
			l.Started = time.Unix(0, started)
			list = append(list, l)
		}
		return rows.Err()
	})
	return list, err
}

// Sent is a step of another write that was applied, or may have been.
type Sent struct {
	*Step
	WriteID   string
	Undoes    string // the write that its own reverses
	Unsettled bool   // its write has stopped and no later one of the same call is done, or is partly undone, or its receipt never reached the caller
	AllDone   bool   // every step of its write is done
	Closed    bool   // its write cannot be resumed
	Undone    bool   // an undo has closed its write
}

const listSent = `
WITH recent AS MATERIALIZED (
	SELECT w.id, w.started, w.undoes, w.closed_by != '' AS closed, undo.id IS NOT NULL AS undone,
		NOT EXISTS (SELECT 1 FROM steps WHERE write_id = w.id AND status NOT IN ('done', 'skipped')) AS all_done,
		(w.closed_by = '' OR undo.id IS NOT NULL OR w.undoes = '' AND NOT EXISTS (
			SELECT 1 FROM writes later WHERE later.account = ?1 AND later.call_key = w.call_key AND later.started > w.started AND later.closed_by = ''
			AND NOT EXISTS (SELECT 1 FROM steps WHERE write_id = later.id AND status NOT IN ('done', 'skipped'))))
		AND EXISTS (SELECT 1 FROM steps WHERE write_id = w.id AND status NOT IN ('done', 'skipped'))
		OR NOT w.answered AND w.closed_by = '' AND w.id NOT IN (SELECT value FROM json_each(?5))
		OR EXISTS (SELECT 1 FROM writes u JOIN steps ON write_id = u.id
			WHERE undo.id IS NOT NULL AND u.undoes = w.id AND (u.closed_by = '' OR undo.closed_by = '') AND status IN ('done', 'unknown')) AS unsettled
	FROM writes w LEFT JOIN writes undo ON undo.id = w.closed_by AND undo.undoes = w.id
	WHERE w.account = ?1 AND w.updated > ?2 AND w.id != ?3
	AND NOT EXISTS (SELECT 1 FROM writes u WHERE u.id = w.closed_by AND u.undoes = w.id AND u.closed_by = '' AND u.detail ->> 'leaves' IS NULL
		AND NOT EXISTS (SELECT 1 FROM steps WHERE write_id = u.id AND status != 'done')))
SELECT w.id, w.undoes, w.unsettled, w.all_done, w.closed, w.undone, s.status, s.new_id, s.detail FROM recent w JOIN steps s ON s.write_id = w.id
WHERE s.status = 'unknown' OR s.status = 'done' AND (w.unsettled OR w.undoes != '' OR s.tool IN (SELECT value FROM json_each(?4)))
ORDER BY w.started`

// SentSince returns what the writes that are not wholly undone, apart from one, have sent since that time, the earliest write first.
// Of a settled write that is no undo, it returns only the steps of these tools. It does not make the file.
func (j *Journal) SentSince(since time.Time, except string, tools []string) (steps []Sent, err error) {
	if !j.Exists() {
		return nil, nil
	}
	steps, err = j.readSent(listSent, since.UnixNano(), except, string(jsonvalue.Encode(tools)), string(jsonvalue.Encode(j.returnedIDs())))
	return slices.DeleteFunc(steps, func(sent Sent) bool {
		isBack := sent.Undoes != "" && sent.SentAt.IsZero() // an undo does not send a value that is back already
		return !sent.SentAt.After(since) && !isBack
	}), err
}

const listLater = `
SELECT w.id, w.undoes, false, false, w.closed_by != '', EXISTS (SELECT 1 FROM writes undo WHERE undo.id = w.closed_by AND undo.undoes = w.id), s.status, s.new_id, s.detail
FROM writes w JOIN steps s ON s.write_id = w.id
WHERE w.account = ? AND w.updated > ? AND w.id != ? AND s.status IN ('done', 'unknown') ORDER BY w.started`

// ActiveSince returns all that was sent by the writes, apart from one, that were active after that time, even if they have been undone.
// It leaves Unsettled and AllDone false.
func (j *Journal) ActiveSince(since time.Time, except string) ([]Sent, error) {
	return j.readSent(listLater, since.UnixNano(), except)
}

// readSent gives the query the account, and then the values.
func (j *Journal) readSent(query string, values ...any) (steps []Sent, err error) {
	err = j.transact(readOnly, func(tx *sql.Tx) error {
		rows, err := tx.Query(query, append([]any{j.account}, values...)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var detail []byte
			sent := Sent{Step: &Step{}}
			if err := rows.Scan(&sent.WriteID, &sent.Undoes, &sent.Unsettled, &sent.AllDone, &sent.Closed, &sent.Undone, &sent.Status, &sent.NewID, &detail); err != nil {
				return err
			}
			if err := decode(detail, sent.Step); err != nil {
				return err
			}
			steps = append(steps, sent)
		}
		return rows.Err()
	})
	return steps, err
}

const listCreated = `
SELECT s.tool, s.new_id FROM writes w JOIN steps s ON s.write_id = w.id
WHERE w.account = ?1 AND w.updated >= ?2 AND s.new_id != ''
UNION SELECT s.tool, made.value ->> 'id' FROM writes w JOIN steps s ON s.write_id = w.id, json_each(s.detail, '$.made') made
WHERE w.account = ?1 AND w.updated >= ?2 AND made.value ->> 'id' IS NOT NULL`

// Created returns, by id, the tools that made a record with that id in the writes that have gone on since this time.
func (j *Journal) Created(since time.Time) (map[string][]string, error) {
	tools := map[string][]string{}
	return tools, j.transact(readOnly, func(tx *sql.Tx) error {
		rows, err := tx.Query(listCreated, j.account, since.UnixNano())
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var tool, id string
			if err := rows.Scan(&tool, &id); err != nil {
				return err
			}
			tools[id] = append(tools[id], tool)
		}
		return rows.Err()
	})
}
