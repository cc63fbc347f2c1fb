//go:build !linux

package main

import (
	"errors"
	"time"
)

var errNotLinux = errors.New("the benchmark reads another process's CPU and memory, which it can do only on Linux")

func cpuTime(int) (time.Duration, error) { return 0, errNotLinux }

func residentBytes(int) (now, peak int, err error) { return 0, 0, errNotLinux }

func processorName() string { return "an unnamed processor" }
