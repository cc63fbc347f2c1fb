package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// IsLoopback reports whether a host, given without a port, is localhost or a loopback address. It does no DNS lookup.
func IsLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

func parseHost(text string) (string, error) {
	host := strings.Trim(text, "[]")
	if _, err := netip.ParseAddr(host); err != nil && (host == "" || strings.ContainsAny(host, ":/#*[] ")) {
		return "", fmt.Errorf("%q is not an IP address or a host name alone, such as 127.0.0.1 or 0.0.0.0", text)
	}
	return host, nil
}

func parsePort(text string) (string, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return "", fmt.Errorf("%q is not a port from 0 to 65535", text)
	}
	return strconv.FormatUint(port, 10), nil
}

// parseListener reads host:port, a port alone (on loopback), or "off".
func parseListener(text string) (string, error) {
	if strings.EqualFold(text, "off") {
		return "", nil
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = loopback, text
	}
	if port, err = parsePort(port); err != nil {
		return "", fmt.Errorf("%q is not host:port, a port or off", text)
	}
	return net.JoinHostPort(host, port), nil
}

// ParseSecureURL takes a URL to which credentials may be sent. Its errors leave the text out, as it may hold a password.
func ParseSecureURL(text string) (string, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "https" && address.Scheme != "http"):
		return "", errors.New("is not a URL that starts with https://")
	case address.Scheme == "http" && !IsLoopback(address.Hostname()):
		return "", errors.New("must use https: plain http is only for localhost, 127.0.0.1 and ::1")
	case address.User != nil || strings.ContainsAny(text, "?#{} "):
		return "", errors.New("may have a path, but no user, query, fragment, space or unfilled {…}")
	}
	return text, nil
}

func parseBaseURL(text string) (string, error) {
	_, err := ParseSecureURL(strings.ReplaceAll(text, RegionMark, string(US)))
	return strings.TrimRight(text, "/"), err
}

func parseRedisURL(text string) (Secret, error) {
	address, err := url.Parse(text)
	if err == nil {
		_, err = oneOf("redis", "rediss", "valkey", "valkeys")(address.Scheme)
	}
	// An unescaped / ? or # ends a password early. Its rest would pass for the database's number, and be quoted in an error.
	if err != nil || address.Opaque != "" || strings.ContainsAny(text, "?#") || strings.Trim(address.Path, "/0123456789") != "" {
		return Secret{}, errors.New("is not a URL such as redis://host:6379 or rediss://user:password@host:6379, with the password percent-encoded")
	}
	return NewSecret(text), nil
}

// parseOrigins reads a list, and spells each origin as a browser would send it.
func parseOrigins(text string) ([]string, error) {
	var origins []string
	for written := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		origin := strings.TrimSuffix(strings.ToLower(written), "/")
		address, err := url.Parse(origin)
		if err != nil || address.Host == "" || origin != address.Scheme+"://"+address.Host || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("%q is not an origin such as https://app.example.com, with no path or wildcard", written)
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
		origins = append(origins, strings.TrimSuffix(origin, defaultPort))
	}
	return origins, nil
}
