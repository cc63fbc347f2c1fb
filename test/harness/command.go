package harness

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait for a process. It is long, because the tests share few cores.
const patience = 60 * time.Second

// Env is the settings of one run. Nothing is inherited from the test's own environment.
type Env map[string]string

// With returns a copy of e with the other's settings on top. An empty value unsets.
func (e Env) With(other Env) Env {
	merged := Env{}
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// Environ returns the whole environment of a run, which can never reach ScalePad's real hosts:
// without SCALEPAD_BASE_URL it is the built-in sandbox, and with it, both base URLs must be on loopback.
func (e Env) Environ(t testing.TB) []string {
	t.Helper()
	env := Env{"HOME": t.TempDir(), "GORACE": "halt_on_error=1 atexit_sleep_ms=0", "SYSTEMROOT": os.Getenv("SYSTEMROOT")}.With(e)
	if env["SCALEPAD_BASE_URL"] == "" || env["SCALEPAD_SANDBOX"] == "1" {
		env["SCALEPAD_SANDBOX"] = "1"
	} else {
		env["QUOTER_BASE_URL"] = cmp.Or(env["QUOTER_BASE_URL"], env["SCALEPAD_BASE_URL"])
		for _, name := range []string{"SCALEPAD_BASE_URL", "QUOTER_BASE_URL"} {
			if !strings.Contains(env[name], "://127.0.0.1:") {
				t.Fatalf("%s=%s is not on 127.0.0.1", name, env[name])
			}
		}
	}
	var list []string
	for name, value := range env {
		if value != "" {
			list = append(list, name+"="+value)
		}
	}
	return list
}

// Command returns the binary, not yet started, under env.Environ. It is killed if it outlives the test.
func Command(t testing.TB, env Env, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	command.Env = env.Environ(t)
	t.Cleanup(func() {
		if command.Process != nil {
			_ = command.Process.Kill()
		}
	})
	return command
}

// StartPiped starts a command, and returns the pipes to its standard input and from its standard output.
func StartPiped(t testing.TB, command *exec.Cmd) (io.WriteCloser, io.ReadCloser) {
	t.Helper()
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := command.Start(); inErr != nil || outErr != nil || err != nil {
		t.Fatal(inErr, outErr, err)
	}
	return stdin, stdout
}

// Exit is what a finished run left behind.
type Exit struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the binary to its end, with the given standard input.
func Run(t testing.TB, env Env, stdin string, args ...string) Exit {
	t.Helper()
	var stdout, stderr strings.Builder
	command := Command(t, env, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	overdue := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	err := command.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !overdue.Stop() || (err != nil && !exited) {
		t.Fatalf("scalepad-mcp %v did not end by itself: %v\n%s", args, err, &stderr)
	}
	return Exit{Code: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Output collects what a running process writes.
type Output struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (o *Output) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.buffer.Write(text)
}

// String returns all that was written so far.
func (o *Output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.buffer.String()
}

// Line waits for a whole line that holds the text, and returns the first.
func (o *Output) Line(t testing.TB, text string) string {
	t.Helper()
	var line string
	if !Eventually(func() bool { line = o.find(text); return line != "" }) {
		t.Fatalf("no line holds %q in:\n%s", text, o)
	}
	return line
}

func (o *Output) find(text string) string {
	for line := range strings.Lines(o.String()) {
		if strings.Contains(line, text) && strings.HasSuffix(line, "\n") {
			return line
		}
	}
	return ""
}

// Eventually reports whether the condition comes to hold, for what another process does in its own time.
func Eventually(condition func() bool) bool {
	for started := time.Now(); !condition(); {
		waited := time.Since(started)
		if waited > patience {
			return false
		}
		time.Sleep(min(5*time.Millisecond+waited/10, 250*time.Millisecond)) // a long wait must not keep a core busy
	}
	return true
}
