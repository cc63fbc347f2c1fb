//go:build !linux

package main

import "os"

// polledStdin leaves stdin as it is. Go cannot poll a pipe on Windows, and misses the end of a named pipe on macOS.
func polledStdin() (stdin *os.File, restore func()) { return os.Stdin, func() {} }

// enlargeStdout does nothing, since only Linux can resize a pipe.
func enlargeStdout() {}
