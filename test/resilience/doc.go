// Package resilience tests the built binary against a ScalePad that limits, fails and stalls, and a Valkey that dies.
package resilience
