package sandbox_test

import (
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/sandbox"
)

func TestRateLimitSlidesPerKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, sandbox.Options{Clients: 1})
		use := func(requests int) {
			for range requests {
				c.get(core + "/sites")
			}
			c.expectStatus(c.send("GET", radar+"/clients/health", ""), http.StatusTooManyRequests)
		}
		c.get(core + "/sites")
		time.Sleep(1500 * time.Millisecond)
		use(49)
		if wait := c.send("GET", core+"/sites", "").header.Get("Retry-After"); wait != "4" {
			t.Errorf("Retry-After is %q, want 4", wait)
		}
		other := c.in(t)
		other.header.Set("X-Api-Key", "another")
		other.get(core + "/sites")
		time.Sleep(3500 * time.Millisecond)
		use(1)
	})
}

func TestFaultsChooseTheirRequests(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		fault sandbox.Fault
		want  []int
	}{
		"product": {sandbox.Unsubscribed("backup-radar"), []int{200, 402, 200, 200}},
		"route":   {sandbox.Fault{Route: core + "/clients", Status: 503}, []int{503, 200, 200, 503}},
		"path":    {sandbox.Fault{PathContains: "sites", Status: 500}, []int{200, 200, 500, 200}},
		"turns":   {sandbox.Fault{Skip: 1, Times: 2, Status: 429}, []int{200, 429, 429, 200}},
		"key":     {sandbox.Fault{Key: "another", Status: 401}, []int{200, 200, 200, 200}},
	}
	for name, test := range tests {
		c := newClient(t, small())
		remove := c.Inject(test.fault)
		var got []int
		for _, path := range []string{core + "/clients", radar + "/clients/health", core + "/sites", core + "/clients"} {
			got = append(got, c.send("GET", path, "").status)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: %v, want %v", name, got, test.want)
		}
		remove()
		c.get(core + "/clients")
	}
}

func TestFaultsOnAWrite(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		fault           sandbox.Fault
		status, created int
		broken          bool
	}{
		"none":           {sandbox.Fault{}, 200, 1, false},
		"refused":        {sandbox.Fault{Status: 502}, 502, 0, false},
		"failed, but in": {sandbox.Fault{Status: 502, Applied: true}, 502, 1, false},
		"dropped":        {sandbox.Fault{Drop: true}, 0, 1, true},
		"cut off":        {sandbox.Fault{CutOff: true}, 200, 1, true},
	}
	for name, test := range tests {
		server := start(t, small())
		server.Inject(test.fault)
		before := len(server.Data().Quoter["suppliers"])
		status, err := fetch(t, "POST", server.URL+quoter+"/suppliers", `{"name":"New"}`)
		if created := len(server.Data().Quoter["suppliers"]) - before; status != test.status || created != test.created || (err != nil) != test.broken {
			t.Errorf("%s: status %d, %d created, error %v", name, status, created, err)
		}
	}
}

func TestSlowAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, small())
		c.Inject(sandbox.Fault{Delay: time.Hour, Drip: time.Second})
		began := time.Now()
		pieces := (len(c.get(core+"/sites?page_size=1").body) + 15) / 16
		if took := time.Since(began); took != time.Hour+time.Duration(pieces)*time.Second {
			t.Errorf("%d pieces took %v", pieces, took)
		}
	})
}

func TestFaultsInTheData(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.Inject(sandbox.Fault{Product: "core", RepeatRecord: true, IgnoreFilters: true})
	records := c.all(core+"/assets/hardware", "filter[type]", "eq:SERVER")
	if len(records) != 402 || records[199].Raw != records[200].Raw {
		t.Errorf("%d records, want all 400 and one again at each turn of the page", len(records))
	}
	c.Inject(sandbox.FreshSectionMissing(1))
	quote := c.Data().Quotes[0]
	lines := quoter + "/quotes/" + quote.ID + "/sections/" + quote.Sections[0].ID + "/line-items"
	c.expect(c.send("POST", lines, "[]"), "errors.0.code", `"ERR_NOT_FOUND"`)
	c.must("POST", lines, "[]")
}

func TestRequestLog(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.send("PATCH", quoter+"/items/a%2Fb?fields=id", `{}`)
	got := c.Requests()[0]
	if got.Key != sandbox.APIKey || got.Route != quoter+"/items/{id}" || got.Path != quoter+"/items/a%2Fb" || got.Query.Get("fields") != "id" ||
		string(got.Body) != "{}" || got.Status != http.StatusNotFound || got.Refusal != `ERR_NOT_FOUND: There is no record in items "a/b".` {
		t.Errorf("logged %+v", got)
	}
	for range 10_000 {
		c.send("GET", "/", "")
	}
	if kept := c.Requests(); len(kept) != 10_000 || kept[0].Path != "/" || c.RequestCount() != 10_001 {
		t.Errorf("kept %d of %d", len(kept), c.RequestCount())
	}
	if c.ResetRequests(); len(c.Requests())+c.RequestCount() != 0 {
		t.Error("the log was not emptied")
	}
}

func TestOversizedBody(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.expectStatus(c.send("POST", quoter+"/suppliers", string(make([]byte, 32<<20+1))), http.StatusRequestEntityTooLarge)
}
