package scalepad

import (
	"github.com/go-json-experiment/json/jsontext"
)

// compactJSON checks that text is one JSON value in valid UTF-8, and removes the space between its tokens in place.
func compactJSON(text []byte) ([]byte, error) {
	value := jsontext.Value(text)
	err := value.Compact(jsontext.AllowInvalidUTF8(false))
	return value, err
}
