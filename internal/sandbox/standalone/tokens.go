package standalone

import (
	"crypto/rand"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/product"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
)

// IDPrefix starts every client id that Quoter accepts.
const IDPrefix = "cid_"

// The one client whose secret is checked. Any other may bring its own.
const (
	ClientID     = IDPrefix + "sandbox"
	ClientSecret = "sandbox-quoter-secret"
)

const (
	authorizeRoute = "/v1/auth/oauth/authorize"
	refreshRoute   = "/v1/auth/refresh"
	tokenLifetime  = time.Hour
)

type tokens struct {
	mu     sync.Mutex
	grants map[string]grant
}

type grant struct {
	clientID  string
	isRefresh bool
	expiresAt time.Time
}

func isTokenRoute(match spec.Match) bool {
	return match.Operation != nil && (match.Route == authorizeRoute || match.Route == refreshRoute)
}

// Authenticate returns the caller's client id.
func (t *tokens) Authenticate(match spec.Match, header http.Header, body []byte) (string, error) {
	if isTokenRoute(match) && match.Route == authorizeRoute {
		// A body without an id or a secret is not a bad credential but a bad body, which Check refuses.
		id, secret := gjson.GetBytes(body, "client_id").Str, gjson.GetBytes(body, "client_secret").Str
		if id != "" && secret != "" && (!strings.HasPrefix(id, IDPrefix) || id == ClientID && secret != ClientSecret) {
			return id, refusal.New(http.StatusUnauthorized, "The client id or secret is wrong.").WithCode("ERR_AUTHORIZATION_FAILED")
		}
		return id, nil
	}
	token, isBearer := strings.CutPrefix(header.Get("Authorization"), "Bearer ")
	if !isBearer {
		token = gjson.GetBytes(body, "refresh_token").Str
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	granted := t.grants[token]
	if !granted.expiresAt.After(time.Now()) || granted.isRefresh != isTokenRoute(match) {
		return "", refusal.New(http.StatusUnauthorized, "The token is missing, wrong or expired.").WithCode("ERR_AUTHORIZATION_TOKEN_INVALID")
	}
	return granted.clientID, nil
}

func checkTokenRequest(match spec.Match, header http.Header, body []byte) (*spec.Request, error) {
	request, err := match.Check("", header, body)
	if err != nil {
		return nil, refusal.Unprocessable("%v", err)
	}
	return request, nil
}

func (t *tokens) issue(clientID string) product.Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grants == nil {
		t.grants = map[string]grant{}
	}
	now := time.Now()
	maps.DeleteFunc(t.grants, func(_ string, old grant) bool { return old.expiresAt.Before(now) })
	access, refresh := rand.Text(), rand.Text()
	t.grants[access] = grant{clientID, false, now.Add(tokenLifetime)}
	t.grants[refresh] = grant{clientID, true, now.Add(2 * tokenLifetime)}
	return product.JSON(http.StatusOK, listing.Object{"access_token": access, "refresh_token": refresh})
}

// ExpireTokens ends every token issued so far.
func (t *tokens) ExpireTokens() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.grants)
}
