package call

import (
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
)

// forgetter drops stale entries from the executor's own caches.
type forgetter struct{ *Executor }

// Wrote drops the oversized answers, or a cursor would show records as they were before the write.
// It also drops the clients' names, or a call by name could reach a client that has just been renamed.
func (f forgetter) Wrote(creds access.Credentials, write *scalepad.Request) {
	f.forgetWalks(creds.Fingerprint())
	if strings.Contains(write.Route, "/clients") {
		f.forgetClients(creds.Fingerprint())
	}
}

func (f forgetter) Refused(creds access.Credentials, account scalepad.Account) {
	tenant := creds.Fingerprint()
	if account == scalepad.Hosted {
		f.forgetClients(tenant)
		f.zones().Invalidate(tenant)
	}
	f.forgetWalks(tenant)
}

func (f forgetter) forgetWalks(tenant [32]byte) {
	for key := range f.walks().Keys() {
		if key.tenant == tenant {
			f.walks().Invalidate(key)
		}
	}
}

func (forgetter) Close() {}

func (f forgetter) forgetClients(tenant [32]byte) {
	for _, domain := range []catalog.Domain{catalog.Core, catalog.LifecycleManager, catalog.BackupRadar, catalog.ControlMap} {
		f.directories().Invalidate(directoryKey{tenant, directoryOf(domain).tool})
	}
}
