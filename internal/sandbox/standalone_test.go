package sandbox_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/sandbox"
)

const (
	standalone  = sandbox.QuoterPath + "/v1"
	authorize   = standalone + "/auth/oauth/authorize"
	credentials = `{"grant_type":"client_credentials","client_id":"` + sandbox.QuoterClientID + `","client_secret":"` + sandbox.QuoterClientSecret + `"}`
)

func (c client) bear(token string) { c.header.Set("Authorization", "Bearer "+token) }

func TestStandaloneTokensAndRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, sandbox.Options{Clients: 1})
		const invalid = `"ERR_AUTHORIZATION_TOKEN_INVALID"`
		c.expect(c.send("GET", standalone+"/items", ""), "errors.0.key", invalid)
		c.expectStatus(c.send("POST", authorize, `{"grant_type":"client_credentials","client_id":"wrong","client_secret":"s"}`), http.StatusUnauthorized)
		c.expectStatus(c.send("POST", authorize, strings.Replace(credentials, sandbox.QuoterClientSecret, "wrong", 1)), http.StatusUnauthorized)
		c.expectStatus(c.send("POST", authorize, `{"grant_type":"client_credentials","client_id":"cid_2","secret":"s"}`), http.StatusUnprocessableEntity)

		tokens := c.must("POST", authorize, credentials)
		c.bear(tokens.Get("access_token").Str)
		for range 4 {
			c.get(standalone + "/items")
		}
		c.expectStatus(c.send("GET", standalone+"/items", ""), http.StatusTooManyRequests)
		time.Sleep(time.Hour)
		c.expect(c.send("GET", standalone+"/items", ""), "errors.0.key", invalid)

		c.bear(tokens.Get("refresh_token").Str)
		c.expect(c.send("GET", standalone+"/items", ""), "errors.0.key", invalid)
		c.bear(c.must("POST", standalone+"/auth/refresh", "").Get("access_token").Str)
		c.get(standalone + "/items")
		c.ExpireQuoterTokens()
		c.expect(c.send("GET", standalone+"/items", ""), "errors.0.key", invalid)
	})
}

func TestStandaloneLists(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.bear(c.must("POST", authorize, credentials).Get("access_token").Str)
	for target, want := range map[string][]string{
		"/items?limit=2&page=2&sort_by=-name":                      {"data.#.code", `["NV-R650","MW-FW60"]`, "has_more", "true", "total_count", "8"},
		"/items?name[cont]=fibre+internet,&fields=code,created_at": {"data.0.@keys", `["code","created_at"]`, "has_more", "false"},
		"/items?modified_at[gt]=2027-02-01T00:00:00Z":              {"data", "[]"},
		"/datafeeds/supplier_items?mpns=NV-5440,MW-FW60":           {"total_count", "2"},
		"/quote_templates?sort_by=created_at":                      {"data.0.@keys", `["created_at","id","modified_at","slug","title"]`},
	} {
		c.expect(c.get(standalone+target), want...)
	}
	for target, want := range map[string]int{
		"/items?page=2": 400, "/items?limit=101": 400, "/items?page_size=5": 400, "/items?filter[name]=eq:x": 400,
		"/items?sort_by=record_created_at": 400, "/quote-templates": 403, "/quotes/" + c.Data().Quotes[0].ID: 403,
	} {
		c.expectStatus(c.send("GET", standalone+target, ""), want)
	}
}

func TestStandaloneWritesShowOnTheHostedAPI(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.bear(c.must("POST", authorize, credentials).Get("access_token").Str)
	c.expectStatus(c.send("POST", standalone+"/contacts", `{"billing_email":"n@buyer.example"}`), http.StatusBadRequest)
	id := c.must("POST", standalone+"/contacts", `{"first_name":"N","last_name":"B","email":"n@buyer.example","billing_city":"Wrenfield"}`).Get("id").Str
	c.must("PATCH", standalone+"/contacts/"+id, `{"billing_country_iso":"US"}`)
	c.expect(c.get(standalone+"/contacts?email=n@buyer.example"), "data.0.id", `"`+id+`"`, "data.0.billing_city", `"Wrenfield"`, "data.0.billing_country_iso", `"US"`)

	made := c.must("POST", standalone+"/quotes", fmt.Sprintf(`{"contact_id":%q,"template_id":%q,"currency_abbr":"CAD"}`, id, c.Data().Quoter["quote-templates"][0]["id"]))
	c.expectStatus(made, http.StatusOK)
	c.expect(made, "@keys", `["id","url"]`)
	c.must("POST", standalone+"/line_items", `{"quote_id":`+made.Get("id").Raw+`,"name":"Dock","category":"Hardware","quantity":2,"unit_price":10.25}`)
	c.expect(c.get(quoter+"/quotes/"+made.Get("id").Str), "currency_iso", `"CAD"`, "totals.one_time.total_decimal", `"20.50"`)
}
