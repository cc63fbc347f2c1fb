// Package harness builds the real binary, runs it and connects real clients to it, for the end-to-end tests.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	root = sync.OnceValues(func() (string, error) {
		module, err := exec.Command("go", "env", "GOMOD").Output()
		return filepath.Dir(strings.TrimSpace(string(module))), err
	})
	binary = sync.OnceValues(build)
)

// Root returns the repository's root folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	return dir
}

// Binary returns the path of scalepad-mcp, built once per test process, with the race detector if the test has it.
func Binary(t testing.TB) string {
	t.Helper()
	skipIfShort(t)
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func build() (string, error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	watchSources(dir)
	race := fmt.Sprintf("-race=%t", hasRaceDetector())
	shared := filepath.Join(dir, "bin", "test"+race, "scalepad-mcp")
	if runtime.GOOS == "windows" {
		shared += ".exe"
	}
	// Test packages run side by side. Each builds under a name of its own, starting
	// from the last binary, so that go links again only if the code has changed.
	own := fmt.Sprintf("%s.%d", shared, os.Getpid())
	_ = os.Link(shared, own)
	defer os.Remove(own)
	command := exec.Command("go", "build", race, "-buildvcs=false", "-ldflags=-w", "-o", own, "./cmd/scalepad-mcp")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building scalepad-mcp: %w\n%s", err, output)
	}
	return shared, os.Rename(own, shared)
}

// watchSources reads the binary's source folders. go test notes what a test reads, and so reuses no cached pass after they change.
func watchSources(dir string) {
	for _, folder := range []string{"cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(dir, folder), func(string, fs.DirEntry, error) error { return nil })
	}
}

// Volume returns how much of a repetitive load to run: all of it, or a twentieth under the race detector.
// That pass looks for races, which more of the same does not find, and each request costs it ten times the CPU.
func Volume(all int) int {
	if hasRaceDetector() {
		return all / 20
	}
	return all
}

// SkipUnderRace skips a costly test under the race detector. Use it only where other tests run the same concurrent code.
func SkipUnderRace(t testing.TB, why string) {
	t.Helper()
	if hasRaceDetector() {
		t.Skip("left to the pass without -race: " + why)
	}
}

func hasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Need returns the path of a program that is not part of Go. Without it the test is skipped, or fails if CI is set.
func Need(t testing.TB, program string) string {
	t.Helper()
	skipIfShort(t)
	path, err := exec.LookPath(program)
	if err != nil {
		missing(t, program)
	}
	return path
}

// Node returns a command that runs a script of test/node with the packages installed there.
func Node(t testing.TB, script string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Need(t, "node"), append([]string{script}, args...)...)
	command.Dir = filepath.Join(Root(t), "test", "node")
	if _, err := os.Stat(filepath.Join(command.Dir, "node_modules")); err != nil {
		missing(t, "`npm ci` in test/node")
	}
	return command
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs no other program")
	}
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s, and CI may not skip it", what)
	}
	t.Skipf("this test needs %s", what)
}
