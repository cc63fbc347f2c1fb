package protocol_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"scalepad-mcp/test/harness"
)

// socketPair returns two connected sockets. The server's has so small a buffer that a tool list fills it many times.
func socketPair(t *testing.T) (client, server *os.File) {
	t.Helper()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err = errors.Join(err, unix.SetsockoptInt(pair[1], unix.SOL_SOCKET, unix.SO_SNDBUF, 1)); err != nil {
		t.Fatal(err)
	}
	client, server = os.NewFile(uintptr(pair[0]), "client"), os.NewFile(uintptr(pair[1]), "server")
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

// Node gives a child one socket for each stream. socat and systemd give it one for both.
func TestStdioOnSocketsAnswersWholeAndLeavesThemBlocking(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, shared := range []bool{false, true} {
		requests, stdin := socketPair(t)
		answers, stdout := requests, stdin
		if !shared {
			answers, stdout = socketPair(t)
		}
		command := harness.Command(t, f.env)
		command.Stdin, command.Stdout = stdin, stdout
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(requests, line(t, harness.Era2026, 1, "tools/list", nil))
		_ = unix.Shutdown(int(requests.Fd()), unix.SHUT_WR)
		answered := make(chan string, 1)
		go func() {
			answer, _ := bufio.NewReader(answers).ReadString('\n')
			answered <- answer
		}()
		if err := command.Wait(); err != nil {
			t.Fatalf("one socket for both: %v; the server ended with %v", shared, err)
		}
		if answer := <-answered; !gjson.Valid(answer) || gjson.Get(answer, "result.tools.#").Int() == 0 {
			t.Errorf("one socket for both: %v; the answer is %.200q", shared, answer)
		}
		if flags, err := unix.FcntlInt(stdin.Fd(), unix.F_GETFL, 0); err != nil || flags&unix.O_NONBLOCK != 0 {
			t.Errorf("one socket for both: %v; stdin was left with the flags %#o, %v", shared, flags, err)
		}
	}
}
