package names

import (
	"net/netip"
	"strings"
)

// Host takes the domain off a folded name: nas.corp.local and corp\nas are both nas.
// So is nas$, the name of the machine's account in Active Directory.
func Host(name string) string {
	name = strings.TrimSuffix(name, "$")
	if !strings.ContainsAny(name, `.\`) {
		return name
	}
	if _, err := netip.ParseAddr(name); err == nil || strings.Contains(name, " ") {
		return name
	}
	host, _, _ := strings.Cut(name[strings.LastIndex(name, `\`)+1:], ".")
	return host
}

// DifferInDomain reports whether two folded names of one host are in different DNS domains, and so may be two machines.
// A logon domain, as in corp\nas, need not resemble the DNS one, so it tells nothing.
func DifferInDomain(a, b string) bool {
	return a != b && strings.Contains(a, ".") && strings.Contains(b, ".")
}
