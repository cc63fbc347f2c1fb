package tokens

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
)

const formatVersion = 1

// document is the stored format. Users keep this file, so every later release must read it.
type document struct {
	Version int     `json:"version"`
	Tokens  []Token `json:"tokens"`
}

// List returns the stored tokens, oldest first. A file that does not exist yet holds none.
func List(path string) ([]Token, error) {
	content, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parse(content)
}

// read refuses a file that has been replaced on the host. If the file itself is mounted into a container,
// the path still opens the old copy, and using that would keep revoked tokens working.
func read(path string) ([]byte, error) {
	// A change can also land between opening the file and checking it. The next attempt then finds the new file.
	for range 5 {
		if content, isCurrent, err := readOnce(path); err != nil || isCurrent {
			return content, err
		}
	}
	return nil, fmt.Errorf("%s was replaced, and this mount still shows the old file: mount its folder instead", path)
}

func readOnce(path string) (content []byte, isCurrent bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, false, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = buffer.ReadFrom(file)
	return buffer.Bytes(), !isUnlinked(info), err
}

// parse refuses an unknown field, since ignoring a misspelt "expires" would make a token last for ever.
func parse(content []byte) ([]Token, error) {
	var stored document
	err := json.Unmarshal(content, &stored, json.RejectUnknownMembers(true))
	switch {
	case stored.Version > formatVersion:
		return nil, fmt.Errorf("the tokens file has version %d, and needs a later release", stored.Version)
	case err != nil:
		return nil, fmt.Errorf("the tokens file is not in the form that \"token add\" writes: %w", err)
	case stored.Version != formatVersion:
		return nil, errors.New("the tokens file has no version")
	}
	for i, token := range stored.Tokens {
		if sum, err := hex.DecodeString(token.SHA256); err != nil || len(sum) != sha256.Size || checkName(token.Name) != nil || token.Allows() == 0 {
			return nil, fmt.Errorf("token %d of the tokens file has a wrong name, sha256 or domain", i+1)
		}
	}
	return stored.Tokens, nil
}

// update changes the file under a lock, so that an add cannot bring back what a revoke has just removed.
func update(path string, change func([]Token) ([]Token, error)) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // renaming over a link would leave its target, which a server may read, unchanged
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	stored, err := List(path)
	if err != nil {
		return err
	}
	if stored, err = change(stored); err != nil {
		return err
	}
	content, err := json.Marshal(document{Version: formatVersion, Tokens: stored}, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return replace(path, append(content, '\n'))
}

// replace swaps the file for a whole new one, so that a reader never sees half of a change.
func replace(path string, content []byte) error {
	next, err := os.CreateTemp(filepath.Dir(path), ".tokens-*")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(content)
	// The server often runs as another user, and the hashes give no access, so anyone may read the file.
	if err := errors.Join(err, next.Chmod(0o644), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
