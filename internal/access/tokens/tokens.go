// Package tokens issues and checks the bearer tokens of AUTH_MODE=token. Its file holds only their hashes.
package tokens

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// Prefix starts every token, so that people and secret scanners can recognise one.
const Prefix = "spmcp_"

// MaxNameLength is the length of the longest name, in characters.
const MaxNameLength = 64

// Token is what is stored about one token.
type Token struct {
	Name    string    `json:"name"`
	SHA256  string    `json:"sha256"`
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`  // zero for never
	Domains []string  `json:"domains,omitempty"` // empty for all
}

// HasExpired reports whether the token's time is up.
func (t Token) HasExpired(now time.Time) bool { return !t.Expires.IsZero() && !now.Before(t.Expires) }

// Allows returns the domains that the token may read. A list that cannot be parsed allows none.
func (t Token) Allows() catalog.Domains {
	if len(t.Domains) == 0 {
		return catalog.AllDomains
	}
	domains, _ := catalog.ParseDomains(strings.Join(t.Domains, ","))
	return domains
}

func (t Token) isNamed(name string) bool { return names.Fold(t.Name) == names.Fold(name) }

// hash needs no salt or stretching, because a token holds 128 random bits.
func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Add stores a new token, and returns its text. It takes the place of an expired token of the same name.
// The caller fills in all of the token but its hash.
func Add(path string, token Token) (config.Secret, error) {
	token.Name = strings.TrimSpace(token.Name)
	if err := checkName(token.Name); err != nil {
		return config.Secret{}, err
	}
	text := Prefix + rand.Text()
	token.SHA256 = hash(text)
	err := update(path, func(stored []Token) ([]Token, error) {
		stored = slices.DeleteFunc(stored, func(old Token) bool { return old.isNamed(token.Name) && old.HasExpired(token.Created) })
		if i := slices.IndexFunc(stored, func(old Token) bool { return old.isNamed(token.Name) }); i >= 0 {
			return nil, fmt.Errorf("%q already has a token: revoke it first, or choose another name", stored[i].Name)
		}
		return append(stored, token), nil
	})
	if err != nil {
		return config.Secret{}, err
	}
	return config.NewSecret(text), nil
}

// Revoke removes the token that has this name or this text, and returns its name.
func Revoke(path, nameOrToken string) (name string, err error) {
	nameOrToken = strings.TrimSpace(nameOrToken)
	isMeant := func(token Token) bool { return token.isNamed(nameOrToken) || token.SHA256 == hash(nameOrToken) }
	err = update(path, func(stored []Token) ([]Token, error) {
		i := slices.IndexFunc(stored, isMeant)
		if i < 0 {
			return nil, errors.New(`no token has that name, so nothing was revoked: "token list" shows the names`)
		}
		name = stored[i].Name
		return slices.DeleteFunc(stored, isMeant), nil
	})
	return name, err
}

// checkName refuses a name that is unsafe to show in the audit log or in a terminal.
func checkName(name string) error {
	switch {
	case name == "" || utf8.RuneCountInString(name) > MaxNameLength:
		return fmt.Errorf("a token's name has 1 to %d characters", MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return errors.New("a token's name holds only printable characters")
	case strings.Contains(name, Prefix):
		return errors.New("that is a token, not a name: name the person or program that will use it")
	}
	return nil
}
