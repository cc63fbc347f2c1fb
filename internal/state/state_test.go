package state_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"scalepad-mcp/internal/state"
)

func format(versions int) state.Format {
	return state.Format{File: "test.db", Title: "The file", Versions: []string{
		"CREATE TABLE t(a); INSERT INTO t VALUES (7)",
		"ALTER TABLE t ADD COLUMN b DEFAULT 2",
	}[:versions]}
}

func TestAFileIsMadeOnceAndUpgraded(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "Zoë & Co #1 50%=x+y")
	var openers sync.WaitGroup
	for range 4 {
		openers.Go(func() {
			db, err := format(1).Open(t.Context(), folder)
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	openers.Wait()
	db, err := format(2).Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var sum int
	if err := db.QueryRow("SELECT sum(a * b) FROM t").Scan(&sum); err != nil || sum != 14 {
		t.Errorf("got %d, %v", sum, err)
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(files) < 2 {
		t.Errorf("want the file and its write-ahead log, got %q", files)
	}
	for _, file := range files { // the -shm file is an index, and holds no data
		if info, _ := os.Stat(file); runtime.GOOS != "windows" && !strings.HasSuffix(file, "-shm") && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
	}
}

func TestANewerOrDamagedFileIsRefusedUntouched(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "test.db")
	db, err := format(2).Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	db.Close()
	newer, _ := os.ReadFile(path)
	for want, content := range map[string][]byte{"has format 2": newer, "is damaged": bytes.Repeat([]byte("rubbish "), 1000)} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := format(1).Open(t.Context(), folder)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(after, content) {
			t.Errorf("want %q and no change, got %v", want, err)
		}
	}
}
