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

// DifferInDomain reports whether two folded names of one host are in different domains, and so may be two machines.
// Only the first label counts, so corp\nas, nas.corp.local and nas.corp.example.com are one.
func DifferInDomain(a, b string) bool {
	domainOf := func(name string) string {
		if before, _, found := strings.Cut(name, `\`); found {
			name = "." + before
		}
		_, domain, _ := strings.Cut(name, ".")
		label, _, _ := strings.Cut(domain, ".")
		return label
	}
	ofA, ofB := domainOf(a), domainOf(b)
	return ofA != ofB && ofA != "" && ofB != ""
}
