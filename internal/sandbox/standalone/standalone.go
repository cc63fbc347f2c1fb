// Package standalone speaks the dialect of api.quoter.com, over the same data
// as the hosted Quoter API.
package standalone

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/product"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
)

const (
	authorizeRoute = "/v1/auth/oauth/authorize"
	refreshRoute   = "/v1/auth/refresh"
	tokenLifetime  = time.Hour
)

// Quoter is the standalone host.
type Quoter struct {
	hosted *product.API

	mu     sync.Mutex
	tokens map[string]token
}

type token struct {
	clientID  string
	isRefresh bool
	expiresAt time.Time
}

// New returns a standalone host over the hosted API's data.
func New(hosted *product.API) *Quoter {
	return &Quoter{hosted: hosted, tokens: map[string]token{}}
}

func (q *Quoter) Find(method, escapedPath string) (spec.Match, error) {
	return spec.Find(spec.Quoter, method, escapedPath)
}

func (q *Quoter) Authenticate(_ spec.Match, header http.Header, body []byte) (string, error) {
	return gjson.GetBytes(body, "client_id").String(), nil
}

func (q *Quoter) Check(match spec.Match, rawQuery string, header http.Header, body []byte) (*spec.Request, error) {
	return match.Check(rawQuery, header, body)
}

func (q *Quoter) Answer(request *spec.Request) (product.Reply, error) {
	if !strings.HasPrefix(request.Route, "/v1/auth") {
		return product.Reply{}, refusal.NoData(request.Route)
	}
	return product.JSON(http.StatusOK, listing.Object{"access_token": rand.Text(), "refresh_token": rand.Text()}), nil
}

func (q *Quoter) CodeField() string { return "key" }

func (q *Quoter) ExpireTokens() {}
