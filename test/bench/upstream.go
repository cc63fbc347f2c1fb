package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
)

const hardwarePath = "/core/v1/assets/hardware"

// The sizes of the pages that the upstream holds, in bytes.
const (
	smallPage  = 1_000
	mediumPage = 30_000
	largePage  = 300_000
	hugePage   = 3_000_000
)

// upstream is a fake ScalePad. It answers from memory, so that it takes little CPU from the servers.
// Its pages are made of the sandbox's devices.
type upstream struct {
	*httptest.Server
	pages [][]byte // page_size picks one, counting from 1
	sizes map[int]int
	file  []byte
}

func startUpstream() (*upstream, error) {
	devices, err := sandboxDevices()
	if err != nil {
		return nil, err
	}
	u := &upstream{sizes: map[int]int{}, file: bytes.Repeat([]byte("%PDF-1.7\n\xff"), 100_000)}
	for i, size := range []int{smallPage, mediumPage, largePage, hugePage} {
		u.pages, u.sizes[size] = append(u.pages, pageOf(devices, size)), i
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+hardwarePath, func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.URL.Query().Get("page_size")); n >= 1 && n <= len(u.pages) {
			respond(w, "application/json", u.pages[n-1])
		} else {
			http.NotFound(w, r)
		}
	})
	routes.HandleFunc("GET /cs/v1/initiatives/{bytes}/pdf", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.PathValue("bytes"))
		respond(w, "application/pdf", u.file[:min(size, len(u.file))])
	})
	routes.HandleFunc(bareWriteRoute, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	u.Server = httptest.NewServer(routes)
	return u, nil
}

func respond(w http.ResponseWriter, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

// page returns the request for a page of about this size, and the page.
func (u *upstream) page(size int) (request, string) {
	i := u.sizes[size]
	r := call(hardwareTool, object{"page_size": i + 1})
	r.path = fmt.Sprintf("%s?page_size=%d", hardwarePath, i+1)
	return r, string(u.pages[i])
}

func sandboxDevices() ([]gjson.Result, error) {
	request, response := httptest.NewRequest(http.MethodGet, hardwarePath+"?page_size=200", nil), httptest.NewRecorder()
	request.Header.Set("X-Api-Key", sandbox.APIKey)
	sandbox.New(sandbox.Options{Clients: 10, Seed: 1}).ServeHTTP(response, request)
	devices := gjson.Get(response.Body.String(), "data").Array()
	if len(devices) == 0 {
		return nil, fmt.Errorf("the sandbox listed no devices: %.300s", response.Body)
	}
	return devices, nil
}

func pageOf(devices []gjson.Result, size int) []byte {
	var records []string
	for total := 0; total < size; {
		record := devices[len(records)%len(devices)].Raw
		records, total = append(records, record), total+len(record)
	}
	return fmt.Appendf(nil, `{"data":[%s],"total_count":%d,"next_cursor":null}`, strings.Join(records, ","), len(records))
}

// onSandbox points our server at a fictional MSP that runs in this process, and so is not counted as the server's.
// The result limit is the default. Neither side has a rate limit, so the times are the server's own.
func (b *bench) onSandbox(devices int, work func(contender, *sandbox.Server) error) error {
	msp, err := sandbox.Start(sandbox.Options{Devices: devices, Clients: min(150, devices/20), RateLimit: sandbox.Unlimited})
	if err != nil {
		return err
	}
	defer msp.Close()
	msp.Data() // made now, and not during the first call
	return work(b.ours.with("SCALEPAD_BASE_URL="+msp.URL, "QUOTER_BASE_URL="+msp.QuoterURL, defaultResultLimit), msp)
}

const defaultResultLimit = "MCP_MAX_RESULT_BYTES=50000"
