package config

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

// ParseCredential takes a key, an id or a secret that can go into an HTTP header as it is.
func ParseCredential(text string) (Secret, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Secret{}, errors.New("holds a space, a line break or a character outside ASCII: copy the value alone, and save a file as UTF-8")
	}
	return NewSecret(text), nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "t", "yes", "y", "on", "enabled":
		return true, nil
	case "0", "false", "f", "no", "n", "off", "disabled":
		return false, nil
	default:
		return false, fmt.Errorf("%q is neither on nor off: use 1 or 0", text)
	}
}

func atLeast(minimum int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil || int(number) < minimum {
			return 0, fmt.Errorf("%q is not a whole number from %d to 2147483647, in plain digits", text, minimum)
		}
		return int(number), nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a length of time with its unit, such as 500ms, 30s, 2m or 24h", text)
	}
	return duration, nil
}

func parseTimeout(text string) (time.Duration, error) {
	timeout, err := parseDuration(text)
	if err == nil && timeout == 0 {
		return 0, errors.New("must be longer than zero")
	}
	return timeout, err
}

func parseLogLevel(text string) (slog.Level, error) {
	switch strings.ToLower(text) {
	case "debug":
		return slog.LevelDebug, nil
	case "info":
		return slog.LevelInfo, nil
	case "warn", "warning":
		return slog.LevelWarn, nil
	case "error":
		return slog.LevelError, nil
	default:
		return 0, fmt.Errorf("%q is not one of [debug info warn error]", text)
	}
}

func parseDomains(text string) (catalog.Domains, error) {
	if strings.EqualFold(text, "all") {
		return catalog.AllDomains, nil
	}
	return catalog.ParseDomains(text)
}

// parseFolder expands ~ itself, because a desktop client starts the server with no shell.
func parseFolder(text string) (string, error) {
	if strings.Contains(text, "${") {
		return "", fmt.Errorf("%q holds a reference that nothing filled in: give the whole path, or start it with ~", text)
	}
	if rest, ok := strings.CutPrefix(text, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(text)
}
