// Package cli is the command line's side of a tool call: its input, its questions and its output.
package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"scalepad-mcp/internal/value/text"
)

// MaxArgumentBytes is the most that is read from stdin: as much as one message on stdio.
const MaxArgumentBytes = 16 << 20

// Console is the user at a shell. Only results go to its standard output.
type Console struct {
	IsInteractive bool // someone can read a question and type the answer
	ShowsProgress bool
	Approves      bool // every write is confirmed in advance

	stdin          *bufio.Reader
	stdout, stderr io.Writer

	mutex         sync.Mutex // progress comes from several goroutines
	progressWidth int
}

// New returns a console that neither asks nor shows progress until its fields say so.
func New(stdin io.Reader, stdout, stderr io.Writer) *Console {
	return &Console{stdin: bufio.NewReader(stdin), stdout: stdout, stderr: stderr}
}

// Arguments returns a call's JSON: the text as given or, for "-", all of stdin, which Windows may have encoded as UTF-16.
func (c *Console) Arguments(ctx context.Context, given string) ([]byte, error) {
	if given != "-" {
		return []byte(strings.TrimPrefix(given, "\uFEFF")), nil
	}
	piped, err := interruptible(ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(text.NewReader(c.stdin), MaxArgumentBytes+1))
	})
	switch {
	case err != nil:
		return nil, err
	case len(piped) > MaxArgumentBytes:
		return nil, fmt.Errorf("the arguments are over the limit of %d bytes", MaxArgumentBytes)
	case len(bytes.TrimSpace(piped)) == 0:
		// An empty pipe usually means that the command before it failed. It must not become a call with no filter.
		return nil, errors.New("stdin is empty: for a call with no arguments, leave out the -")
	}
	return piped, nil
}

// confirm shows what a write will change, and returns true only for an explicit yes.
func (c *Console) confirm(ctx context.Context, question string) bool {
	fmt.Fprintln(c.stderr, printable(question))
	if !c.IsInteractive {
		return false
	}
	fmt.Fprint(c.stderr, "Go ahead? [y/N] ")
	line, err := interruptible(ctx, func() ([]byte, error) { return c.stdin.ReadBytes('\n') })
	answer := strings.ToLower(strings.TrimSpace(string(line)))
	return err == nil && (answer == "y" || answer == "yes")
}

// interruptible lets Ctrl-C end a wait for input. The read is left behind, as the process is about to exit.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Console) showProgress(done, total int, message string) {
	if total > 0 {
		message = fmt.Sprintf("%d%% %s", 100*done/total, message)
	}
	c.setProgressLine(oneLine(message))
}

// setProgressLine replaces the progress line. It pads with spaces rather than escape codes, so it works in every terminal. Empty text clears it.
func (c *Console) setProgressLine(text string) {
	const widest = 78 // a line that wraps cannot be overwritten
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if text != "" || c.progressWidth > 0 {
		fmt.Fprintf(c.stderr, "%-*.*s\r", c.progressWidth, widest, text)
	}
	c.progressWidth = min(len(text), widest)
}

// printable removes control characters, so that a record's text cannot change how the confirmation looks in a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
