package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"unicode"

	"github.com/sethvargo/go-envconfig"
)

// MinSecretBytes is the length of the shortest signing secret.
const MinSecretBytes = 16

const (
	loopback           = "127.0.0.1"
	defaultMetricsAddr = loopback + ":9464"
	makeASecret        = "make one with `openssl rand -hex 32`"
)

func (l *loader) loadHTTP() {
	env := &l.env
	mode := parse(l, env.AuthMode, oneOf(AuthGateway, AuthEnv, AuthToken, AuthOAuth))
	if l.cfg.Transport != TransportHTTP {
		return
	}
	l.cfg.HTTP = HTTP{
		Addr:                 l.address(),
		AuthMode:             mode,
		AllowedOrigins:       parse(l, env.AllowedOrigins, parseOrigins),
		DrainDelay:           parse(l, env.DrainDelay, parseDuration),
		MaxInFlight:          parse(l, env.MaxInFlight, atLeast(1)),
		MaxInFlightPerTenant: parse(l, env.MaxInFlightPerTenant, atLeast(1)),
	}
	if !env.MetricsAddr.isSet() {
		l.cfg.MetricsAddr = defaultMetricsAddr
	}
	l.loadSigning()
	if mode == AuthToken {
		l.cfg.HTTP.TokensFile = l.tokensFile()
	} else if env.TokensFile.isSet() {
		l.warn("MCP_TOKENS_FILE is set, but its tokens count only with AUTH_MODE=token")
	}
	if mode == AuthOAuth {
		l.loadOAuth()
	} else if env.OAuthIssuer.isSet() {
		l.warn("MCP_OAUTH_ISSUER is set, but no token is checked unless AUTH_MODE=oauth")
	}
}

// LoadAddress returns where an HTTP server with these settings listens. It does not check the other settings.
func LoadAddress(ctx context.Context, source envconfig.Lookuper) (string, error) {
	l := &loader{source: Pick(source, "MCP_HTTP_HOST", "MCP_HTTP_PORT", "MCP_ALLOW_INSECURE_DEV", "CONDUIT_S2S_SECRET", "CONDUIT_S2S_SECRET_FILE")}
	if err := l.readEnvironment(ctx); err != nil {
		return "", err
	}
	address := l.address()
	return address, errors.Join(l.faults...)
}

// LoadTokensFile returns the path in MCP_TOKENS_FILE. It does not check the other settings.
func LoadTokensFile(ctx context.Context, source envconfig.Lookuper) (string, error) {
	l := &loader{source: Pick(source, "MCP_TOKENS_FILE")}
	if err := l.readEnvironment(ctx); err != nil {
		return "", err
	}
	path := l.tokensFile()
	return path, errors.Join(l.faults...)
}

func (l *loader) tokensFile() string {
	if !l.env.TokensFile.isSet() {
		l.refuse("MCP_TOKENS_FILE", "name the file in which the token command keeps its hashes, such as /var/lib/scalepad-mcp/tokens.json")
	}
	return parse(l, l.env.TokensFile, parseFolder)
}

func (l *loader) address() string {
	address := net.JoinHostPort(parse(l, l.env.Host, parseHost), parse(l, l.env.Port, parsePort))
	if l.isInsecureDev() {
		return onLoopback(address)
	}
	return address
}

func (l *loader) isInsecureDev() bool {
	return l.env.AllowInsecureDev.text() == "1" && !l.env.Secret.isSet() && l.written("CONDUIT_S2S_SECRET_FILE") == ""
}

func (l *loader) loadSigning() {
	env, http := &l.env, &l.cfg.HTTP
	switch {
	case env.Secret.isSet():
		http.SigningSecrets = []Secret{parse(l, env.Secret, parseSigningSecret)}
		if env.PreviousSecret.isSet() {
			http.SigningSecrets = append(http.SigningSecrets, parse(l, env.PreviousSecret, parseSigningSecret))
		}
	case env.PreviousSecret.isSet():
		l.refuse("CONDUIT_S2S_SECRET", "is not set, but CONDUIT_S2S_SECRET_PREVIOUS is: the previous secret counts only together with a current one")
	case l.written("CONDUIT_S2S_SECRET_FILE") != "":
		l.refuse("CONDUIT_S2S_SECRET_FILE", "gave no secret: %s", makeASecret)
	case l.isInsecureDev():
		l.cfg.MetricsAddr = onLoopback(l.cfg.MetricsAddr)
		l.warn("MCP_ALLOW_INSECURE_DEV=1: no signature is checked, and every listener is on 127.0.0.1. Never use this in production")
	case !http.AuthMode.ChecksToken():
		l.refuse("CONDUIT_S2S_SECRET", "HTTP needs a signing secret: %s. With no gateway, use AUTH_MODE=token. To try the server on this machine alone, set MCP_ALLOW_INSECURE_DEV to exactly 1", makeASecret)
	}
}

func onLoopback(addr string) string {
	_, port, err := net.SplitHostPort(addr)
	if err != nil {
		return "" // a listener that is off stays off
	}
	return net.JoinHostPort(loopback, port)
}

func parseSigningSecret(text string) (Secret, error) {
	switch {
	case isUnexpanded(text) || strings.HasPrefix(text, "$(") || strings.HasPrefix(text, "{{"):
		return Secret{}, errors.New("is a reference that nothing filled in: " + makeASecret)
	case strings.HasPrefix(text, "# ") || strings.Contains(text, " # ") || strings.ContainsFunc(text, unicode.IsControl):
		// docker --env-file keeps a comment as part of the value.
		return Secret{}, errors.New("holds a comment or a control character: give the value alone on one line, in UTF-8")
	case isExample(text):
		return Secret{}, errors.New("is a placeholder or a copied example: " + makeASecret)
	case len(text) < MinSecretBytes:
		return Secret{}, fmt.Errorf("is shorter than %d bytes: %s", MinSecretBytes, makeASecret)
	}
	return NewSecret(text), nil
}

// isExample reports whether text was meant to be replaced. The phrases are long enough not to turn up in random text.
func isExample(text string) bool {
	words := regexp.MustCompile(`[^a-z0-9]`).ReplaceAllString(strings.ToLower(text), "")
	phrases := regexp.MustCompile(`change(me|this|it)|replace(me|this|with)|placeholder|example|opensslrand|notasecret|donotuse|` +
		`(your|my|real)(own|long|random|strong|s2s|shared|signing|gateway|conduit)*secret|your(api|s2s|signing)key|` +
		`(secret|value)here|goeshere|generatea|longrandom|random(string|secret)|^(conduit)?s2ssecret$`)
	isBracketed := strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")
	isOneCharacter := strings.Trim(text, text[:1]) == ""
	return phrases.MatchString(words) || isBracketed || isOneCharacter
}

func (l *loader) loadOAuth() {
	env := &l.env
	l.cfg.HTTP.OAuth = OAuth{
		Issuer:       parse(l, env.OAuthIssuer, ParseSecureURL),
		Resource:     parse(l, env.OAuthResource, ParseSecureURL),
		Audience:     cmp.Or(env.OAuthAudience, env.OAuthResource).text(),
		Scope:        parse(l, env.OAuthScope, parseScope),
		ClientID:     env.OAuthClientID.text(),
		ClientSecret: parse(l, env.OAuthClientSecret, ParseCredential),
	}
	if !env.OAuthIssuer.isSet() {
		l.refuse("MCP_OAUTH_ISSUER", "AUTH_MODE=oauth needs the issuer's URL, exactly as its tokens give it")
	}
	if !env.OAuthResource.isSet() {
		l.refuse("MCP_OAUTH_RESOURCE", "AUTH_MODE=oauth needs the URL at which clients reach this server, ending in /mcp")
	}
	if env.OAuthClientID.isSet() != env.OAuthClientSecret.isSet() {
		l.refuse("MCP_OAUTH_CLIENT_ID and MCP_OAUTH_CLIENT_SECRET", "set both or neither")
	}
}

func parseScope(text string) (string, error) {
	if strings.ContainsAny(text, " \t,\"\\") {
		return "", fmt.Errorf("%q is not the name of one scope", text)
	}
	return text, nil
}
