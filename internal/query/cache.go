package query

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// minPageTimeout lets a page wait for the rate limit, however short the calls that want it are.
const minPageTimeout = 15 * time.Second

func (e *Engine) newCache(cfg *config.Config) *load.Cache {
	options := load.Options{
		Budget: e.exec.Memory(), Telemetry: e.tel, Contain: e.Contain, PageTimeout: max(cfg.CallTimeout, minPageTimeout),
		RequestsPerSecond: float64(cfg.RateLimit) / 6, // a slow request holds its place in the 5 s window for a second longer
	}
	// A local operator's writes would leave the shared sets stale, and one process has nobody to share with.
	if cfg.CacheURL.IsSet() && cfg.Transport == config.TransportHTTP {
		options.Store = load.OpenStore(cfg.CacheURL.Reveal(), load.StoreBytes, func(lost error) {
			e.tel.CacheStoreUp(lost == nil)
			if lost != nil {
				e.tel.Logger().Warn("the shared cache is down; this replica loads for itself", "cause", lost.Error())
				return
			}
			e.tel.Logger().Info("the shared cache is up")
		})
	}
	cache := load.NewCache(options)
	e.exec.Watch(watcher{cache})
	return cache
}

// secretOf returns the credentials, from which the shared cache's encryption keys are derived.
// The fingerprint would not do, as it is used elsewhere as a plain lookup key.
func secretOf(creds access.Credentials) []byte {
	return jsonvalue.Encode([]string{creds.APIKey.Reveal(), creds.QuoterClientID.Reveal(), creds.QuoterClientSecret.Reveal(), string(creds.Region)})
}

// watcher drops cached reads after a write or a refused key.
type watcher struct{ *load.Cache }

func (w watcher) Wrote(creds access.Credentials, write *scalepad.Request) {
	w.Forget(creds.Fingerprint(), func(read *catalog.Tool) bool { return mayChange(write, read) })
}

func (w watcher) Refused(creds access.Credentials, account scalepad.Account) {
	w.Revoke(creds.Fingerprint(), secretOf(creds), string(account))
	if account == scalepad.Hosted {
		w.Budget.Evict(creds.Fingerprint()) // the tables that were built from those sets
	}
}

// mayChange reports whether a write could change what a read returns. In doubt it says yes, which only costs a new load.
func mayChange(write *scalepad.Request, read *catalog.Tool) bool {
	names := func(route string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(route, word) })
	}
	if read.Domain == write.Domain {
		// Within a product, records hold each other's links and totals. But an asset shows no note, meeting, goal or task.
		return !names(read.Path, "/assets/") || !names(write.Route, "/notes", "/comments", "/meetings", "/goals", "/tasks") ||
			names(write.Route, "initiative", "asset", "hardware")
	}
	if write.Domain == catalog.LifecycleManager && names(write.Route, "/clients", "/contacts") {
		return true // the other products' records name them
	}
	shared := []string{"client", "contact", "site", "hardware", "ticket", "opportunit", "quote"}
	return slices.ContainsFunc(shared, func(kind string) bool { return names(write.Route, kind) && names(read.Path, kind) })
}
