// Package jsonvalue reads and writes JSON values without losing a digit.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"scalepad-mcp/internal/fault"
)

// The limits of an argument's shape. A name is copied into the path of all that lies under it, and an
// unknown one is compared with every known one, so without them a few bytes could cost a lot.
const (
	MaxDepth     = 64
	MaxNames     = 1000 // in one object
	MaxNameBytes = 200
)

// maxQuoted is how many bytes of a value an error message shows.
const maxQuoted = 80

// Decode reads one JSON value. Numbers stay json.Number, so that no digit is
// lost, and a duplicate name in an object is an error.
func Decode(text []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := decode(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return value, nil
}

func decode(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	}
	switch token.Kind() {
	case '{':
		return decodeObject(decoder)
	case '[':
		return decodeArray(decoder)
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func decodeObject(decoder *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name := token.String()
		switch {
		case len(name) > MaxNameBytes:
			return nil, fmt.Errorf("the name %s is longer than the limit of %d bytes", Quote(name), MaxNameBytes)
		case len(object) == MaxNames:
			return nil, fmt.Errorf("an object has more names than the limit of %d", MaxNames)
		}
		if object[name], err = decode(decoder); err != nil {
			return nil, err
		}
	}
}

func decodeArray(decoder *jsontext.Decoder) ([]any, error) {
	array := []any{}
	for decoder.PeekKind() != ']' {
		item, err := decode(decoder)
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := decoder.ReadToken()
	return array, err
}

// Encode writes compact JSON with sorted keys, leaving <, > and & as they are.
// It panics on a value that JSON cannot hold, which only a bug can produce.
func Encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// Embedded decodes an object or array that came as JSON text, and leaves any other value alone.
func Embedded(value any) any {
	if text, ok := value.(string); ok && LooksLikeContainer(text) {
		if decoded, err := Decode([]byte(text)); err == nil {
			return decoded
		}
	}
	return value
}

// LooksLikeContainer reports whether text begins as a JSON object or array does.
func LooksLikeContainer(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// Quote shows a caller's value in a message, as JSON of a bounded length.
func Quote(value any) string {
	if text, ok := value.(string); ok {
		return string(Encode(fault.Clip(text, maxQuoted)))
	}
	return fault.Clip(string(Encode(value)), maxQuoted)
}
