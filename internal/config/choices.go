package config

import (
	"fmt"
	"strings"
)

// Region is where a ScalePad account keeps its data.
type Region string

// ScalePad's regions.
const (
	US Region = "us"
	EU Region = "eu"
	CA Region = "ca"
	AU Region = "au"
)

// ParseRegion reads a region's name in any letter case.
func ParseRegion(name string) (Region, error) { return oneOf(US, EU, CA, AU)(name) }

// Transport is how MCP clients reach the server.
type Transport string

// The values of MCP_TRANSPORT.
const (
	TransportStdio Transport = "stdio"
	TransportHTTP  Transport = "http"
)

// AuthMode says how an HTTP request is authenticated, and whose ScalePad credentials it uses.
type AuthMode string

// The values of AUTH_MODE.
const (
	AuthGateway AuthMode = "gateway" // signed, with each tenant's credentials in headers
	AuthEnv     AuthMode = "env"     // signed, with the operator's credentials
	AuthToken   AuthMode = "token"   // a bearer token from MCP_TOKENS_FILE, with the operator's credentials
	AuthOAuth   AuthMode = "oauth"   // a bearer token from an issuer, with the operator's credentials
)

// ChecksToken reports whether each request must bring a bearer token, which makes a signature optional.
func (m AuthMode) ChecksToken() bool { return m == AuthToken || m == AuthOAuth }

// Confirm says which writes ask the user first.
type Confirm string

// The values of MCP_CONFIRM. The zero Confirm asks as ConfirmAll does.
const (
	ConfirmAll         Confirm = "all"
	ConfirmDestructive Confirm = "destructive"
	ConfirmNone        Confirm = "none"
)

// oneOf returns a parser that takes any of the choices, in any letter case.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		for _, choice := range choices {
			if strings.EqualFold(strings.TrimSpace(text), string(choice)) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%q is not one of %v", text, choices)
	}
}
