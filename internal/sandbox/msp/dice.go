package msp

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strconv"
)

// dice is the seeded source of random values and ids.
type dice struct {
	*rand.Rand
	lastNumber int
}

func newDice(seed uint64) dice {
	return dice{Rand: rand.New(rand.NewPCG(seed, 1)), lastNumber: 100_000}
}

// between includes both ends.
func (d *dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d *dice) percent(chance float64) bool { return d.Float64()*100 < chance }

// number returns a number that it has not returned before.
func (d *dice) number() int {
	d.lastNumber++
	return d.lastNumber
}

func (d *dice) serial() string { return strconv.Itoa(d.number()) }

func (d *dice) hex(bytes int) string {
	random := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), d.Uint64()), d.Uint64())
	return hex.EncodeToString(random[:bytes])
}

func (d *dice) uuid() string {
	digits := d.hex(16)
	return digits[:8] + "-" + digits[8:12] + "-4" + digits[13:16] + "-a" + digits[17:20] + "-" + digits[20:]
}

func pick[T any](m *MSP, choices ...T) T {
	return choices[m.dice.IntN(len(choices))]
}

// orMissing returns the zero value in this percentage of cases, and otherwise the value.
func orMissing[T any](m *MSP, value T, missing float64) T {
	if m.dice.percent(missing) {
		var zero T
		return zero
	}
	return value
}

// inTurn returns the nth choice, going round, so that even a small MSP has one of each.
func inTurn[T any](n int, choices ...T) T {
	return choices[n%len(choices)]
}
