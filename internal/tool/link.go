package tool

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/value/jsonvalue"
)

// A file that does not fit the result limit is given as a link. The link holds the call that made the file,
// encrypted for one caller, and reading it runs that call again. So any replica can serve it, and nothing is stored.
// The result's text describes a spreadsheet or a report, so their links also hold a digest, and give no other file.

// FileURIPrefix starts the address of every file in a result.
const FileURIPrefix = "scalepad://files/"

const (
	linkPrefix = FileURIPrefix + "v1/"

	// maxLinkBytes leaves room for a link in an HTTP header, where clients repeat it.
	maxLinkBytes = 6000
	// maxLinkedCallBytes bounds a link's call once it is unpacked.
	maxLinkedCallBytes = 256 << 10
	// maxSavedPageBytes is more than any report takes.
	maxSavedPageBytes = 16 << 20
	// encodingCost is how many times its size a file takes in memory while the MCP SDK encodes it.
	encodingCost = 4
)

// Link stands for a file that is too large to attach. ReadLink returns the file.
type Link struct {
	URI, Name, MediaType string
	Size                 int
}

// linkedCall is what a link holds.
type linkedCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	File      int             `json:"file,omitempty"` // which of the result's files

	Digest []byte    `json:"digest,omitempty"` // of the file that the result described; empty if any will do
	MadeAt time.Time `json:"made_at,omitzero"`
	Saved  string    `json:"saved,omitempty"` // its name in the files folder, for a local caller
}

func digestOf(file File) []byte {
	sum := sha256.Sum256(file.Data)
	return sum[:12]
}

func linkTo(caller access.Caller, linked linkedCall, file File) (_ Link, fits bool) {
	sealed, fits := seal(caller, linked)
	return Link{linkPrefix + sealed + "/" + url.PathEscape(file.Name), file.Name, file.MediaType, len(file.Data)}, fits
}

// readingLink marks the context of a call that ReadLink makes.
type readingLink struct{}

func isReadingLink(ctx context.Context) bool { return ctx.Value(readingLink{}) != nil }

// linkLargeFiles replaces with links the files for which the result limit has no room, and those that are for a view and not for the model.
// A file stays attached if its call is too long for a link, or the client cannot follow one.
func (t *Registry) linkLargeFiles(ctx context.Context, request Request, result Result) Result {
	all, room := result.Files, t.cfg.MaxResultBytes-len(result.Text)
	result.Files = nil
	for i, file := range all {
		size := base64.StdEncoding.EncodedLen(len(file.Data))
		if request.TakesLinks && (size > room || t.hasView(request.Tool)) {
			linked := linkedCall{Tool: request.Tool, Arguments: request.Arguments, File: i}
			if own := t.ownTool(request.Tool); own != nil && own.name != "scalepad_read" { // ScalePad stamps its own PDFs with the time, so no two are equal
				linked.Digest, linked.MadeAt = digestOf(file), time.Now().UTC().Truncate(time.Minute)
			}
			if path := gjson.GetBytes(result.Text, "path").Str; path != "" {
				linked.Saved = filepath.Base(path)
			}
			if link, fits := linkTo(request.Caller, linked, file); fits {
				result.Links = append(result.Links, link)
				continue
			}
		}
		if err := memory.Charge(ctx, encodingCost*len(file.Data)); err != nil {
			return Failure(ctx, err)
		}
		result.Files, room = append(result.Files, file), room-size
	}
	return result
}

// ReadLink returns the page that a local call saved, or else runs the link's call again, with the rights that the caller has now.
// A success holds that one file.
func (t *Registry) ReadLink(ctx context.Context, caller access.Caller, uri string) Result {
	unknown := fault.New(fault.NotFound, "This is not a link that was given to this caller.").Then("Call the tool again for a new one.")
	sealed, _, _ := strings.Cut(strings.TrimPrefix(uri, linkPrefix), "/")
	linked, err := unseal(caller, sealed)
	// A local caller is given links only for a view, and could make one that writes.
	if err != nil || caller.IsLocal() && !t.hasView(linked.Tool) {
		return Failure(ctx, unknown.Because(err))
	}
	if linked.Saved != "" && caller.IsLocal() {
		data, _ := files.Read(t.cfg.FilesDir, linked.Saved, maxSavedPageBytes) // if it was moved or edited, it is made again
		if saved := (File{Name: linked.Saved, MediaType: page.MediaType, Data: data}); bytes.Equal(digestOf(saved), linked.Digest) {
			return Result{Files: []File{saved}}
		}
	}
	result := t.Call(context.WithValue(ctx, readingLink{}, true), Request{Caller: caller, Tool: linked.Tool, Arguments: linked.Arguments})
	switch {
	case result.Err != nil:
		return result
	case linked.File < 0 || linked.File >= len(result.Files):
		return Failure(ctx, fault.New(fault.NotFound, "The call behind this link no longer returns that file.").Then("Call the tool again."))
	case linked.Digest != nil && !bytes.Equal(digestOf(result.Files[linked.File]), linked.Digest):
		return Failure(ctx, errChanged(caller, linked, result.Files[linked.File]))
	default:
		return Result{Files: result.Files[linked.File : linked.File+1]}
	}
}

// errChanged offers the file from today's data under another link and name. On a busy account,
// calling the tool again might only give another link that is out of date by the time it is read.
func errChanged(caller access.Caller, linked linkedCall, file File) error {
	extension := filepath.Ext(file.Name)
	file.Name = strings.TrimSuffix(file.Name, extension) + " (newer data)" + extension
	current, _ := linkTo(caller, linkedCall{Tool: linked.Tool, Arguments: linked.Arguments, File: linked.File}, file) // it is shorter than the one that was read
	changed := fault.New(fault.NotFound, "The data has changed since %s, so the file that was described then cannot be made again.", linked.MadeAt.Format("2006-01-02 15:04 UTC")).
		Then("Call the tool again, or read the link in details for a file from the present data. Its figures may differ from those in the conversation.")
	changed.Details = map[string]string{"uri": current.URI, "file_name": current.Name}
	return changed
}

func seal(caller access.Caller, linked linkedCall) (sealed string, fits bool) {
	plain := jsonvalue.Encode(linked)
	if len(plain) > maxLinkedCallBytes {
		return "", false
	}
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.DefaultCompression) // the level is valid, and a buffer takes every write
	_, _ = packer.Write(plain)
	_ = packer.Close()
	key, err := linkKey(caller)
	if err != nil {
		return "", false
	}
	sealed = base64.RawURLEncoding.EncodeToString(key.Seal(nil, nil, packed.Bytes(), nil))
	return sealed, len(sealed) <= maxLinkBytes
}

func unseal(caller access.Caller, sealed string) (linked linkedCall, _ error) {
	encrypted, decodeErr := base64.RawURLEncoding.DecodeString(sealed)
	key, keyErr := linkKey(caller)
	if err := errors.Join(decodeErr, keyErr); err != nil {
		return linked, err
	}
	packed, err := key.Open(nil, nil, encrypted, nil)
	if err != nil {
		return linked, err
	}
	err = json.NewDecoder(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxLinkedCallBytes)).Decode(&linked)
	return linked, err
}

// linkKey depends on the caller's credentials and subject alone, which every replica knows.
func linkKey(caller access.Caller) (cipher.AEAD, error) {
	credentials := caller.Credentials
	secret, salt := credentials.APIKey.Reveal()+credentials.QuoterClientSecret.Reveal(), credentials.Fingerprint()
	key, err := hkdf.Key(sha256.New, []byte(secret), salt[:], linkPrefix+caller.Subject, sha256.Size)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
