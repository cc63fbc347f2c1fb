package scalepad

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// compactJSON checks that text is one JSON value in valid UTF-8, and removes the space between its tokens in place.
func compactJSON(text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("invalid UTF-8")
	}
	text = bytes.Trim(text, jsonSpace)
	if skipValue(text, 0, 0) == len(text) {
		return text, nil
	}
	value := jsontext.Value(text)
	err := value.Compact()
	return value, err
}

const (
	jsonSpace = " \t\r\n"
	// undecided is what the skip functions return for anything but plainly valid, compact JSON.
	undecided    = -1
	maxSkipDepth = 64
)

// skipValue returns where the value at i ends. Checking is most of what a large answer costs, so this recognises the
// common case, valid and compact already, and leaves every other to jsontext, which takes over twice as long.
// No library's Valid can stand in: none says whether the text is compact, and segmentio's, the only one near this
// speed, is so on plain ASCII alone, and has no limit on nesting: a few MiB of "[" would overflow the stack.
func skipValue(text []byte, i, depth int) int {
	if i >= len(text) || depth > maxSkipDepth {
		return undecided
	}
	switch text[i] {
	case '"':
		return skipString(text, i+1)
	case '{':
		return skipMembers(text, i+1, depth+1, '}')
	case '[':
		return skipMembers(text, i+1, depth+1, ']')
	case 't':
		return skipWord(text, i, "true")
	case 'f':
		return skipWord(text, i, "false")
	case 'n':
		return skipWord(text, i, "null")
	default:
		return skipNumber(text, i)
	}
}

func skipMembers(text []byte, i, depth int, closer byte) int {
	if isAt(text, i, closer) {
		return i + 1
	}
	for ; ; i++ {
		if closer == '}' {
			if !isAt(text, i, '"') {
				return undecided
			}
			if i = skipString(text, i+1); !isAt(text, i, ':') {
				return undecided
			}
			i++
		}
		if i = skipValue(text, i, depth); isAt(text, i, closer) {
			return i + 1
		}
		if !isAt(text, i, ',') {
			return undecided
		}
	}
}

// skipString starts after the opening quote.
func skipString(text []byte, i int) int {
	for {
		for uint(i) < uint(len(text)) && !endsPlainText[text[i]] {
			i++
		}
		switch {
		case isAt(text, i, '"'):
			return i + 1
		case isAt(text, i, '\\'):
			i = skipEscape(text, i+1)
		default:
			return undecided
		}
	}
}

var endsPlainText = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c < ' ' || c == '"' || c == '\\'
	}
	return ends
}()

func skipEscape(text []byte, i int) int {
	switch {
	case i < len(text) && bytes.IndexByte([]byte(`"\/bfnrt`), text[i]) >= 0:
		return i + 1
	case isAt(text, i, 'u') && i+5 <= len(text) && len(bytes.TrimLeft(text[i+1:i+5], "0123456789abcdefABCDEF")) == 0:
		return i + 5
	default:
		return undecided
	}
}

// skipNumber leaves an exponent to jsontext: the caller finds an "e" where a comma should be.
func skipNumber(text []byte, i int) int {
	if isAt(text, i, '-') {
		i++
	}
	if isAt(text, i, '0') {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if isAt(text, i, '.') {
		i = skipDigits(text, i+1)
	}
	return i
}

func skipDigits(text []byte, start int) int {
	i := start
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	if i == start {
		return undecided
	}
	return i
}

func skipWord(text []byte, i int, word string) int {
	if !bytes.HasPrefix(text[i:], []byte(word)) {
		return undecided
	}
	return i + len(word)
}

func isAt(text []byte, i int, c byte) bool { return uint(i) < uint(len(text)) && text[i] == c }
