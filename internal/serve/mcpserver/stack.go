package mcpserver

import "runtime"

// growStack gives the goroutine, in one step, the stack that a tool call needs. The SDK starts a new goroutine
// with a small stack for each request. Go copies a stack whenever it fills up, and that costs most when it happens
// deep inside a call: about a twentieth of a small call's CPU.
//
//go:noinline
func growStack() {
	var frame [8 << 10]byte
	runtime.KeepAlive(&frame)
}
