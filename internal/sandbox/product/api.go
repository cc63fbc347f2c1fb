// Package product answers the operations of ScalePad's five products: from the
// fictional MSP where it has the data, and otherwise from their schemas.
package product

import (
	"errors"
	"maps"
	"net/http"
	"sync"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/sample"
	"scalepad-mcp/internal/sandbox/spec"
)

// Reply is an answer, ready to send.
type Reply struct {
	Status    int
	MediaType string
	FileName  string
	Body      []byte
}

// JSON returns a reply that holds the value.
func JSON(status int, value any) Reply {
	return Reply{Status: status, MediaType: spec.JSON, Body: listing.Encode(value)}
}

// handler returns an operation's JSON value or a sample.File.
type handler func(*call) (any, error)

// routes holds handlers by method and path template, as in "GET /core/v1/clients".
type routes map[string]handler

// API is the five products over one MSP. It answers one request at a time.
type API struct {
	plan       msp.Plan
	schemaOnly bool

	mu     sync.Mutex
	data   *msp.MSP
	routes routes
	tables map[tableKey]*listing.Table
}

// New returns an API that makes its MSP when first asked.
func New(plan msp.Plan, schemaOnly bool) *API {
	return &API{plan: plan, schemaOnly: schemaOnly}
}

// lock also makes the MSP, the first time.
func (a *API) lock() (unlock func()) {
	a.mu.Lock()
	if a.data == nil {
		a.data = msp.New(a.plan)
		a.tables = map[tableKey]*listing.Table{}
		a.routes = routes{}
		for _, more := range allRoutes() {
			maps.Copy(a.routes, more)
		}
	}
	return a.mu.Unlock
}

// Data returns the MSP.
func (a *API) Data() *msp.MSP {
	defer a.lock()()
	return a.data
}

// Edit changes the MSP between requests.
func (a *API) Edit(change func(*msp.MSP)) {
	defer a.lock()()
	change(a.data)
	clear(a.tables)
}

// Answer carries out a request.
func (a *API) Answer(request *spec.Request) (Reply, error) {
	defer a.lock()()
	value, err := a.handle(&call{Request: request, MSP: a.data, tables: a.tables})
	if err != nil {
		return Reply{}, withProductsCode(request.Product, err)
	}
	status, content := request.Success()
	if file, isFile := value.(sample.File); isFile {
		return Reply{status, file.MediaType, file.Name, file.Data}, nil
	}
	if len(content) == 0 {
		return Reply{Status: status}, nil
	}
	return JSON(status, value), nil
}

func (a *API) handle(c *call) (any, error) {
	if a.schemaOnly {
		c.List.Filters, c.List.Sort = nil, nil
		return c.fromSchema()
	}
	if c.Extensions["x-effect"] != "read" {
		// No write reaches Core, so its lists, which cost the most to build, stay cached.
		defer maps.DeleteFunc(a.tables, func(key tableKey, _ *listing.Table) bool { return key.operation.Product != spec.Core })
	}
	if search := c.Values.Get("search"); search != "" {
		c.List.Where("search", listing.Contains, search)
	}
	if handle := a.routes[c.Method+" "+c.Route]; handle != nil {
		return handle(c)
	}
	if err := c.checkIDs(); err != nil {
		return nil, err
	}
	value, err := c.fromSchema()
	return asPlaceholder(value), err
}

func withProductsCode(product string, err error) error {
	refused, isRefusal := errors.AsType[*refusal.Error](err)
	if isRefusal && product == spec.Quoter && refused.Status == http.StatusNotFound {
		return refused.WithCode("ERR_NOT_FOUND")
	}
	return err
}

func allRoutes() []routes {
	return []routes{
		coreRoutes(), directoryRoutes(), assetRoutes(), initiativeRoutes(), goalRoutes(), meetingRoutes(), actionItemRoutes(),
		agreementRoutes(), accountRoutes(), contactRoutes(), overrideRoutes(), noteRoutes(), assessmentRoutes(),
		linkRoutes(), dependentRoutes(), controlMapRoutes(), registerRoutes(), backupRoutes(), quoteRoutes(), catalogRoutes(),
	}
}
