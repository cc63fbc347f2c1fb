//go:build !linux || race

package limits_test

import (
	"os"
	"testing"
)

// capMemory does nothing: only Linux can cap another process, and the race detector needs memory of its own.
func capMemory(*testing.T, *os.Process, uint64) {}
