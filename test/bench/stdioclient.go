package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// An answer's id stands at one of its ends, which spares reading the rest.
var (
	leadingID  = regexp.MustCompile(`^\{("jsonrpc":"2\.0",)?"id":(\d+)`)
	trailingID = regexp.MustCompile(`"id":(\d+)(,"jsonrpc":"2\.0")?\}\s*$`)
)

// stdioClient has any number of requests in flight on one pipe.
type stdioClient struct {
	era     era
	stdin   io.Writer // an *os.File, whose writes do not interleave
	lastID  atomic.Int64
	waiting sync.Map // id to waiter
	ended   chan struct{}
}

type waiter struct {
	answer  *bytes.Buffer
	arrived chan struct{}
}

func newStdioClient(stdin io.Writer, stdout io.Reader, e era) (*stdioClient, error) {
	c := &stdioClient{era: e, stdin: stdin, ended: make(chan struct{})}
	go c.read(stdout)
	if e == era2026 {
		return c, nil
	}
	const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}}`
	if err := c.exchange(0, fmt.Appendf(nil, handshake, e, capabilities, clientInfo), new(bytes.Buffer)); err != nil {
		return nil, err
	}
	_, err := fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c, err
}

func (c *stdioClient) send(r request, answer *bytes.Buffer) error {
	id := c.lastID.Add(1)
	return c.exchange(id, r.encode(c.era, id), answer)
}

func (c *stdioClient) exchange(id int64, message []byte, answer *bytes.Buffer) error {
	w := waiter{answer: answer, arrived: make(chan struct{})}
	c.waiting.Store(strconv.FormatInt(id, 10), w)
	if _, err := c.stdin.Write(append(message, '\n')); err != nil {
		return err
	}
	select {
	case <-w.arrived:
		return nil
	case <-c.ended:
		return errors.New("the server closed its output")
	case <-time.After(patience):
		return errors.New("the server did not answer")
	}
}

func (c *stdioClient) read(stdout io.Reader) {
	defer close(c.ended)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 1<<20), 64<<20)
	for lines.Scan() {
		if found, ok := c.waiting.LoadAndDelete(idOf(lines.Bytes())); ok {
			w := found.(waiter)
			w.answer.Reset()
			w.answer.Write(lines.Bytes())
			close(w.arrived)
		}
	}
}

func idOf(line []byte) string {
	const end = 48
	if match := leadingID.FindSubmatch(line[:min(end, len(line))]); match != nil {
		return string(match[2])
	}
	if match := trailingID.FindSubmatch(line[max(len(line)-end, 0):]); match != nil {
		return string(match[1])
	}
	return ""
}
