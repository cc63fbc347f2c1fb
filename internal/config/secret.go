package config

import (
	"fmt"
	"io"
	"log/slog"
	"unique"
)

const redacted = "[redacted]"

// Secret is text that cannot be printed, logged or marshalled. Equal texts make equal Secrets.
type Secret struct {
	// fmt prints an unexported field by reflection, bypassing Format. With a handle, it prints only an address.
	text unique.Handle[string]
}

// NewSecret wraps text. Empty text gives the zero Secret.
func NewSecret(text string) Secret {
	if text == "" {
		return Secret{}
	}
	return Secret{unique.Make(text)}
}

// IsSet reports whether the secret holds any text.
func (s Secret) IsSet() bool { return s != Secret{} }

// Reveal returns the text, for the few places that must send or hash it.
func (s Secret) Reveal() string {
	if !s.IsSet() {
		return ""
	}
	return s.text.Value()
}

func (Secret) String() string { return redacted }

// Format hides the text from every verb of package fmt.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue hides the text from package slog.
func (Secret) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText hides the text from encoders.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
