package oauth_test

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"scalepad-mcp/internal/access/oauth"
	"scalepad-mcp/internal/config"
)

type claims = map[string]any

// issuer gives the answers that a real one will not give on demand. Its opaque tokens are their own claims, as JSON.
type issuer struct {
	*httptest.Server
	key     atomic.Pointer[jose.JSONWebKey]
	failing atomic.Value // the path that answers 500
}

func newKey(id string) *jose.JSONWebKey {
	_, private, _ := ed25519.GenerateKey(nil)
	return &jose.JSONWebKey{Key: private, KeyID: id, Algorithm: string(jose.EdDSA)}
}

func startIssuer(t *testing.T) *issuer {
	is := &issuer{}
	is.key.Store(newKey("first"))
	is.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Connection", "close") // an idle connection would stop synctest's clock
		switch id, secret, _ := r.BasicAuth(); {
		case r.URL.Path == is.failing.Load():
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path == "/tenant/v2.0/.well-known/openid-configuration": // only there, as with Entra ID
			_ = json.NewEncoder(w).Encode(claims{"issuer": is.name(), "jwks_uri": is.URL + "/keys", "introspection_endpoint": is.URL + "/introspect"})
		case r.URL.Path == "/keys":
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{is.key.Load().Public()}})
		case r.URL.Path == "/introspect" && id == "rs" && secret == "a%2Bb":
			fmt.Fprint(w, r.PostFormValue("token"))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(is.Close)
	return is
}

func (is *issuer) name() string { return is.URL + "/tenant/v2.0" }

func (is *issuer) verifier(introspects bool) *oauth.Verifier {
	settings := config.OAuth{Issuer: is.name(), Audience: "api", Scope: "api/read"}
	if introspects {
		settings.ClientID, settings.ClientSecret = "rs", config.NewSecret("a+b")
	}
	return oauth.NewVerifier(settings, slog.New(slog.DiscardHandler))
}

// claims returns good claims with the changes; nil removes one.
func (is *issuer) claims(changes claims) claims {
	all := claims{"active": true, "iss": is.name(), "aud": "api", "sub": "ann", "exp": time.Now().Unix() + 600, "scope": "openid mcp:read"}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func sign(t *testing.T, algorithm jose.SignatureAlgorithm, key any, content claims) string {
	t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(content).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func (is *issuer) token(t *testing.T, introspects bool, changes claims) string {
	t.Helper()
	if introspects {
		text, _ := json.Marshal(is.claims(changes))
		return string(text)
	}
	return sign(t, jose.EdDSA, is.key.Load(), is.claims(changes))
}

func TestClaims(t *testing.T) {
	is, now := startIssuer(t), time.Now().Unix()
	const good = "{ann [openid mcp:read]}"
	for _, c := range []struct {
		name                 string
		changes              claims
		signed, introspected string // the second is the same unless given
	}{
		{"good", nil, good, ""},
		{"one audience of several", claims{"aud": []string{"other", "api"}}, good, ""},
		{"the issuer's clock is a little ahead", claims{"nbf": now + 30}, good, ""},
		{"scp as text", claims{"scope": nil, "scp": "mcp:read user"}, "{ann [mcp:read user]}", ""},
		{"scp as a list", claims{"scope": nil, "scp": []string{"mcp:read"}}, "{ann [mcp:read]}", ""},
		{"a program's roles", claims{"scope": nil, "sub": nil, "client_id": "job", "roles": []string{"mcp:read"}}, "{job [mcp:read]}", ""},
		{"roles beside a scope", claims{"scope": "", "roles": []string{"mcp:read"}}, "{ann []}", ""},
		{"the issuer's own name for the scope", claims{"scope": "api/read"}, "{ann [api/read mcp:read]}", ""},
		{"no scope", claims{"scope": nil}, "{ann []}", ""},
		{"another audience", claims{"aud": "other"}, "audience", ""},
		{"no audience", claims{"aud": nil}, "audience", ""},
		{"another issuer", claims{"iss": is.URL}, "MCP_OAUTH_ISSUER", ""},
		{"no issuer", claims{"iss": nil}, "MCP_OAUTH_ISSUER", good},
		{"expired", claims{"exp": now - 1}, "has expired", ""},
		{"no expiry", claims{"exp": nil}, "no expiry", good},
		{"not valid yet", claims{"nbf": now + 300}, "not valid yet", ""},
		{"bound to a key", claims{"cnf": claims{"jkt": "x"}}, "bound to a key", ""},
		{"inactive", claims{"active": false}, good, "revoked"},
	} {
		for _, introspects := range []bool{false, true} {
			want := c.signed
			if introspects && c.introspected != "" {
				want = c.introspected
			}
			grant, err := is.verifier(introspects).Verify(t.Context(), is.token(t, introspects, c.changes))
			if got := fmt.Sprint(grant, err); !strings.Contains(got, want) {
				t.Errorf("%s, introspected %t: got %s, want %s", c.name, introspects, got, want)
			}
		}
	}
}

func TestOnlyTheIssuersKeysSign(t *testing.T) {
	is := startIssuer(t)
	verifier, old := is.verifier(false), is.token(t, false, nil)
	if _, err := verifier.Verify(t.Context(), old); err != nil {
		t.Fatal(err)
	}
	public := []byte(is.key.Load().Public().Key.(ed25519.PublicKey))
	for name, token := range map[string]string{
		"another key":                   sign(t, jose.EdDSA, newKey("first"), is.claims(nil)),
		"the public key as an HMAC key": sign(t, jose.HS256, public, is.claims(nil)),
		"no signature":                  old[:strings.LastIndex(old, ".")+1],
		"not a JWT":                     "opaque",
	} {
		if _, err := verifier.Verify(t.Context(), token); err == nil || errors.Is(err, oauth.ErrIssuerUnavailable) {
			t.Errorf("%s: %v", name, err)
		}
	}
	is.key.Store(newKey("second"))
	if _, err := verifier.Verify(t.Context(), is.token(t, false, nil)); err != nil {
		t.Errorf("after the issuer changed its key: %v", err)
	}
}

func TestIssuerThatIsDownLetsNobodyInUntilItIsBack(t *testing.T) {
	for path, introspects := range map[string]bool{"/tenant/v2.0/.well-known/openid-configuration": false, "/keys": false, "/introspect": true} {
		is := startIssuer(t)
		verifier, token := is.verifier(introspects), is.token(t, introspects, nil)
		is.failing.Store(path)
		if _, err := verifier.Verify(t.Context(), token); !errors.Is(err, oauth.ErrIssuerUnavailable) {
			t.Errorf("%s is down: %v", path, err)
		}
		is.failing.Store("")
		if _, err := verifier.Verify(t.Context(), token); err != nil {
			t.Errorf("%s is back: %v", path, err)
		}
	}
}

func TestAnOutageKeepsOnlyThoseWhoHadSignedInAndNotForLong(t *testing.T) {
	is := startIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		verifier, lasting := is.verifier(false), claims{"exp": time.Now().Add(24 * time.Hour).Unix()}
		signedIn, unknownKey := is.token(t, false, lasting), sign(t, jose.EdDSA, newKey("second"), is.claims(lasting))
		expect := func(name, token string, want error) {
			if _, err := verifier.Verify(t.Context(), token); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
		expect("before the outage", signedIn, nil)
		is.failing.Store("/keys")
		time.Sleep(oauth.KeyLifetime - time.Second)
		expect("a key that is not known", unknownKey, oauth.ErrIssuerUnavailable)
		expect("a token from before", signedIn, nil)
		time.Sleep(time.Second)
		expect("the same, once the keys are too old", signedIn, oauth.ErrIssuerUnavailable)
	})
}

func TestWithdrawnKeyIsTrustedNoLongerThanKeyLifetime(t *testing.T) {
	is := startIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		verifier, token := is.verifier(false), is.token(t, false, claims{"exp": time.Now().Add(24 * time.Hour).Unix()})
		for i, pause := range []time.Duration{0, oauth.KeyLifetime - time.Second, time.Second} {
			time.Sleep(pause)
			if _, err := verifier.Verify(t.Context(), token); (err != nil) != (i == 2) {
				t.Errorf("check %d: %v", i, err)
			}
			is.key.Store(newKey("second"))
		}
	})
}
