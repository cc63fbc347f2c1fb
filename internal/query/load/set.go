// Package load loads every page of a read, exactly or not at all, and keeps what it
// loaded for the tenant who asked. It reads a long list in parts, side by side.
package load

import (
	"bytes"
	"iter"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

// Set is all the records of one read. It does not change once Load has returned it.
type Set struct {
	Version uint64 // no other Set of this process has it, so what is built from the records can be kept under it
	Rows    int
	Repeats int // records that came again and were counted once
	Shape   Shape
	Started time.Time // no record is older
	Ended   time.Time

	codec *codec
	pages [][]byte // compressed, as records repeat their keys
	bytes int
}

// codec compresses the pages of every set. It is safe for concurrent use.
type codec struct {
	*zstd.Encoder
	*zstd.Decoder
}

func newCodec() *codec {
	const window, atOnce = 256 << 10, 4 // a window of about one page keeps each encoder small
	// Both fail only on an option that is out of range.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window),
		zstd.WithEncoderConcurrency(atOnce), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(atOnce))
	return &codec{encoder, decoder}
}

// recordEnd separates the records of a page. JSON text never contains it.
const recordEnd = "\x00"

func (s *Set) add(records []string) {
	if len(records) == 0 {
		return
	}
	var page bytes.Buffer
	page.Grow(len(records) * (len(records[0]) + len(records[0])/8))
	for _, record := range records {
		s.Shape.Observe(gjson.Parse(record))
		page.WriteString(record)
		page.WriteString(recordEnd)
	}
	packed := bytes.Clone(s.codec.EncodeAll(page.Bytes(), nil))
	s.pages = append(s.pages, packed)
	s.Rows += len(records)
	s.bytes += len(packed)
}

// size estimates the memory that the set holds.
func (s *Set) size() int {
	const perSet, perField = 1024, 128
	return perSet + s.bytes + len(s.Shape.Fields)*perField
}

// Records yields the records in the order in which they came, which is ScalePad's unless the list was split.
func (s *Set) Records() iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		var page []byte
		for _, packed := range s.pages {
			var err error
			if page, err = s.codec.DecodeAll(packed, page[:0]); err != nil {
				panic(err) // this package made these bytes, and sealed them if they left it
			}
			for record := range strings.SplitSeq(string(page[:len(page)-len(recordEnd)]), recordEnd) {
				if !yield(gjson.Parse(record)) {
					return
				}
			}
		}
	}
}
