package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/config"
)

// The headers that a gateway sends.
const (
	HeaderSignature          = "X-Gateway-S2S"
	HeaderScopes             = "X-Gateway-Scopes"
	HeaderTenant             = "X-Gateway-Tenant" // labels telemetry, and nothing else
	HeaderUser               = "X-Gateway-User"   // labels telemetry, and shares one key's rate limit fairly among its users
	HeaderAPIKey             = "X-ScalePad-Api-Key"
	HeaderRegion             = "X-ScalePad-Region"
	HeaderTimeZone           = "X-ScalePad-Time-Zone"
	HeaderQuoterClientID     = "X-Quoter-Client-Id"
	HeaderQuoterClientSecret = "X-Quoter-Client-Secret"
)

// SignatureWindow is how far a signature's time may lie from ours, either way.
const SignatureWindow = 300 * time.Second

// Why a signature is refused.
var (
	ErrSignatureMissing = errors.New("the request has no " + HeaderSignature + " header")
	ErrSignatureInvalid = errors.New(HeaderSignature + " is not t=<unix seconds>,v1=<hex> signed with this server's secret")
	ErrSignatureExpired = errors.New(HeaderSignature + " is more than 300 seconds from this server's clock")
)

// Sign returns the value of HeaderSignature for a request sent at the given time.
func Sign(secret config.Secret, at time.Time) string {
	stamp := "t=" + strconv.FormatInt(at.Unix(), 10)
	return stamp + ",v1=" + digest(secret, stamp)
}

// Signer is an HTTP transport that signs each request as a gateway does. With no Secret, it signs nothing.
type Signer struct {
	Secret config.Secret
	Header http.Header // added to each request, on top of the signature
	Next   http.RoundTripper
}

// RoundTrip sends a signed copy of the request through Next.
func (s Signer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if s.Secret.IsSet() {
		request.Header.Set(HeaderSignature, Sign(s.Secret, time.Now()))
	}
	maps.Copy(request.Header, s.Header)
	return s.Next.RoundTrip(request)
}

// Verify checks that a value of HeaderSignature was made with one of the secrets, near enough to now.
func Verify(header string, secrets []config.Secret, now time.Time) error {
	if header == "" {
		return ErrSignatureMissing
	}
	stamp, claimed, _ := strings.Cut(header, ",v1=")
	digits, isStamp := strings.CutPrefix(stamp, "t=")
	seconds, err := strconv.ParseUint(digits, 10, 62)
	if !isStamp || err != nil {
		return ErrSignatureInvalid
	}
	for _, secret := range secrets {
		if !secret.IsSet() || !hmac.Equal([]byte(claimed), []byte(digest(secret, stamp))) {
			continue
		}
		if age := now.Unix() - int64(seconds); max(age, -age) > int64(SignatureWindow/time.Second) {
			return ErrSignatureExpired
		}
		return nil
	}
	return ErrSignatureInvalid
}

func digest(secret config.Secret, stamp string) string {
	mac := hmac.New(sha256.New, []byte(secret.Reveal()))
	mac.Write([]byte(stamp))
	return hex.EncodeToString(mac.Sum(nil))
}
