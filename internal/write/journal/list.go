package journal

import (
	"database/sql"
	"time"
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
	if !Format().Exists(j.folder) {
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

// Unknown returns the steps whose outcome is unknown, of the open writes that were worked on since that time, apart from one write.
func (j *Journal) Unknown(since time.Time, except string) (steps []*Step, err error) {
	if !Format().Exists(j.folder) {
		return nil, nil
	}
	err = j.transact(readOnly, func(tx *sql.Tx) error {
		rows, err := tx.Query(`SELECT s.detail FROM writes w JOIN steps s ON s.write_id = w.id
			WHERE w.account = ? AND w.updated > ? AND w.id != ? AND w.closed_by = '' AND NOT w.answered AND s.status = 'unknown'`, j.account, since.UnixNano(), except)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var detail []byte
			step := &Step{Status: Unknown}
			if err := rows.Scan(&detail); err != nil {
				return err
			}
			if err := decode(detail, step); err != nil {
				return err
			}
			steps = append(steps, step)
		}
		return rows.Err()
	})
	return steps, err
}

// Created returns, by id, the tools that made a record with that id in the writes that have gone on since this time.
func (j *Journal) Created(since time.Time) (map[string][]string, error) {
	return j.toolsByID(`SELECT s.tool, s.new_id FROM writes w JOIN steps s ON s.write_id = w.id
		WHERE w.account = ?1 AND w.updated >= ?2 AND s.new_id != ''
		UNION SELECT s.tool, made.value ->> 'id' FROM writes w JOIN steps s ON s.write_id = w.id, json_each(s.detail, '$.made') made
		WHERE w.account = ?1 AND w.updated >= ?2 AND made.value ->> 'id' IS NOT NULL`, since.UnixNano())
}

// Targeted returns, by id, the tools that other writes have applied to a record with that id since this one began.
func (j *Journal) Targeted(after *Write) (map[string][]string, error) {
	return j.toolsByID(`SELECT DISTINCT s.tool, target.value ->> 'id' FROM writes w JOIN steps s ON s.write_id = w.id, json_each(s.detail, '$.targets') target
		WHERE w.account = ? AND w.updated >= ? AND w.id != ? AND s.status = 'done' AND target.value ->> 'id' IS NOT NULL`, after.Started.UnixNano(), after.ID)
}

func (j *Journal) toolsByID(query string, values ...any) (map[string][]string, error) {
	tools := map[string][]string{}
	return tools, j.transact(readOnly, func(tx *sql.Tx) error {
		rows, err := tx.Query(query, append([]any{j.account}, values...)...)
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
