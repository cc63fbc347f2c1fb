package catalog

import (
	"fmt"
	"iter"
	"strings"
)

// Domain is one of ScalePad's five products.
type Domain uint8

// The zero Domain is none of them.
const (
	Core Domain = 1 << iota
	LifecycleManager
	ControlMap
	BackupRadar
	Quoter
)

// String returns the name that settings, arguments and URL paths use.
func (d Domain) String() string { return d.names().key }

// Title returns the product's name as people write it.
func (d Domain) Title() string { return d.names().title }

// Prefix returns how the names of the domain's tools begin.
func (d Domain) Prefix() string { return NamePrefix + d.names().short + "_" }

type domainNames struct{ key, title, short string }

func (d Domain) names() domainNames {
	switch d {
	case Core:
		return domainNames{"core", "Core", "core"}
	case LifecycleManager:
		return domainNames{"lifecycle-manager", "Lifecycle Manager", "lm"}
	case ControlMap:
		return domainNames{"controlmap", "ControlMap", "cm"}
	case BackupRadar:
		return domainNames{"backup-radar", "Backup Radar", "br"}
	case Quoter:
		return domainNames{"quoter", "Quoter", "quoter"}
	default:
		return domainNames{key: "none"}
	}
}

// ParseDomain reads a domain's name in any letter case, with a hyphen, an underscore or a space.
func ParseDomain(name string) (Domain, error) {
	key := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(name)))
	for domain := range AllDomains.All() {
		if domain.String() == key {
			return domain, nil
		}
	}
	return 0, fmt.Errorf("unknown domain %q: use %s", name, strings.Join(AllDomains.Names(), ", "))
}

// Domains is a set of domains; & intersects two sets.
type Domains uint8

// AllDomains holds the five products.
const AllDomains = Domains(Core | LifecycleManager | ControlMap | BackupRadar | Quoter)

// ParseDomains reads a comma-separated list, which must name at least one domain.
func ParseDomains(list string) (Domains, error) {
	var set Domains
	for name := range strings.SplitSeq(strings.Trim(list, ", "), ",") {
		domain, err := ParseDomain(name)
		if err != nil {
			return 0, err
		}
		set |= Domains(domain)
	}
	return set, nil
}

// Has reports whether the set holds the domain.
func (s Domains) Has(d Domain) bool { return s&Domains(d) != 0 }

// All yields the set's domains in a fixed order.
func (s Domains) All() iter.Seq[Domain] {
	return func(yield func(Domain) bool) {
		for d := Core; d <= Quoter; d <<= 1 {
			if s.Has(d) && !yield(d) {
				return
			}
		}
	}
}

// Names returns the names of the set's domains.
func (s Domains) Names() []string {
	names := []string{}
	for domain := range s.All() {
		names = append(names, domain.String())
	}
	return names
}
