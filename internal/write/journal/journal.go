// Package journal records every write in one SQLite file that several processes share:
// each request before it is sent, and again after it is answered.
package journal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/state"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Lifetime is how long a write is kept after its last step.
const Lifetime = 30 * 24 * time.Hour

// Times are nanoseconds since 1970. Each detail is JSON, of the types in entry.go.
const version1 = `
CREATE TABLE writes (
	id TEXT PRIMARY KEY, account TEXT NOT NULL, call_key TEXT NOT NULL, summary TEXT NOT NULL,
	undoes TEXT NOT NULL, closed_by TEXT NOT NULL DEFAULT '', answered INTEGER NOT NULL DEFAULT 0,
	started INTEGER NOT NULL, updated INTEGER NOT NULL, detail TEXT NOT NULL
) STRICT;
CREATE INDEX writes_by_key ON writes (call_key, started);
CREATE INDEX writes_by_time ON writes (updated);
CREATE TABLE steps (
	write_id TEXT NOT NULL REFERENCES writes ON DELETE CASCADE, row INTEGER NOT NULL, step INTEGER NOT NULL,
	tool TEXT NOT NULL, status TEXT NOT NULL, new_id TEXT NOT NULL, row_values TEXT, detail TEXT NOT NULL,
	PRIMARY KEY (write_id, row, step)
) STRICT`

// Format is the journal's file and its versions.
func Format() state.Format {
	return state.Format{File: "journal.db", Title: "The journal of writes", Versions: []string{version1}}
}

// Journal is one account's part of the file, which it opens when first needed. It is safe for concurrent use.
// Its methods take no context: what was sent must be recorded, even for a call that has ended.
type Journal struct {
	folder  string
	account string

	mu     sync.Mutex
	db     *sql.DB
	pruned time.Time

	returned receipts
}

// New returns the journal in a folder. account is a hash that tells one account's writes from another's.
func New(folder, account string) *Journal { return &Journal{folder: folder, account: account} }

// Exists reports whether the file has been made.
func (j *Journal) Exists() bool { return Format().Exists(j.folder) }

// Close stores which receipts were returned, and closes the file if it was opened.
func (j *Journal) Close() {
	j.markAnswered(j.returnedIDs()...)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.db != nil {
		_ = j.db.Close() // all that matters has been committed
		j.db = nil
	}
}

// durability says what a transaction must survive. Every commit survives a crash of the process.
type durability string

const (
	readOnly  durability = ""
	crash     durability = "NORMAL"
	powerLoss durability = "FULL" // it waits for the disk, which saves the commits before it too
)

func (j *Journal) transact(survives durability, work func(*sql.Tx) error) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer func() { err = Format().Explain(j.folder, err) }()
	ctx := context.Background()
	if j.db == nil {
		if j.db, err = Format().Open(ctx, j.folder); err != nil {
			return err
		}
	}
	if survives != readOnly {
		if _, err := j.db.Exec("PRAGMA synchronous = " + string(survives)); err != nil {
			return err
		}
	}
	tx, err := j.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: survives == readOnly})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Put records a new write, or the mended steps of an earlier one, and closes the writes that it undoes or replaces.
func (j *Journal) Put(w *Write, closes ...string) error {
	if w.Updated = time.Now(); w.Started.IsZero() {
		w.Started = w.Updated
	}
	return j.transact(crash, func(tx *sql.Tx) error {
		if err := j.prune(tx); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM writes WHERE id = ?`, w.ID); err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO writes (id, account, call_key, summary, undoes, started, updated, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			w.ID, j.account, w.Key, w.Summary, w.Undoes, w.Started.UnixNano(), w.Updated.UnixNano(), string(jsonvalue.Encode(w))); err != nil {
			return err
		}
		for _, id := range closes {
			if _, err := tx.Exec(`UPDATE writes SET closed_by = ? WHERE id = ?`, w.ID, id); err != nil {
				return err
			}
		}
		return insertSteps(tx, w)
	})
}

func (j *Journal) prune(tx *sql.Tx) error {
	if time.Since(j.pruned) < time.Hour {
		return nil
	}
	j.pruned = time.Now()
	_, err := tx.Exec(`DELETE FROM writes WHERE updated < ?`, j.pruned.Add(-Lifetime).UnixNano())
	return err
}

func insertSteps(tx *sql.Tx, w *Write) error {
	insert, err := tx.Prepare(`INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for at, step := range w.Steps() {
		var values any
		if open := w.Rows[at.Row].OpenValues(); at.Step == 0 && open != nil {
			values = string(jsonvalue.Encode(open))
		}
		if _, err := insert.Exec(w.ID, at.Row, at.Step, step.Tool, string(step.Status), step.NewID, values, detail(step)); err != nil {
			return err
		}
	}
	return nil
}

// detail leaves out secrets, and what only a step that may yet be sent needs, such as a file's content.
func detail(step *Step) string {
	stored := *step
	if stored.Confidential {
		stored.Answer = ""
	}
	if stored.Withheld != nil {
		stored.Arguments = maps.Clone(stored.Arguments)
		maps.DeleteFunc(stored.Arguments, func(name string, _ any) bool { return slices.Contains(stored.Withheld, name) })
		if failure := stored.Failure; failure != nil { // ScalePad's reason may quote the secret
			stored.Failure = &fault.Error{Kind: failure.Kind, Status: failure.Status, Message: "The reason is not kept, as the request held a secret."}
		}
	}
	if stored.Status == Done || stored.Status == Skipped || stored.HasCredentials {
		stored.Template, stored.Literal = nil, nil
	}
	if stored.HasCredentials {
		stored.TemplateKey = ""
	}
	return string(jsonvalue.Encode(stored))
}

// Save records a step's new state. For a step that is about to be sent, it returns only when that is on the disk.
func (j *Journal) Save(id string, at Position, step *Step) error {
	survives := crash
	if step.Status == Unknown && step.Failure == nil {
		survives = powerLoss
	}
	return j.transact(survives, func(tx *sql.Tx) error {
		result, err := tx.Exec(`UPDATE steps SET status = ?, new_id = ?, detail = ? WHERE write_id = ? AND row = ? AND step = ?`,
			string(step.Status), step.NewID, detail(step), id, at.Row, at.Step)
		if err != nil {
			return err
		}
		if changed, _ := result.RowsAffected(); changed != 1 {
			return errors.New("the write is no longer in it")
		}
		_, err = tx.Exec(`UPDATE writes SET updated = ? WHERE id = ?`, time.Now().UnixNano(), id)
		return err
	})
}

// Load returns a write, or a NotFound error.
func (j *Journal) Load(id string) (*Write, error) {
	w, err := j.find(`account = ? AND id = ?`, id)
	if err == nil && w == nil {
		return nil, fault.New(fault.NotFound, "The journal has no write %s made with these credentials in the last 30 days.", jsonvalue.Quote(id)).
			Then("The table writes, or the command `scalepad-mcp writes`, lists those that it has.")
	}
	return w, err
}

// Latest returns the last write of the same call that no other has closed, or nil. It counts as answered if this process has returned its receipt.
func (j *Journal) Latest(key string) (*Write, error) {
	returned := j.returnedIDs() // first, as an id leaves this list only once the file has its mark
	w, err := j.find(`account = ? AND call_key = ? AND closed_by = '' ORDER BY started DESC LIMIT 1`, key)
	if w != nil && slices.Contains(returned, w.ID) {
		w.Answered = true
	}
	return w, err
}

// StandingUndo returns the last undo of a write that may have changed something and has not itself been undone, or nil.
func (j *Journal) StandingUndo(id string) (*Write, error) {
	return j.find(`account = ? AND undoes = ? AND closed_by = ''
		AND EXISTS (SELECT 1 FROM steps WHERE write_id = writes.id AND status IN ('done', 'unknown')) ORDER BY started DESC LIMIT 1`, id)
}

// OfAnotherKey returns the write with this id that other credentials made, or nil.
// Without an id, it returns their last write of the same call that is still open and was worked on since that time.
func (j *Journal) OfAnotherKey(id, key string, since time.Time) (*Write, error) {
	if id != "" {
		return j.find(`account != ? AND id = ?`, id)
	}
	return j.find(`account != ? AND call_key = ? AND closed_by = '' AND NOT answered AND updated > ? ORDER BY started DESC LIMIT 1`, key, since.UnixNano())
}

// TakeOver makes a write, and its undos, this journal's own.
func (j *Journal) TakeOver(id string) error {
	return j.transact(crash, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE writes SET account = ?1 WHERE id = ?2 OR undoes = ?2`, j.account, id)
		return err
	})
}

// IsLast reports whether no write has begun since this one ended.
func (j *Journal) IsLast(w *Write) (last bool, err error) {
	err = j.transact(readOnly, func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT count(*) = 0 FROM writes WHERE account = ?1 AND updated > ?2 AND started > ?2`, j.account, w.Updated.UnixNano()).Scan(&last)
	})
	return last, err
}

// find gives the condition the account, and then the values.
func (j *Journal) find(condition string, values ...any) (*Write, error) {
	w := &Write{}
	err := j.transact(readOnly, func(tx *sql.Tx) error {
		var started, updated int64
		var detail []byte
		err := tx.QueryRow(`SELECT id, call_key, summary, undoes, closed_by, answered, started, updated, detail FROM writes WHERE `+condition, append([]any{j.account}, values...)...).
			Scan(&w.ID, &w.Key, &w.Summary, &w.Undoes, &w.ClosedBy, &w.Answered, &started, &updated, &detail)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		w.Started, w.Updated = time.Unix(0, started), time.Unix(0, updated)
		return errors.Join(decode(detail, w), loadSteps(tx, w))
	})
	if err != nil || w.ID == "" {
		return nil, err
	}
	return w, nil
}

func loadSteps(tx *sql.Tx, w *Write) error {
	rows, err := tx.Query(`SELECT step, status, new_id, coalesce(row_values, 'null'), detail FROM steps WHERE write_id = ? ORDER BY row, step`, w.ID)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var place int
		var values, detail []byte
		step, row := &Step{}, &Row{}
		if err := rows.Scan(&place, &step.Status, &step.NewID, &values, &detail); err != nil {
			return err
		}
		if err := errors.Join(decode(detail, step), decode(values, &row.Values)); err != nil {
			return err
		}
		if place == 0 || len(w.Rows) == 0 {
			w.Rows = append(w.Rows, row)
		}
		row = w.Rows[len(w.Rows)-1]
		row.Steps = append(row.Steps, step)
	}
	return rows.Err()
}

// decode keeps every digit of a number.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
