// Package fault names the ways in which a call can fail, and whose fault each is.
package fault

// Kind is the "note" of an error result and the outcome label in telemetry.
type Kind string

// The list is short and fixed, because it is a metric label.
const (
	OK               Kind = "ok"
	Scope            Kind = "McpScopeError"
	UnknownTool      Kind = "UnknownTool"
	DomainDisabled   Kind = "DomainDisabled"
	InvalidArguments Kind = "InvalidArguments"
	LimitExceeded    Kind = "LimitExceeded"
	NotConfirmed     Kind = "NotConfirmed"
	Cancelled        Kind = "Cancelled"
	Unauthorized     Kind = "Unauthorized"   // 401 or 403 from ScalePad
	NotSubscribed    Kind = "NotSubscribed"  // 402
	NotFound         Kind = "NotFound"       // 404
	Rejected         Kind = "Rejected"       // any other 4xx
	Incomplete       Kind = "Incomplete"     // only part of the data was loaded; calling again may finish it
	RateLimited      Kind = "RateLimited"    // the key's rate limit had no room in time
	Upstream         Kind = "UpstreamError"  // 5xx, a network fault or an unreadable answer
	Timeout          Kind = "Timeout"        // ScalePad did not answer in time
	OutcomeUnknown   Kind = "OutcomeUnknown" // a write was sent and its answer lost
	NotConfigured    Kind = "NotConfigured"
	Internal         Kind = "InternalError"
)

// Blame says who can fix a failure.
type Blame string

// Callers' mistakes do not spend the error budget.
const (
	Nobody   Blame = "none"
	Caller   Blame = "caller"
	ScalePad Blame = "scalepad"
	Server   Blame = "server"
)

// Blame returns whose fault an outcome of this kind is.
func (k Kind) Blame() Blame {
	switch k {
	case OK:
		return Nobody
	case Upstream, Timeout, OutcomeUnknown:
		return ScalePad
	case NotConfigured, Internal:
		return Server
	default:
		return Caller
	}
}
