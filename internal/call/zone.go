package call

import (
	"context"
	"net/http"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/dates"
)

// Each account's time zone is read once, and kept for a while.
const (
	zoneLifetime = time.Hour
	maxZones     = 10_000
)

// Zone returns the time zone of the caller's days: the one that was set, else the machine's for a local caller, else the
// one in the account's settings, else UTC. It may make a request, so call it only when a day matters, and name it in the result.
// If the settings cannot be read just now, it returns UTC with an error, which must end the call.
func (e *Executor) Zone(ctx context.Context, caller access.Caller) (*time.Location, error) {
	switch {
	case caller.Zone != nil:
		return caller.Zone, nil
	case e.cfg.TimeZone != nil:
		return e.cfg.TimeZone, nil
	case caller.IsLocal():
		return time.Local, nil
	}
	// Rights are checked before the cache, so that the answer does not depend on what another caller has read.
	if _, err := e.Admit(ctx, caller, accountSettings); err != nil {
		return time.UTC, nil //nolint:nilerr // a caller who may not read the settings gets UTC
	}
	zone, err := e.zones().Get(ctx, caller.Credentials.Fingerprint(), otter.LoaderFunc[[32]byte, *time.Location](
		func(ctx context.Context, _ [32]byte) (*time.Location, error) { return e.accountZone(ctx, caller) }))
	if err != nil {
		return time.UTC, fault.From(err).In("reading the account's time zone")
	}
	return zone, nil
}

const accountSettings = "scalepad_lm_account_settings_get"

// accountZone returns an error only if asking again later may give the zone.
func (e *Executor) accountZone(ctx context.Context, caller access.Caller) (*time.Location, error) {
	read, err := e.Prepare(ctx, caller, accountSettings, nil)
	if err != nil {
		return nil, err
	}
	response, err := e.Send(ctx, read)
	switch fault.KindOf(err) {
	case fault.OK:
		if zone, err := dates.LoadZone(gjson.GetBytes(response.Body, "settings.region.time_zone").Str); err == nil {
			return zone, nil
		}
		return time.UTC, nil
	case fault.NotSubscribed, fault.NotFound, fault.Unauthorized:
		if fault.From(err).Status == http.StatusUnauthorized { // the key may work again soon
			return nil, err
		}
		return time.UTC, nil
	default:
		return nil, err
	}
}

func newZoneCache() *otter.Cache[[32]byte, *time.Location] {
	return otter.Must(&otter.Options[[32]byte, *time.Location]{
		MaximumSize:      maxZones,
		ExpiryCalculator: otter.ExpiryWriting[[32]byte, *time.Location](zoneLifetime),
	})
}
