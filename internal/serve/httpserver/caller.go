package httpserver

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/dates"
)

func (g *Gate) checkSignature(r *http.Request) *refusal {
	if len(g.cfg.HTTP.SigningSecrets) == 0 {
		return nil
	}
	// Joining the values makes a repeated header invalid.
	signature := strings.Join(r.Header.Values(access.HeaderSignature), ",")
	err := access.Verify(signature, g.cfg.HTTP.SigningSecrets, time.Now())
	reason := telemetry.BadSignature
	switch {
	case err == nil:
		return nil
	case errors.Is(err, access.ErrSignatureMissing):
		reason = telemetry.MissingSignature
	case errors.Is(err, access.ErrSignatureExpired):
		reason = telemetry.StaleSignature
	}
	return newRefusal(reason, http.StatusUnauthorized, "Unauthorized: %v.", err)
}

// bindCaller builds the caller from the request's credentials and its grant, narrowed by X-Gateway-Scopes.
func (g *Gate) bindCaller(header http.Header, granted grant) (access.Caller, *refusal) {
	credentials, refused := g.bindCredentials(header)
	if refused != nil {
		return access.Caller{}, refused
	}
	// Every X-Gateway-Scopes header only removes scopes, so a client cannot gain any by adding one to the gateway's.
	for _, named := range header.Values(access.HeaderScopes) {
		scopes := strings.Fields(named)
		granted.scopes = slices.DeleteFunc(granted.scopes, func(scope string) bool { return !slices.Contains(scopes, scope) })
	}
	caller := access.Remote(credentials, g.cfg.Domains&granted.domains, granted.scopes...)
	caller.Subject = granted.subject
	// Joining the values makes a repeated header invalid.
	if zone := strings.Join(header.Values(access.HeaderTimeZone), ","); zone != "" && g.cfg.HTTP.AuthMode == config.AuthGateway {
		var err error
		if caller.Zone, err = dates.LoadZone(zone); err != nil {
			return access.Caller{}, badCredentials("%s must be one IANA time zone, such as America/Chicago.", access.HeaderTimeZone)
		}
	}
	return caller, nil
}

func (g *Gate) bindCredentials(header http.Header) (access.Credentials, *refusal) {
	isGateway := g.cfg.HTTP.AuthMode == config.AuthGateway
	for _, name := range [...]string{access.HeaderAPIKey, access.HeaderRegion, access.HeaderQuoterClientID, access.HeaderQuoterClientSecret} {
		switch count := len(header.Values(name)); {
		case count > 0 && !isGateway:
			// Behind a gateway by mistake, this server would give every tenant the operator's data.
			return access.Credentials{}, newRefusal(telemetry.UnexpectedCredentials, http.StatusBadRequest,
				"This server uses its own credentials, and takes no %s header. Behind a gateway, it must run with AUTH_MODE=gateway.", name)
		case count > 1:
			return access.Credentials{}, badCredentials("%s was sent more than once.", name)
		}
	}
	if isGateway {
		return tenantCredentials(header)
	}
	return access.Operator(g.cfg), nil
}

// tenantCredentials reads a tenant's credentials. It is given only the headers, so it cannot fall back on the operator's.
func tenantCredentials(header http.Header) (access.Credentials, *refusal) {
	var secrets [3]config.Secret
	for i, name := range [...]string{access.HeaderAPIKey, access.HeaderQuoterClientID, access.HeaderQuoterClientSecret} {
		var err error
		if secrets[i], err = config.ParseCredential(header.Get(name)); err != nil {
			return access.Credentials{}, badCredentials("%s must be one value, in ASCII with no spaces.", name)
		}
	}
	key, quoterID, quoterSecret := secrets[0], secrets[1], secrets[2]
	region, err := config.ParseRegion(cmp.Or(header.Get(access.HeaderRegion), string(config.US)))
	switch {
	case !key.IsSet():
		return access.Credentials{}, newRefusal(telemetry.MissingKey, http.StatusUnauthorized, "Unauthorized: the request has no %s header.", access.HeaderAPIKey)
	case err != nil:
		return access.Credentials{}, badCredentials("%s must be us, eu, ca or au.", access.HeaderRegion)
	case quoterID.IsSet() != quoterSecret.IsSet():
		return access.Credentials{}, badCredentials("Send both %s and %s, or neither.", access.HeaderQuoterClientID, access.HeaderQuoterClientSecret)
	}
	return access.Credentials{APIKey: key, QuoterClientID: quoterID, QuoterClientSecret: quoterSecret, Region: region}, nil
}

func badCredentials(format string, args ...any) *refusal {
	return newRefusal(telemetry.BadCredentials, http.StatusBadRequest, format, args...)
}
