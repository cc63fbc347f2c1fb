package sqldb

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/sqldb/typed"
)

// prepare compiles SQL under SQLite's authorizer, which stays in force while it runs. So safety does not depend on the type checker.
func (db *database) prepare(sql string) (*sqlite3.Stmt, error) {
	db.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	db.conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, MaxPatternBytes)
	var refused error
	err := db.conn.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, table, name, _, _ string) sqlite3.AuthorizerReturnCode {
		if err := authorize(action, table, name); err != nil {
			refused = err
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_OK
	})
	if err != nil {
		return nil, err
	}
	prepared, tail, err := db.conn.Prepare(sql)
	switch {
	case refused != nil:
		return nil, errors.Join(refused, prepared.Close())
	case err != nil:
		return nil, err
	case prepared == nil || tail != "" || !prepared.ReadOnly():
		return nil, errors.Join(refusal.NotOneSelect(), prepared.Close())
	}
	db.conn.Limit(sqlite3.LIMIT_LENGTH, MaxValueBytes) // only now, as it would bound the rows of the tables too
	return prepared, nil
}

// authorize allows only what a SELECT over the tables needs.
func authorize(action sqlite3.AuthorizerActionCode, table, name string) error {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
	case sqlite3.AUTH_FUNCTION:
		if !typed.IsFunction(name) {
			return refusal.Function.New("The function %s() is not available.", name)
		}
	case sqlite3.AUTH_READ:
		if IsReserved(table) {
			return refusal.Forbidden.New("The table %s is not available.", table)
		}
	default:
		return refusal.NotOneSelect()
	}
	return nil
}
