package writes_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/test/harness"
)

func TestTheJournalIsListedAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const token = "enrol-me-quietly"
	r := newRig(t, 3)
	r.answer("POST /app/v1/clients/{client_id}/enrollment-tokens", `{"token":"`+token+`"}`)
	s := r.unasked()
	receipt := s.ok("write", r.creates("Listed", 2))
	id := receipt.Get("write_id").Str
	secret := s.ok("lm_enrollment_tokens_create", object{"client_id": r.Data().Clients[0].LifecycleID})
	undo := s.undo(receipt).Get("write_id").Str
	rows := s.ok("query", object{"sql": "SELECT write_id, status, steps_done, undone_by FROM writes WHERE summary LIKE 'Create%'"}).Get("rows").Raw
	contains(t, rows, encode([]any{id, "undone", 4, undo}))
	contains(t, harness.Run(t, r.env, "", "writes").Stdout, id, "undone", "Create 2 initiatives at 1 client.")
	contains(t, harness.Run(t, r.env, "", "writes", id).Stdout, "Listed 2", receipt.Get("created.0").Str)

	r.Inject(sandbox.Fault{Key: "another-account", Status: http.StatusNotFound}) // it has none of these records
	other := r.start(harness.Env{"SCALEPAD_API_KEY": "another-account"}, harness.Client{})
	other.fails("write", object{"undo": undo}, fault.NotFound)

	contains(t, secret.Raw, token)
	r.expectUnstored(token)
	r.expectUnstored(sandbox.APIKey)
}

func TestWithoutAJournalNothingIsSent(t *testing.T) {
	t.Parallel()
	r, create := newRig(t, 3), object{"name": "Unsent"}
	file := filepath.Join(r.env["MCP_STATE_DIR"], journal.Format().File)
	if err := os.WriteFile(file, bytes.Repeat([]byte("rubbish "), 1000), 0o600); err != nil {
		t.Fatal(err)
	}
	r.unasked().fails("quoter_suppliers_create", create, fault.NotConfigured, "is damaged", "Nothing was sent")
	r.start(harness.Env{"MCP_STATE_DIR": filepath.Join(file, "under a file")}, harness.Client{}).
		fails("quoter_suppliers_create", create, fault.NotConfigured, "MCP_STATE_DIR", "Nothing was sent")
	r.expectWrites(0)
}

// A trigger stands in for a disk that fills up in the middle of a batch.
func TestAJournalThatFillsUpStopsTheBatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	db, err := journal.Format().Open(t.Context(), r.env["MCP_STATE_DIR"])
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	r.Inject(sandbox.Fault{Route: createRoute, Method: "POST", Skip: 10, Times: 1, Edit: func(*msp.MSP) {
		if _, err := db.Exec("CREATE TRIGGER full BEFORE UPDATE ON steps BEGIN SELECT raise(FAIL, 'database or disk is full'); END"); err != nil {
			t.Error(err)
		}
	}})
	s := r.unasked()
	s.fails("write", r.creates("Full", 60), fault.NotConfigured, "disk is full")
	var recorded int
	if err := db.QueryRow("SELECT count(*) FROM steps WHERE status != 'not_tried'").Scan(&recorded); err != nil {
		t.Fatal(err)
	}
	r.expectWrites(recorded)
	if _, err := db.Exec("DROP TRIGGER full"); err != nil {
		t.Fatal(err)
	}
	s.ok("write", r.creates("Full", 60))
	r.expectMadeOnce("Full", 60)
}
