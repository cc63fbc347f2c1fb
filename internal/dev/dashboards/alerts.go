package main

import "fmt"

// pageWindow is short enough to page within 5 minutes, and holds two samples at one scrape a minute.
const pageWindow = "3m"

func alertGroups() []alertGroup {
	return []alertGroup{
		// The tenant alerts depend on the outage alerts, so the two share a group, which Prometheus evaluates in order.
		{"calls", append(outageAlerts(), tenantAlerts()...)},
		{"budget", budgetAlerts()},
		{"scalepad", scalePadAlerts()},
		{"capacity", capacityAlerts()},
		{"security", securityAlerts()},
		{"replicas", replicaAlerts()},
	}
}

// outageAlerts page when most calls go unanswered, whoever is blamed.
func outageAlerts() []alert {
	var (
		failed    = calls().where(`blame!="none"`).within(pageWindow)
		succeeded = tenantCalls().where(`outcome="ok"`).within(pageWindow, "tenant")
		hurting   = tenantFailures().withinCountingNew(pageWindow, "tenant") + " > " + succeeded
		denied    = installation("count", tenantDenials().within(pageWindow, "tenant", "status")+" > 0", "status")
		active    = installation("count", tenantRequests().withinCountingNew(pageWindow, "tenant")+" > 0")
		refused   = gateRefusals().where(`reason=~"`+outageReasons+`"`).within(pageWindow, "reason")
	)
	return []alert{
		{"CallsFailing", page, "1m", "More than half of all calls fail, whoever is blamed.", []string{
			failed + " / " + calls().within(pageWindow) + " > 0.5",
			"and " + failed + " >= 15",
			"# One tenant in a loop can make most of the calls. It is no outage while most tenants are well.",
			"unless " + installation("count", succeeded+" > 0 unless "+hurting),
			"  >= " + installation("count", hurting),
		}},
		{"KeysRefused", page, "1m", "ScalePad answers {{ $labels.status }} to {{ $value }} tenants, more than half of those that call.", []string{
			denied + " >= 3",
			"  > on (job, namespace) group_left () 0.5 * " + active,
		}},
		{"GateRefusing", page, "1m", "The gate refuses most requests as {{ $labels.reason }}.", []string{
			refused + " >= 15",
			"  > on (job, namespace) group_left () " + messages().within(pageWindow),
		}},
	}
}

// tenantAlerts name a tenant that has trouble while the others do not. In an outage they stay quiet, since each would fire for every tenant.
func tenantAlerts() []alert {
	var (
		inOutage = unlessAlerting([]string{"CallsFailing", "KeysRefused", "GateRefusing"})
		rejected = tenantDenials().where(`status=~"401|403"`).within("5m", "tenant")
		single   = `kind="single"`
	)
	return []alert{
		{"TenantKeyRejected", warn, "3m", "ScalePad rejects the key of tenant {{ $labels.tenant }}.", []string{
			rejected + " >= 2",
			"  > 0.9 * " + tenantRequests().within("5m", "tenant"),
			inOutage,
		}},
		{"TenantFailing", warn, "5m", "Every call of tenant {{ $labels.tenant }} has failed for 10 minutes.", []string{
			tenantFailures().within("10m", "tenant") + " >= 5",
			"and " + tenantFailures().within("4m", "tenant") + " > 0",
			"unless " + tenantCalls().where(`outcome="ok"`).within("10m", "tenant") + " > 0",
			unlessAlerting([]string{"TenantKeyRejected"}, "tenant"),
			inOutage,
		}},
		{"CallLoop", warn, "5m", "An agent of tenant {{ $labels.tenant }} repeats one call in a loop (result: {{ $labels.result }}).", []string{
			"(" + tenantRepeats().where(`result="failed"`).within("5m", "tenant", "result") + " >= 15",
			"or " + tenantRepeats().where(`result="ok"`).within("5m", "tenant", "result") + " >= 300)",
			inOutage,
		}},
		{"RateLimitSaturated", warn, "15m", "Single reads{{ with $labels.tenant }} of tenant {{ . }}{{ end }} have been queueing for the rate limit for 15 minutes.", []string{
			"# 300 seconds of waiting in 5 minutes is one waiting request on average. Queries and batches are meant to wait.",
			"(" + tenantLimitWaits().where(single).within("5m", "tenant") + " > 300",
			"or (" + limitWaits().where(single).sum().within("5m") + " > 300",
			"  unless " + installation("count", tenantCalls().scraped()) + "))",
			inOutage,
		}},
	}
}

func budgetAlerts() []alert {
	// The long window shows that the burn matters, the short one that it still goes on,
	// and the count keeps one failure on a quiet night from waking anybody.
	burn := func(factor float64, long, short string, least int) []string {
		over := func(window string) string {
			return fmt.Sprintf("%s / %s > %g * %g", budgetSpent().within(window), calls().within(window), factor, errorBudget)
		}
		return []string{over(long), "and " + over(short), fmt.Sprintf("and %s >= %d", budgetSpent().within(long), least)}
	}
	buckets := func(matchers string) string { return operations().where(matchers).buckets().scraped() }
	singleCalls := fmt.Sprintf("rate(%s[5m]) or rate(%s[5m])", buckets(`domain!~"none|"`), buckets(toolLabel+`="scalepad_read"`))
	return []alert{
		{"ErrorBudgetFastBurn", page, "2m", "Calls are failing fast enough to spend a month's error budget in two days.", burn(14.4, "1h", "5m", 5)},
		{"ErrorBudgetSlowBurn", warn, "15m", "Calls are failing fast enough to spend a month's error budget in five days.", burn(6, "6h", "30m", 10)},
		{"SlowCalls", warn, "10m", "More than one single call in twenty takes over 5 seconds.", []string{
			"histogram_quantile(0.95, " + installation("sum", singleCalls, "le") + ") > 5",
		}},
	}
}

func scalePadAlerts() []alert {
	return []alert{
		{"UpstreamFailing", warn, "10m", "More than a fifth of the requests to ScalePad's {{ $labels.domain }} API fail.", []string{
			failedAttempts().count().within("5m", "domain"),
			"  / " + attempts().count().within("5m", "domain") + " > 0.2",
		}},
		{"SlowRoute", warn, "5m", "Most requests to {{ $labels.url_template }} take over 5 seconds.", []string{
			"histogram_quantile(0.5, " + attempts().buckets().within("5m", routeLabel, "le") + ") > 5",
			"and " + attempts().count().within("5m", routeLabel) + " >= 3",
		}},
		{"ReplicaLostLimitStore", warn, "5m", "{{ $labels.instance }} cannot reach the shared rate limit store, and keeps to its share of each key.",
			onlySome(limitStoreUp())},
		{"LimitStoreUnreachable", page, "5m", "No replica can reach the shared rate limit store, so none can use more than its share of a key's allowance.",
			[]string{installation("max", limitStoreUp().scraped()) + " == 0"}},
	}
}

func capacityAlerts() []alert {
	return []alert{
		{"QueriesWaitForSQL", warn, "10m", "More than one query in ten waits over 2.5 seconds for its turn to run SQL.", []string{
			"histogram_quantile(0.9, " + sqlWaits().buckets().within("5m", "le") + ") > 2.5",
		}},
		{"MemoryBudgetFull", warn, "10m", "{{ $labels.instance }} keeps refusing work for lack of memory.", []string{
			memoryRefusals().within("5m", "instance") + " > 0",
		}},
		{"CacheStoreUnreachable", warn, "5m", "{{ $labels.instance }} cannot reach the shared cache, and loads everything itself.", []string{
			cacheStoreUp().scraped() + " == 0",
		}},
	}
}

func securityAlerts() []alert {
	return []alert{
		{"AuditLinesDropped", warn, "0m", "{{ $labels.instance }} dropped log lines on their way to {{ $labels.sink }}, so its audit trail has a gap.", []string{
			droppedLines().within("10m", "instance", "sink") + " > 0",
		}},
		{"BadSignatures", warn, "5m", "Many requests arrive with a missing, wrong or stale gateway signature.", []string{
			gateRefusals().where(`reason=~".+_signature"`).within("5m") + " > 30",
		}},
		{"BadTokens", warn, "5m", "More requests are refused for their token than are served.", []string{
			gateRefusals().where(`reason="bad_token"`).within("5m") + " > 30",
			"  > " + messages().within("5m"),
		}},
		{"InsecureDev", page, "1m", "{{ $labels.instance }} serves HTTP with no signature or token checked.", []string{insecureDev().scraped() + " == 1"}},
	}
}

func replicaAlerts() []alert {
	up := metric("up")
	return []alert{
		{"ReplicaDown", warn, "5m", "{{ $labels.instance }} does not answer scrapes. Other replicas do.", onlySome(up)},
		{"NoReplicaUp", page, "2m", "No replica answers scrapes.", []string{installation("max", up.scraped()) + " == 0 or absent(" + up.scraped() + ")"}},
	}
}

// onlySome picks the replicas whose gauge is 0 while another's is 1.
func onlySome(gauge selector) []string {
	return []string{gauge.scraped() + " == 0", "and on (job, namespace) " + installation("max", gauge.scraped()) + " == 1"}
}
