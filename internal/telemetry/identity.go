package telemetry

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"maps"
	"strings"
	"sync"

	"github.com/goccy/go-json/jsontext"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
)

// MaxNameBytes is where a tenant's or user's name is cut.
const MaxNameBytes = 128

// sender is what an HTTP request's headers say of who sent it.
type sender struct{ tenant, user, userAgent string }

type senderKey struct{}

func senderOf(ctx context.Context) sender {
	if known, ok := ctx.Value(senderKey{}).(*sender); ok {
		return *known
	}
	return sender{}
}

// NameSender labels the rest of an HTTP request's telemetry with the tenant and user that the gateway named.
// Either may be empty. Call it only once the gateway's signature has been verified, as the names are recorded as they are.
func NameSender(ctx context.Context, tenant, user string) {
	if known, ok := ctx.Value(senderKey{}).(*sender); ok {
		known.tenant, known.user = labelValue(tenant), labelValue(user)
	}
}

// labelValue makes a name safe as a label: one that is not UTF-8 would fail the whole scrape or export.
func labelValue(name string) string {
	return fault.Clip(strings.ToValidUTF8(name, "\uFFFD"), MaxNameBytes)
}

// hasher makes keyed hashes, which identify API keys and arguments without revealing them.
type hasher struct{ macs sync.Pool }

func newHasher(secret config.Secret) *hasher {
	key := secret.Reveal()
	if key == "" {
		key = rand.Text()
	}
	return &hasher{sync.Pool{New: func() any { return hmac.New(sha256.New, []byte(key)) }}}
}

func (h *hasher) tenant(apiKey config.Secret) string {
	if !apiKey.IsSet() {
		return "none"
	}
	return h.sum("tenant:"+apiKey.Reveal(), nil)
}

// arguments includes the caller in the hash, so that one tenant cannot find out what another asked by asking the same.
func (h *hasher) arguments(tenant, user, tool string, arguments []byte) string {
	return h.sum("arguments:"+tenant+"\n"+user+"\n"+tool+"\n", canonical(arguments))
}

// maxCanonicalBytes keeps the hash of a large call cheap. Longer arguments are hashed as they came.
const maxCanonicalBytes = 4 << 10

// canonical normalizes arguments, so that equal calls get equal hashes. It sorts names, and removes spaces and
// the fields that a client adds for itself, such as the id that n8n makes for each call.
func canonical(arguments []byte) []byte {
	if len(arguments) > maxCanonicalBytes {
		return arguments
	}
	sorted, err := jsontext.AppendFormat(nil, withoutBookkeeping(arguments), jsontext.ReorderRawObjects(true))
	switch {
	case err != nil:
		return arguments
	case string(sorted) == "{}": // the same call as one with no arguments
		return nil
	default:
		return sorted
	}
}

// withoutBookkeeping decodes the arguments only if they have such a field. Most have none, and decoding costs more than the hash.
func withoutBookkeeping(arguments []byte) []byte {
	for name := range gjson.ParseBytes(arguments).Keys() {
		if !schema.IsBookkeeping(name.Str, nil) {
			continue
		}
		decoded, _ := jsonvalue.Decode(arguments)
		given, isObject := decoded.(map[string]any)
		if !isObject {
			break
		}
		meant := maps.Clone(given)
		maps.DeleteFunc(meant, func(name string, _ any) bool { return schema.IsBookkeeping(name, given) })
		return jsonvalue.Encode(meant)
	}
	return arguments
}

// sum hashes head and body. head must start with a fixed word, because the key also signs gateway requests:
// hashing a caller's text such as "t=123" alone would put part of a valid signature in the log.
func (h *hasher) sum(head string, body []byte) string {
	mac := h.macs.Get().(hash.Hash)
	defer h.macs.Put(mac)
	mac.Reset()
	buffer := []byte(head)
	mac.Write(buffer)
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(buffer[:0])[:8])
}

// clientProgram returns the known program that a client's own name or, failing that, its User-Agent points to.
func clientProgram(name, userAgent string) string {
	// The first match wins, so specific names come before general ones.
	programs := [...]struct{ word, program string }{
		{"mcp-remote", "mcp-remote"}, {"claude-code", "claude-code"}, {"claude code", "claude-code"}, {"claude", "claude"}, {"anthropic", "claude"},
		{"codex", "codex"}, {"chatgpt", "chatgpt"}, {"openai-mcp", "chatgpt"}, {"openai", "openai-agents"},
		{"cursor", "cursor"}, {"windsurf", "windsurf"}, {"cline", "cline"}, {"visual studio code", "vscode"}, {"vscode", "vscode"},
		{"copilotstudio", "copilot-studio"}, {"copilot studio", "copilot-studio"}, {"copilot", "copilot"},
		{"gemini", "gemini"}, {"n8n", "n8n"}, {"langchain", "langchain"}, {"librechat", "librechat"}, {"goose", "goose"},
		{"inspector", "inspector"}, {serviceName, serviceName},
	}
	for _, text := range [...]string{name, userAgent} {
		text = strings.ToLower(text[:min(len(text), MaxNameBytes)])
		for _, known := range &programs {
			if strings.Contains(text, known.word) {
				return known.program
			}
		}
	}
	return other
}
