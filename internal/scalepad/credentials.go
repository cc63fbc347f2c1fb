package scalepad

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
)

const (
	// keyHeader goes out in lower case: hosted Quoter has been seen to refuse another spelling.
	keyHeader = "x-api-key"
	redacted  = "[redacted]"
	// minSecretLength keeps a stand-in key such as "test" from blanking ordinary words. Real ones are far longer.
	minSecretLength = 8
)

// MissingKey is the error of a caller that has no API key.
func MissingKey() *fault.Error {
	return fault.New(fault.NotConfigured, "No ScalePad API key is set.").
		Then("Set SCALEPAD_API_KEY to a key made by a ScalePad administrator, or SCALEPAD_SANDBOX=1 to try fictional data.")
}

func checkKey(key string, creds access.Credentials) error {
	switch {
	case key == "" && creds.QuoterClientID.IsSet():
		return fault.New(fault.NotConfigured, "Only ScalePad's hosted API has this operation, and it does not take Quoter's client id and secret.").
			Then("Set SCALEPAD_API_KEY as well.")
	case key == "":
		return MissingKey()
	case strings.HasPrefix(key, "cid_"):
		return fault.New(fault.Unauthorized, "The API key starts with cid_, so it is a Quoter OAuth client id and not a ScalePad API key.").
			Then("Give it as QUOTER_CLIENT_ID (X-Quoter-Client-Id through a gateway) with its secret, and ask a ScalePad administrator for an API key.")
	case !fitsHeader(key):
		return fault.New(fault.Unauthorized, "The API key holds a line break or another character that no key has.").
			Then("Copy the key again.")
	}
	return nil
}

func fitsHeader(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// secrets are the texts that must not come back in an answer.
type secrets struct {
	key, clientID, clientSecret, token string
}

func secretsOf(creds access.Credentials) secrets {
	return secrets{key: creds.APIKey.Reveal(), clientID: creds.QuoterClientID.Reveal(), clientSecret: creds.QuoterClientSecret.Reveal()}
}

// redact replaces each secret in text, whether it is plain, JSON-escaped or URL-escaped. If there is none, text is not copied.
func (s secrets) redact(text []byte) []byte {
	for _, secret := range [...]string{s.token, s.key, s.clientSecret, s.clientID} {
		// The regular expression is slow, so first look for the longest part of the secret that no escaping changes.
		if len(secret) >= minSecretLength && bytes.Contains(text, []byte(longestPlainRun(secret))) {
			text = anySpelling(secret).ReplaceAllLiteral(text, []byte(redacted))
		}
	}
	return text
}

func (s secrets) redactString(text string) string { return string(s.redact([]byte(text))) }

func mayBeEscaped(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

func longestPlainRun(secret string) (longest string) {
	for run := range strings.FieldsFuncSeq(secret, mayBeEscaped) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

func anySpelling(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		if mayBeEscaped(r) {
			fmt.Fprintf(&pattern, `(?i:\\u%04[1]x|%%%02[1]x|\\?\x{%[1]x})`, r)
		} else {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return regexp.MustCompile(pattern.String())
}
