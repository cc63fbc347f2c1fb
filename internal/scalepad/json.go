package scalepad

import (
	"errors"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// compactJSON checks that text is one JSON value in valid UTF-8, and removes the space between its tokens in place.
func compactJSON(text []byte) ([]byte, error) {
	// UTF-8 is checked here, because jsontext's check also refuses a lone surrogate such as \ud83d. A field that was cut to length can end in one.
	if !utf8.Valid(text) {
		return nil, errors.New("invalid UTF-8")
	}
	value := jsontext.Value(text)
	err := value.Compact()
	return value, err
}
