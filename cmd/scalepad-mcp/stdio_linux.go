package main

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// polledStdin returns stdin in non-blocking mode, if it is a pipe or a socket, and a function that restores the mode.
// A blocking read ties up one of Go's threads, and replacing that thread costs about a twelfth of a small call's CPU.
func polledStdin() (stdin *os.File, restore func()) {
	flags, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_GETFL, 0)
	if err != nil || flags&unix.O_NONBLOCK != 0 || !isInputOnlyStream(os.Stdin) || unix.SetNonblock(unix.Stdin, true) != nil {
		return os.Stdin, func() {}
	}
	return os.NewFile(uintptr(unix.Stdin), os.Stdin.Name()), func() { _ = unix.SetNonblock(unix.Stdin, false) }
}

// isInputOnlyStream rules out one socket that serves as both stdin and stdout, as under socat or systemd.
// The two would share the mode, and a large answer would fail to be written.
func isInputOnlyStream(input *os.File) bool {
	in, inErr := input.Stat()
	out, outErr := os.Stdout.Stat()
	return inErr == nil && outErr == nil && in.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 && !os.SameFile(in, out)
}

// enlargeStdout lets a stdout pipe hold the whole tool list. With Linux's default of 64 KiB, the server and the client
// would take turns five times to pass it on. The call fails harmlessly if stdout is no pipe, or the system's limit is lower.
func enlargeStdout() {
	const pipeBytes = 512 << 10
	_, _ = unix.FcntlInt(uintptr(unix.Stdout), unix.F_SETPIPE_SZ, pipeBytes)
}
