package names

import (
	"net/netip"
	"strings"
)

// Host takes the domain off a folded name: nas.corp.local and corp\nas are both nas.
func Host(name string) string {
	if !strings.ContainsAny(name, `.\`) {
		return name
	}
	if _, err := netip.ParseAddr(name); err == nil || strings.Contains(name, " ") {
		return name
	}
	host, _, _ := strings.Cut(name[strings.LastIndex(name, `\`)+1:], ".")
	return host
}
