package tokens

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"log/slog"
	"sync"
	"time"
)

// Why a token is refused.
var (
	ErrUnknown    = errors.New("the token is not known here, or has been revoked")
	ErrExpired    = errors.New("the token has expired")
	ErrUnreadable = errors.New("the server cannot read its tokens file")
)

// Verifier checks tokens against the file as it is at that moment. It is safe for concurrent use.
type Verifier struct {
	path string
	log  *slog.Logger

	mutex   sync.Mutex
	content []byte // what tokens was parsed from
	tokens  []Token
	problem string // the last one that was logged
}

// NewVerifier returns a verifier for the file at path, which need not exist yet.
func NewVerifier(path string, log *slog.Logger) *Verifier {
	verifier := &Verifier{path: path, log: log}
	_ = verifier.Ready() // logs what is wrong at start-up, not at the first request
	return verifier
}

// Ready returns ErrUnreadable while the tokens file is missing or invalid.
func (v *Verifier) Ready() error {
	_, err := v.current()
	return err
}

// Verify returns what is stored about a token that may be used now.
func (v *Verifier) Verify(text string, now time.Time) (Token, error) {
	stored, err := v.current()
	if err != nil {
		return Token{}, err
	}
	presented, found := []byte(hash(text)), -1
	for i := range stored {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(presented, []byte(stored[i].SHA256)), i, found)
	}
	switch {
	case found < 0:
		return Token{}, ErrUnknown
	case stored[found].HasExpired(now):
		return Token{}, ErrExpired
	}
	return stored[found], nil
}

// current reads the file every time, because change notices and modification times are not reliable
// through a container's mount. It parses the file only when its content has changed.
func (v *Verifier) current() ([]Token, error) {
	content, err := read(v.path)
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if err == nil && (v.content == nil || !bytes.Equal(content, v.content)) {
		if v.tokens, err = parse(content); err == nil {
			v.content, v.problem = content, ""
			v.log.Info("read the tokens file", "tokens", len(v.tokens))
		}
	}
	if err == nil {
		return v.tokens, nil
	}
	v.content = nil
	if v.problem != err.Error() {
		v.problem = err.Error()
		v.log.Error("nobody can get in until MCP_TOKENS_FILE can be read; `scalepad-mcp token add NAME` makes it", "cause", v.problem)
	}
	return nil, ErrUnreadable
}
